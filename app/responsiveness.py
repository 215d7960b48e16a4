"""Keeping the window's thread running while other threads import and compute."""

import ctypes
import gc
import os
import sys
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

SWITCH_SECONDS = 0.001
NICENESS = 10
TORCH_LIBRARIES = (("libtorch_global_deps.so", ctypes.RTLD_GLOBAL), ("libtorch.so", ctypes.RTLD_LOCAL))


class _GentleImports:
    """Finds nothing. It sees each import coming, and does what would otherwise hold the interpreter for long."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        _make_way_for(name)


@cache
def _make_way_for(module: str) -> None:
    gc.freeze()  # modules live for good, and each collection would look through them all
    if module == "torch" and sys.platform == "linux" and (spec := PathFinder.find_spec(module)) and spec.origin:
        # An import keeps the interpreter while it loads a library, and a call through ctypes does not.
        for library, scope in TORCH_LIBRARIES:
            ctypes.CDLL(None).dlopen(os.fsencode(Path(spec.origin).with_name("lib") / library), os.RTLD_NOW | scope)


def favour_the_window() -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    if _GentleImports not in sys.meta_path:
        sys.meta_path.insert(0, _GentleImports)


def give_way() -> None:
    """Lowers the priority of this thread and of those that it starts. Only Linux has one for each thread."""
    if sys.platform == "linux":
        os.nice(NICENESS)

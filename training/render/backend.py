"""Mitsuba and Dr.Jit, set up for the CPU."""

import os
from ctypes.util import find_library

# Dr.Jit would take the system's default LLVM, and Mitsuba crashes on version 15.
if llvm := find_library("LLVM-19"):
    os.environ.setdefault("DRJIT_LIBLLVM_PATH", llvm)

import drjit as dr
import mitsuba as mi

from roomwright.scene.errors import RoomwrightError

try:
    mi.set_variant("llvm_ad_rgb")
except ImportError as error:
    raise RoomwrightError("Rendering needs LLVM 19 (Debian: libllvm19), or its path in DRJIT_LIBLLVM_PATH.") from error

__all__ = ["dr", "mi"]

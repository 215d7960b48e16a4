"""Estimating layouts, correcting them, and removing furniture. Nothing here changes its arguments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from roomwright.inference.corrections import Add, Correction, Delete, Infill, Options, Suggestion

if TYPE_CHECKING:
    from roomwright.inference.layouts import doubted, estimate_layout, fix, fix_options
    from roomwright.inference.refining import refine, suggest
    from roomwright.inference.removal import furniture_mask, remove

__all__ = [
    "Add",
    "Correction",
    "Delete",
    "Infill",
    "Options",
    "Suggestion",
    "doubted",
    "estimate_layout",
    "fix",
    "fix_options",
    "furniture_mask",
    "refine",
    "remove",
    "suggest",
]

_MODULES = {
    **dict.fromkeys(("doubted", "estimate_layout", "fix", "fix_options"), "layouts"),
    **dict.fromkeys(("refine", "suggest"), "refining"),
    **dict.fromkeys(("furniture_mask", "remove"), "removal"),
}


def __getattr__(name: str) -> Any:
    """Functions load on first use, so that the window opens before SciPy has."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

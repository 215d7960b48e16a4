"""Mitsuba and Dr.Jit, on a CUDA GPU where there is one and on the CPU otherwise."""

import os
from ctypes.util import find_library
from functools import cache
from typing import Any

import numpy as np

# Dr.Jit would take the system's default LLVM, and Mitsuba crashes on version 15.
if llvm := find_library("LLVM-19"):
    os.environ.setdefault("DRJIT_LIBLLVM_PATH", llvm)

import drjit as dr
import mitsuba as mi

from roomwright.scene.errors import RoomwrightError

__all__ = ["ON_GPU", "denoised", "dr", "mi"]

ON_GPU = dr.has_backend(dr.JitBackend.CUDA)
try:
    mi.set_variant("cuda_ad_rgb" if ON_GPU else "llvm_ad_rgb")
except ImportError as error:
    raise RoomwrightError("Rendering needs LLVM 19 (Debian: libllvm19), or its path in DRJIT_LIBLLVM_PATH.") from error


def denoised(light: np.ndarray, normal: np.ndarray, carefully: bool) -> np.ndarray:
    """Both images are (height, width, 3)."""
    white = np.ones_like(light)
    if ON_GPU:
        return _optix_denoiser(*light.shape[1::-1])(*map(mi.TensorXf, (light, white, normal))).numpy()
    import pyoidn

    return pyoidn.denoise(light, albedo=white, normal=normal, hdr=True, quality="high" if carefully else "fast")


@cache
def _optix_denoiser(width: int, height: int) -> Any:
    return mi.OptixDenoiser((width, height), albedo=True, normals=True)

"""The one place that decides where networks run."""

import functools
import inspect
import logging
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from roomwright.scene.errors import RoomwrightError

if TYPE_CHECKING:
    import torch


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or else CUDA, Metal or the CPU, whichever is present first."""
    import torch

    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise RoomwrightError(f"The device {name!r} is not available here. Try cpu, cuda or mps.") from error


def falls_back_to_cpu[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """If the GPU runs out of memory, a function that takes `device` runs again on the CPU, and a warning is logged."""

    @functools.wraps(function)
    def guarded(*arguments: P.args, **options: P.kwargs) -> R:
        try:
            return function(*arguments, **options)
        except RuntimeError as error:
            # Metal, and CUDA outside PyTorch's allocator, have no exception of their own for it.
            if "torch" not in sys.modules or "out of memory" not in str(error):
                raise
        sys.modules["torch"].cuda.empty_cache()
        logging.getLogger(__name__).warning("The GPU ran out of memory, so this ran on the CPU.")
        call = inspect.signature(function).bind(*arguments, **options)
        call.arguments["device"] = "cpu"
        return function(*call.args, **call.kwargs)

    return guarded


def quick_arithmetic(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it, which halves the time. It suits the pretrained backbones."""
    import torch

    if device.type == "cuda":
        return torch.autocast("cuda", torch.bfloat16, enabled=torch.cuda.is_bf16_supported(including_emulation=False))
    return torch.autocast("cpu", torch.bfloat16, enabled=device.type == "cpu" and cpu_has_bfloat16())


def cpu_has_bfloat16() -> bool:
    import torch

    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))

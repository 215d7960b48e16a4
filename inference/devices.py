"""The one place that decides where networks run."""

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


def quick_arithmetic(device: torch.device) -> torch.autocast:
    """bfloat16 on the CPUs that have it in hardware, where it halves the time. Emulated, it would be slower."""
    import torch

    return torch.autocast("cpu", torch.bfloat16, enabled=device.type == "cpu" and cpu_has_bfloat16())


def cpu_has_bfloat16() -> bool:
    import torch

    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))

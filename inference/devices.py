"""The one place that decides where networks run."""

from typing import TYPE_CHECKING

from roomwright.scene.errors import RoomwrightError

if TYPE_CHECKING:
    import torch


def choose_device(name: str | None = None) -> "torch.device":
    """The named device, or else CUDA, Metal or the CPU, whichever is present first."""
    import torch

    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise RoomwrightError(f"The device {name!r} is not available here. Try cpu, cuda or mps.") from error

"""The networks that can be trained: each one's task, its default settings, and the folders that it reads."""

from collections.abc import Callable
from typing import Any

from roomwright.training.frames.task import FrameSettings, FrameTask
from roomwright.training.infilling.task import InfillingSettings, InfillingTask
from roomwright.training.inpainting.lighting import LightingSettings, LightingTask
from roomwright.training.inpainting.task import InpaintingSettings, InpaintingTask
from roomwright.training.panorama.task import PanoramaSettings, PanoramaTask
from roomwright.training.settings import Folders, Settings
from roomwright.training.task import Task

PICTURES = ("textures", "photographs", "structured3d")
NETWORKS: dict[str, tuple[Callable[[Any, Folders], Task], Settings, tuple[str, ...]]] = {
    "panorama": (PanoramaTask, PanoramaSettings(), PICTURES),
    "inpainting": (InpaintingTask, InpaintingSettings(), PICTURES),
    "lighting": (LightingTask, LightingSettings(), PICTURES),
    "frames": (FrameTask, FrameSettings(), PICTURES),
    "infilling": (InfillingTask, InfillingSettings(), ("ase",)),
}

"""What a project's state becomes on the way out. The window and the command line share it."""

from pathlib import Path

import cv2
import numpy as np

from roomwright.app.projects import Project
from roomwright.app.removals import missing_fills, shown_patches
from roomwright.inference.progress import Progress
from roomwright.scene import Panorama, RoomwrightError, save, sphere
from roomwright.scene.levelling import Levelling
from roomwright.scene.patch import Patch


def _patches(project: Project, panorama: Panorama, device: str | None, progress: Progress) -> list[Patch]:
    layout, removals = project.state.layout, project.state.removals
    fresh = missing_fills(device, panorama, layout, removals, progress)
    progress(1.0, "Exporting")
    return shown_patches(removals, layout, panorama.width, fresh)


def edited(project: Project, device: str | None, progress: Progress) -> Panorama:
    """The photograph as it was taken, with the removals in it."""
    from roomwright.inference.panorama.level import levelling_of

    if not isinstance(panorama := project.scene, Panorama):
        raise RoomwrightError("Only a panorama can be exported as an image.")
    return levelling_of(panorama).restored(_patches(project, panorama, device, progress))


def _level(project: Project, device: str | None, progress: Progress) -> Panorama | None:
    from roomwright.inference.panorama.level import level_copy

    if not isinstance(panorama := project.scene, Panorama):
        return None
    return Levelling(level_copy(panorama)).restored(_patches(project, panorama, device, progress))


def still(project: Project, places: np.ndarray, device: str | None, progress: Progress) -> np.ndarray:
    """RGB, at `places` (2, rows, columns) of the level panorama."""
    level = _level(project, device, progress)
    assert level
    u, v = places * level.width - 0.5
    return sphere.sample(level.rgb, u, v, cv2.INTER_CUBIC)


def export_layout(
    project: Project, path: Path, format: str | None, imperial: bool, device: str | None, progress: Progress
) -> None:
    """A 3D model of a panorama's room is painted with it."""
    level = _level(project, device, progress) if path.suffix.lower() == ".glb" else None
    save(project.state.layout, path, format=format, imperial=imperial, panorama=level)

"""Removing furniture from a panorama, plane by plane."""

import cv2
import numpy as np

from roomwright.inference.panorama.level import level_copy, levelling_of
from roomwright.inference.progress import Progress, part, silent
from roomwright.inference.removal.compose import fill_patch
from roomwright.inference.removal.plane_fill import Photo
from roomwright.scene import Layout, Panorama, RoomwrightError
from roomwright.scene.patch import Patch
from roomwright.scene.planes import RoomPlanes
from roomwright.scene.sight import Surface

MAX_SHARE = 0.9
FITTINGS = [Surface.DOOR, Surface.WINDOW, Surface.FIXTURE]


def remove(
    panorama: Panorama,
    layout: Layout,
    mask: np.ndarray,
    *,
    keep_shadows: bool = False,
    device: str | None = None,
    progress: Progress = silent,
) -> Panorama:
    """The panorama without what `mask`, a boolean array of any size, marks.

    With `keep_shadows`, no pixel outside the mask changes.
    """
    mask, levelling = _at_full_size(mask, panorama), levelling_of(panorama)
    level = levelling.level_mask(mask)
    patch = removal_patch(panorama, layout, level, keep_shadows=keep_shadows, device=device, progress=progress)
    return levelling.restored([patch], mask if keep_shadows else None)


def removal_patch(
    panorama: Panorama,
    layout: Layout,
    mask: np.ndarray,
    *,
    keep_shadows: bool = False,
    device: str | None = None,
    progress: Progress = silent,
) -> Patch:
    """What `remove` changes in the panorama's level copy. `mask` is of that copy, at its size."""
    panorama = level_copy(panorama)
    if not mask.any():
        raise RoomwrightError("The mask is empty. It should be white over what is to go.")
    if np.count_nonzero(mask) > MAX_SHARE * mask.size:
        raise RoomwrightError("The mask covers nearly the whole panorama. It should be white only over what is to go.")
    planes = RoomPlanes(layout, panorama.width)
    odds = _surface_odds(panorama, device, part(progress, 0, 0.2))
    things = np.dstack([odds[..., Surface.FURNITURE], odds[..., FITTINGS].sum(axis=2), odds[..., Surface.WALL]])
    photo = Photo(
        np.ascontiguousarray(panorama.pixels[..., :3]), mask.astype(np.uint8) * 255, things, planes, panorama.covered
    )
    return fill_patch(photo, mask, keep_shadows, part(progress, 0.2, 1))


def furniture_mask(panorama: Panorama, *, device: str | None = None, progress: Progress = silent) -> np.ndarray:
    """True over loose furniture, with a margin."""
    panorama, levelling = level_copy(panorama), levelling_of(panorama)
    odds = _surface_odds(panorama, device, progress)[..., Surface.FURNITURE]
    odds = cv2.resize(odds, (1024, 512), interpolation=cv2.INTER_CUBIC)
    _, blobs = cv2.connectedComponents((odds > 0.35).astype(np.uint8))
    found = np.isin(blobs, np.unique(blobs[odds > 0.85]))
    grown = cv2.dilate(
        np.pad(found, ((0, 0), (8, 8)), "wrap").astype(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
    )
    return levelling.source_mask(_at_full_size(grown[:, 8:-8] > 0, panorama))


def _surface_odds(panorama: Panorama, device: str | None, progress: Progress) -> np.ndarray:
    from roomwright.inference.panorama.reading import read_panorama

    return read_panorama(panorama, device, progress).surfaces


def _at_full_size(mask: np.ndarray, panorama: Panorama) -> np.ndarray:
    if mask.ndim != 2 or mask.dtype != bool or not mask.size:
        raise RoomwrightError(f"A mask is a 2D array of booleans, not {mask.dtype} of shape {mask.shape}.")
    if mask.shape == panorama.pixels.shape[:2]:
        return mask
    return cv2.resize(mask.astype(np.uint8) * 255, panorama.pixels.shape[1::-1]) > 127

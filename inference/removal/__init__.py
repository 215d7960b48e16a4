"""Removing furniture from a panorama, plane by plane."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import cv2
import numpy as np

from roomwright.inference.devices import falls_back_to_cpu
from roomwright.inference.panorama.level import level_copy, levelling_of
from roomwright.inference.progress import Progress, part, silent
from roomwright.inference.removal.bare import without_halo
from roomwright.inference.removal.compose import fill_patch
from roomwright.inference.removal.photo import THINGS, Photo
from roomwright.inference.removal.selecting import loose_furniture, surface_odds
from roomwright.inference.removal.windows import GlazedPlanes
from roomwright.scene import Layout, Panorama, RoomwrightError
from roomwright.scene.patch import Patch, grown
from roomwright.scene.planes import RoomPlanes

MAX_SHARE = 0.9
SLIT = 4  # half the width of one, in a panorama 1024 pixels round
Method = Literal["network", "synthesis", "both"]


@dataclass(frozen=True, eq=False)
class Recipe:
    """`sources` is a mask of any size. On each plane that it touches, patches are copied only from there."""

    keep_shadows: bool = False
    method: Method = "both"
    variant: int = 0
    sources: np.ndarray | None = None


def remove(
    panorama: Panorama,
    layout: Layout,
    mask: np.ndarray,
    *,
    keep_shadows: bool = False,
    method: Method = "both",
    variant: int = 0,
    device: str | None = None,
    progress: Progress = silent,
) -> Panorama:
    """The panorama without what `mask`, a boolean array of any size, marks.

    With `keep_shadows`, no pixel outside the mask changes. Each `variant` is another choice of patches.
    """
    if method not in get_args(Method):
        raise RoomwrightError(f"The method is one of {', '.join(get_args(Method))}.")
    mask, levelling = _at_full_size(mask, panorama), levelling_of(panorama)
    recipe = Recipe(keep_shadows, method, variant)
    patch = removal_patch(level_copy(panorama), layout, levelling.level_mask(mask), recipe, device, progress)
    return levelling.restored([patch], mask if keep_shadows else None)


@falls_back_to_cpu
def removal_patch(
    level: Panorama, layout: Layout, mask: np.ndarray, recipe: Recipe, device: str | None, progress: Progress
) -> Patch:
    """What `remove` changes in a level panorama. `mask` is of its size."""
    if not mask.any():
        raise RoomwrightError("The mask is empty. It should be white over what is to go.")
    if np.count_nonzero(mask) > MAX_SHARE * mask.size:
        raise RoomwrightError("The mask covers nearly the whole panorama. It should be white only over what is to go.")
    mask = mask if recipe.keep_shadows else _with_fringe(mask)
    planes, pixels = RoomPlanes(layout, level.width), np.ascontiguousarray(level.pixels[..., :3])
    hidden, synthesises = mask.view(np.uint8) * np.uint8(255), recipe.method != "network"
    things, expected = np.zeros((1, 2, len(THINGS)), np.float32), None
    if synthesises:
        odds = surface_odds(level, device, part(progress, 0, 0.2))
        things = without_halo(np.dstack([odds[..., kinds].sum(axis=2) for kinds in THINGS]), mask)
    if recipe.method != "synthesis":
        progress(0.2, "Predicting the empty room")
        from roomwright.inference.removal.lgpn.forecast import forecast

        expected = forecast(pixels, hidden, layout, not recipe.keep_shadows, device)
    sources = None if recipe.sources is None else recipe.sources.view(np.uint8) * np.uint8(255)
    photo = Photo(pixels, hidden, things, planes, level.covered, expected, sources, recipe.variant, device)
    photo = replace(photo, planes=GlazedPlanes(layout, photo)) if synthesises else photo
    return fill_patch(photo, mask, recipe.keep_shadows, synthesises, part(progress, 0.3, 1))


def _with_fringe(mask: np.ndarray) -> np.ndarray:
    """A tight mask misses the pixels that are part object, and the deep shade in slits and between slats."""
    fringed, step = grown(mask, max(mask.shape[1] // 1024, 2)), max(mask.shape[1] // 1024, 1)
    small = np.ascontiguousarray(fringed[::step, ::step])
    slits = ~grown(~grown(small, SLIT), SLIT) & ~small
    if slits.any():
        fringed |= cv2.resize(grown(slits, 1).view(np.uint8), mask.shape[::-1]) > 0
    return fringed


def furniture_mask(panorama: Panorama, *, device: str | None = None, progress: Progress = silent) -> np.ndarray:
    """True over loose furniture, with a margin."""
    level = level_copy(panorama)
    return levelling_of(panorama).source_mask(_at_full_size(loose_furniture(level, device, progress), level))


def _at_full_size(mask: np.ndarray, panorama: Panorama) -> np.ndarray:
    if mask.ndim != 2 or mask.dtype != bool or not mask.size:
        raise RoomwrightError(f"A mask is a 2D array of booleans, not {mask.dtype} of shape {mask.shape}.")
    if mask.shape == panorama.pixels.shape[:2]:
        return mask
    return cv2.resize(mask.astype(np.uint8) * 255, panorama.pixels.shape[1::-1]) > 127

"""Carrying the planes' fills back into the panorama."""

from dataclasses import replace

import cv2
import numpy as np

from roomwright.inference.progress import Progress, part
from roomwright.inference.removal.logarithms import from_logarithms, to_logarithms
from roomwright.inference.removal.plane_fill import Photo, fill_plane
from roomwright.inference.removal.shadows import SHADOW_REACH
from roomwright.scene import sphere
from roomwright.scene.patch import Patch, Region

MAX_RAYS = 20_000
FILTER_REACH = 4


def fill_patch(photo: Photo, mask: np.ndarray, keep_shadows: bool, progress: Progress) -> Patch:
    width = photo.planes.width
    # Shadows lie within SHADOW_REACH of the hole, which is at most this many pixels on a surface a metre or more away.
    region = Region.around(mask, FILTER_REACH if keep_shadows else int(SHADOW_REACH * width / (2 * np.pi)))
    hole, before = region.cut(mask), region.cut(photo.pixels)
    photo = replace(photo, pixels=_blanked(photo.pixels, region, hole))
    seen = photo.planes.seen_at(region.columns[None], region.rows[:, None])
    indices, counts = np.unique(seen[hole], return_counts=True)
    sums, weights = np.zeros(before.shape, np.float32), np.zeros(hole.shape, np.float32)
    shadow = np.zeros((*hole.shape, 2), np.float32)
    shares = np.append(0, np.cumsum(counts) / counts.sum())
    for index, start, end in zip(indices.tolist(), shares, shares[1:], strict=False):
        own = seen == index
        rows, columns = (axis[:: len(axis) // MAX_RAYS + 1] for axis in np.nonzero(own & hole))
        rays = sphere.directions(columns + region.left, rows + region.top, width)
        fill = fill_plane(photo, index, rays, not keep_shadows, part(progress, start, end))
        left, top, wide, high = cv2.boundingRect((own & (hole | (not keep_shadows))).astype(np.uint8))
        window = np.s_[max(top - 1, 0) : top + high + 1, max(left - 1, 0) : left + wide + 1]
        # A soft edge, so that the line where two planes meet is not jagged.
        weight = cv2.blur(own[window].astype(np.float32), (3, 3))
        if fill is None:
            colours = _typical_colour(photo, index)
        else:
            u, v = region.columns[window[1]].astype(np.float32), region.rows[window[0]].astype(np.float32)
            rays = sphere.directions(u[None], v[:, None], width)
            colours = fill.sheet.seen_along(fill.colours, rays, cv2.INTER_CUBIC)
            if fill.shadow is not None:
                bordered = np.pad(fill.shadow[1:-1, 1:-1], ((1, 1), (1, 1), (0, 0)))
                shadow[window] += weight[..., None] * fill.sheet.seen_along(bordered, rays, cv2.INTER_LINEAR)
        sums[window] += weight[..., None] * colours
        weights[window] += weight
    core, lift = cv2.split(shadow * _fading_rim(region, mask.shape)[..., None])
    colours = to_logarithms(before)
    colours += np.maximum(core, hole)[..., None] * (sums / np.maximum(weights, 1e-6)[..., None] - colours)
    return Patch(region, from_logarithms(colours + lift[..., None], before.dtype), hole | (core + lift > 0.002))


def _blanked(pixels: np.ndarray, region: Region, hole: np.ndarray) -> np.ndarray:
    """With the colours round the hole spread into its edge, so that resampling reads nothing of what is removed."""
    size, outside = (2 * FILTER_REACH + 1,) * 2, (~hole).astype(np.float32)
    spread = cv2.blur(region.cut(pixels) * outside[..., None], size) / (cv2.blur(outside, size)[..., None] + 1e-6)
    blanked = pixels.copy()
    region.paste(blanked, np.maximum(spread, 0).astype(pixels.dtype), hole)
    return blanked


def _fading_rim(region: Region, shape: tuple[int, ...]) -> np.ndarray:
    """1 inside, falling to 0 at those edges of the region that are not the panorama's own."""
    ramp = shape[1] / 64
    down = np.minimum(
        np.arange(region.height) / ramp + (region.top == 0),
        np.arange(region.height)[::-1] / ramp + (region.top + region.height == shape[0]),
    )
    across = np.minimum(np.arange(region.width), np.arange(region.width)[::-1]) / ramp + (region.width == shape[1])
    return np.minimum(down, 1).astype(np.float32)[:, None] * np.minimum(across, 1).astype(np.float32)


def _typical_colour(photo: Photo, index: int) -> np.ndarray:
    """For a plane that is wholly hidden: the colour of the planes of its kind, or failing that of the whole room."""
    step = max(photo.planes.width // 256, 1)
    rows, columns = np.ogrid[: photo.hidden.shape[0] : step, : photo.planes.width : step]
    surfaces = np.array([plane.surface for plane in photo.planes.planes])
    shown = photo.hidden[::step, ::step] == 0
    alike = shown & (surfaces[photo.planes.seen_at(columns, rows)] == surfaces[index])
    return np.median(to_logarithms(photo.pixels[::step, ::step])[alike if alike.any() else shown], axis=0)

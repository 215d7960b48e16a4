"""Carrying the planes' fills back into the panorama."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np

from roomwright.inference.progress import Progress
from roomwright.inference.removal.logarithms import from_logarithms, to_logarithms
from roomwright.inference.removal.photo import Photo
from roomwright.inference.removal.plane_fill import fill_plane
from roomwright.scene import sphere
from roomwright.scene.patch import Patch, Region

MAX_RAYS = 20_000
PLANES_AT_ONCE = 2  # more would take too much memory at 8K
FILTER_REACH = 4
RELIT_REACH = 1 / 12  # of the width: half a metre, on a surface that is a metre away


def fill_patch(photo: Photo, mask: np.ndarray, keep_shadows: bool, synthesises: bool, progress: Progress) -> Patch:
    """Without synthesis, the hole takes the forecast as it is."""
    width = photo.planes.width
    region = Region.around(mask, FILTER_REACH if keep_shadows else int(RELIT_REACH * width))
    hole, before = region.cut(mask), region.cut(photo.pixels)
    colours, relit = to_logarithms(before), before
    if photo.forecast and not keep_shadows:
        slope, offset = (_enlarged(small, region, width) for small in (photo.forecast.slope, photo.forecast.offset))
        cv2.accumulateProduct(slope, cv2.transform(colours, np.full((3, 3), 1 / 3)), offset)
        colours += offset
        del slope, offset
        relit = from_logarithms(colours, before.dtype)
    if synthesises:
        photo = replace(photo, pixels=_blanked(photo.pixels, region, relit, hole))
        colours = _synthesised(photo, region, hole, colours, keep_shadows, progress)
    elif photo.forecast:
        cv2.copyTo(_enlarged(photo.forecast.colours, region, width), hole.view(np.uint8), colours)
    after = from_logarithms(colours, before.dtype)
    return Patch(region, cv2.copyTo(after, hole.view(np.uint8), before.copy()) if keep_shadows else after, before, hole)


def _enlarged(small: np.ndarray, region: Region, width: int) -> np.ndarray:
    ratio = small.shape[1] / width
    matrix = np.array([[ratio, 0, (region.left + 0.5) * ratio - 0.5], [0, ratio, (region.top + 0.5) * ratio + 0.5]])
    small, flags = np.pad(small, ((1, 1), (0, 0), (0, 0)), "edge"), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(small, matrix, (region.width, region.height), flags=flags, borderMode=cv2.BORDER_WRAP)


def _synthesised(
    photo: Photo, region: Region, hole: np.ndarray, around: np.ndarray, keep_shadows: bool, progress: Progress
) -> np.ndarray:
    """The region's logarithms, `around`, with the hole filled and what is left of the shadows lifted."""
    seen = photo.planes.seen_at(region.columns[None], region.rows[:, None])
    indices, counts = np.unique(seen[hole], return_counts=True)
    sums, weights = np.zeros_like(around), np.zeros(hole.shape, np.float32)
    shadow = np.zeros((*hole.shape, 2), np.float32)
    shares, done = counts / counts.sum(), np.zeros(len(counts))

    def filled(number: int) -> tuple[tuple[slice, slice], np.ndarray, np.ndarray, np.ndarray | None]:
        def report(share: float, message: str) -> None:
            done[number] = share
            progress(float(done @ shares), message)

        report(0.0, "Filling")
        return _plane_in_region(
            photo, region, seen == indices[number], int(indices[number]), hole, keep_shadows, report
        )

    # NumPy and OpenCV let go of the interpreter, so planes can be filled side by side. The largest goes first.
    with ThreadPoolExecutor(min(PLANES_AT_ONCE, os.process_cpu_count() or 1)) as pool:
        for window, weight, colours, lifted in pool.map(filled, np.argsort(-counts)):
            for total, values in ((sums, colours), (shadow, lifted)):
                if values is not None:
                    total[window] += cv2.multiply(values, cv2.merge([weight] * total.shape[2]))
            weights[window] += weight
    core, lift = (channel * _fading_rim(region, photo.hidden.shape) for channel in cv2.split(shadow))
    share = np.maximum(core, hole)
    # The weights fall short of 1 only where no plane was filled, and there the share is 0.
    mixed = cv2.multiply(sums, cv2.merge([share / np.maximum(weights, 1e-6)] * 3))
    cv2.accumulateProduct(around, cv2.merge([1 - share] * 3), mixed)
    return cv2.add(mixed, cv2.merge([lift] * 3), mixed)


def _plane_in_region(
    photo: Photo, region: Region, own: np.ndarray, index: int, hole: np.ndarray, keep_shadows: bool, progress: Progress
) -> tuple[tuple[slice, slice], np.ndarray, np.ndarray, np.ndarray | None]:
    """A window of the region, and in it the plane's weight, its colours and its shadow."""
    width = photo.planes.width
    rows, columns = (axis[:: len(axis) // MAX_RAYS + 1] for axis in np.nonzero(own & hole))
    rays = sphere.directions(columns + region.left, rows + region.top, width)
    fill = fill_plane(photo, index, rays, not keep_shadows, progress)
    left, top, wide, high = cv2.boundingRect((own & (hole | (not keep_shadows))).view(np.uint8))
    window = np.s_[max(top - 1, 0) : top + high + 1, max(left - 1, 0) : left + wide + 1]
    # A soft edge, so that the line where two planes meet is not jagged.
    weight = cv2.blur(own[window].astype(np.float32), (3, 3))
    if fill is None and photo.forecast:
        return window, weight, _enlarged(photo.forecast.colours, region, width)[window], None
    if fill is None:
        return window, weight, np.full((*weight.shape, 3), _typical_colour(photo, index), np.float32), None
    u, v = region.columns[window[1]].astype(np.float32), region.rows[window[0]].astype(np.float32)
    places = fill.sheet.places(sphere.directions(u[None], v[:, None], width))
    colours = cv2.remap(fill.colours, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return (
        window,
        weight,
        colours,
        None if fill.shadow is None else cv2.remap(fill.shadow, places, None, cv2.INTER_LINEAR),
    )


def _blanked(pixels: np.ndarray, region: Region, colours: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """With the region's `colours`, spread into the hole's edge so that resampling reads nothing of what is removed."""
    blanked, box = pixels.copy(), Region.around(hole, FILTER_REACH)
    size, outside = (2 * FILTER_REACH + 1,) * 2, (~box.cut(hole)).astype(np.float32)
    spread = cv2.blur(box.cut(colours) * outside[..., None], size) / (cv2.blur(outside, size)[..., None] + 1e-6)
    box.paste(colours := colours.copy(), np.maximum(spread, 0).astype(pixels.dtype), box.cut(hole))
    region.paste(blanked, colours)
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

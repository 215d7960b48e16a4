"""Carrying the planes' fills back into the panorama."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product

import cv2
import numpy as np

from roomwright.inference.progress import Progress, part, side_by_side
from roomwright.inference.removal.grain import restore_noise
from roomwright.inference.removal.logarithms import from_logarithms, to_logarithms
from roomwright.inference.removal.photo import RELIT_REACH, Forecast, Photo, Relighting
from roomwright.inference.removal.plane_fill import PlaneFill, fill_plane
from roomwright.inference.removal.rectify import Sheet
from roomwright.inference.removal.skirting import draw_skirting
from roomwright.scene import sphere
from roomwright.scene.patch import Patch, Region

MAX_RAYS = 60_000
TILE_ROWS, TILE_COLUMNS, GLANCE = 256, 512, 8
FILTER_REACH = 4
Paint = Callable[[Region, np.ndarray, np.ndarray], np.ndarray | None]
"""From a tile, its pixels and its part of the hole: its new logarithms, or None if nothing changes."""


def fill_patch(photo: Photo, mask: np.ndarray, keep_shadows: bool, synthesises: bool, progress: Progress) -> Patch:
    """Without synthesis, the hole takes the forecast as it is."""
    region = Region.around(mask, FILTER_REACH if keep_shadows else int(RELIT_REACH * photo.width))
    hole, after = region.cut(mask), region.cut(photo.pixels)
    repaint = partial(_repaint, region, hole, keep_shadows)
    if photo.forecast and photo.forecast.relighting:
        repaint(after, partial(_relit, photo, photo.forecast.relighting), part(progress, 0, 0.1))
    if synthesises:
        scratch = _blanked(photo, region, after, hole)
        del after  # the planes need the memory
        fills = _plane_fills(scratch, region, hole, keep_shadows, part(progress, 0.1, 0.85))
        after = region.cut(scratch.pixels)
        repaint(after, partial(_synthesised, photo, region, fills), part(progress, 0.85, 1))
        del fills
        region.paste(scratch.pixels, after)
        draw_skirting(photo, scratch.pixels)
        region.cut(scratch.pixels, after)
        restore_noise(after, hole, photo.variant)
    elif forecast := photo.forecast:
        repaint(after, partial(_as_forecast, photo, forecast), part(progress, 0.1, 1))
    return Patch(region, after, region.within(photo.pixels), hole)


def _repaint(
    region: Region, hole: np.ndarray, only_hole: bool, pixels: np.ndarray, paint: Paint, progress: Progress
) -> None:
    """Tile by tile, which bounds the memory."""

    def one(corner: tuple[int, int], report: Progress) -> None:
        report(0.0, "Filling")
        window = np.s_[corner[0] : corner[0] + TILE_ROWS, corner[1] : corner[1] + TILE_COLUMNS]
        tile = Region(region.top + corner[0], region.left + corner[1], *hole[window].shape)
        if (colours := paint(tile, pixels[window], hole[window])) is not None:
            colours = from_logarithms(colours, pixels.dtype)
            if only_hole:
                colours = cv2.copyTo(colours, hole[window].astype(np.uint8), pixels[window].copy())
            pixels[window] = colours

    corners = list(product(range(0, region.height, TILE_ROWS), range(0, region.width, TILE_COLUMNS)))
    side_by_side(one, corners, [1] * len(corners), progress)


def _pixels_of(tile: Region) -> tuple[np.ndarray, np.ndarray]:
    return tile.columns.astype(np.float32)[None], tile.rows.astype(np.float32)[:, None]


def _relit(photo: Photo, relighting: Relighting, tile: Region, pixels: np.ndarray, _: np.ndarray) -> np.ndarray | None:
    u, v = _pixels_of(tile)
    if np.abs(photo.coarse_at(relighting.offset, u[:, ::GLANCE], v[::GLANCE])).max() < 1e-3:
        return None
    slope, offset = (photo.coarse_at(small, u, v) for small in (relighting.slope, relighting.offset))
    return Relighting.applied(to_logarithms(pixels), slope, offset)


def _as_forecast(
    photo: Photo, forecast: Forecast, tile: Region, pixels: np.ndarray, hole: np.ndarray
) -> np.ndarray | None:
    if not hole.any():
        return None
    return cv2.copyTo(
        photo.coarse_at(forecast.colours, *_pixels_of(tile)), hole.astype(np.uint8), to_logarithms(pixels)
    )


def _plane_fills(
    photo: Photo, region: Region, hole: np.ndarray, keep_shadows: bool, progress: Progress
) -> dict[int, PlaneFill | None]:
    """Of each plane that the hole touches, the largest first."""
    rows, columns = np.nonzero(hole[:: (step := int(np.sqrt(np.count_nonzero(hole) / MAX_RAYS)) + 1), ::step])
    # With the hole's outline, since a sliver of a plane can slip between those.
    outline = np.vstack(cv2.findContours(hole.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0])[:, 0]
    u, v = np.append(columns * step, outline[:, 0]) + region.left, np.append(rows * step, outline[:, 1]) + region.top
    seen = photo.planes.seen_at(u, v)
    indices, counts = np.unique(seen, return_counts=True)
    indices, counts = indices[np.argsort(-counts)].tolist(), -np.sort(-counts)

    def filled(index: int, report: Progress) -> PlaneFill | None:
        report(0.0, "Filling")
        rays = sphere.directions(u[seen == index], v[seen == index], photo.width)
        return fill_plane(photo, index, rays, not keep_shadows, report)

    return dict(zip(indices, side_by_side(filled, indices, counts.tolist(), progress), strict=True))


def _synthesised(
    photo: Photo, region: Region, fills: dict[int, PlaneFill | None], tile: Region, pixels: np.ndarray, hole: np.ndarray
) -> np.ndarray | None:
    """With the hole filled, and what is left of the shadows lifted."""
    width, (u, v) = photo.width, _pixels_of(tile)
    glance = sphere.directions(u[:, ::GLANCE], v[::GLANCE], width)
    shadows = (Sheet.seen(*fill.shadow, glance) for fill in fills.values() if fill and fill.shadow)
    if not (hole.any() or any(shadow.any() for shadow in shadows)):
        return None
    wider, rays = Region(tile.top - 1, tile.left - 1, tile.height + 2, tile.width + 2), sphere.directions(u, v, width)
    seen, around = photo.planes.seen_at(wider.columns[None], wider.rows[:, None]), to_logarithms(pixels)
    sums, shadow, weights = np.zeros_like(around), np.zeros((*hole.shape, 2), np.float32), np.zeros(hole.shape, "f4")
    for index, fill in fills.items():
        if (own := seen == index).any():
            # A soft edge, so that the line where two planes meet is not jagged.
            weight = cv2.blur(own.astype(np.float32), (3, 3))[1:-1, 1:-1]
            if fill:
                colours = fill.sheet.seen(fill.colours, rays, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
                shadow += Sheet.seen(*fill.shadow, rays) * cv2.merge([weight] * 2) if fill.shadow else 0
            else:
                forecast = photo.forecast
                colours = photo.coarse_at(forecast.colours, u, v) if forecast else _typical_colour(photo, index)
            sums += colours * cv2.merge([weight] * 3)
            weights += weight
    core, lift = cv2.split(shadow) * _fading_rim(region, tile, photo.hidden.shape)
    share = np.maximum(core, hole)
    filled, kept = cv2.merge([share / np.maximum(weights, 1e-6)] * 3), cv2.merge([1 - share] * 3)
    return sums * filled + around * kept + cv2.merge([lift] * 3)


def _blanked(photo: Photo, region: Region, colours: np.ndarray, hole: np.ndarray) -> Photo:
    """With the region's `colours`, spread into the hole's edge so that resampling reads nothing of what is removed."""
    pixels, size = photo.pixels.copy(), (2 * FILTER_REACH + 1,) * 2
    region.paste(pixels, colours)
    for top in range(0, region.height, TILE_ROWS):
        rows = slice(max(top - FILTER_REACH, 0), top + TILE_ROWS + FILTER_REACH)
        if (own := hole[rows]).any():
            box, band = Region.around(own, FILTER_REACH), colours[rows].copy()
            outside = (~box.cut(own)).astype(np.float32)
            shares = cv2.merge([cv2.blur(outside, size) + 1e-6] * 3)
            spread = cv2.blur(box.cut(band) * cv2.merge([outside] * 3), size) / shares
            box.paste(band, np.maximum(spread, 0).astype(pixels.dtype), box.cut(own))
            band = band[top - rows.start :][:TILE_ROWS]
            replace(region, top=region.top + top, height=len(band)).paste(pixels, band)
    return replace(photo, pixels=pixels)


def _fading_rim(region: Region, tile: Region, shape: tuple[int, ...]) -> np.ndarray:
    """Over a tile: 1 inside, falling to 0 at those edges of the region that are not the panorama's own."""
    rows, columns, ramp = tile.rows - region.top, tile.columns - region.left, shape[1] / 64
    to_bottom = (region.height - 1 - rows) / ramp + (region.top + region.height == shape[0])
    down = np.minimum(rows / ramp + (region.top == 0), to_bottom)
    across = np.minimum(columns, region.width - 1 - columns) / ramp + (region.width == shape[1])
    return np.minimum(down, 1).astype(np.float32)[:, None] * np.minimum(across, 1).astype(np.float32)


def _typical_colour(photo: Photo, index: int) -> np.ndarray:
    """For a plane that is wholly hidden: the colour of the planes of its kind, or failing that of the whole room."""
    step = max(photo.width // 256, 1)
    rows, columns = np.ogrid[: photo.hidden.shape[0] : step, : photo.width : step]
    surfaces = np.array([plane.surface for plane in photo.planes.planes])
    shown = photo.hidden[::step, ::step] == 0
    alike = shown & (surfaces[photo.planes.seen_at(columns, rows)] == surfaces[index])
    return np.median(to_logarithms(photo.pixels[::step, ::step])[alike if alike.any() else shown], axis=0)

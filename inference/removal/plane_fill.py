"""The fill of one plane: its light is carried across the hole, and its own texture is laid under that light."""

import operator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from roomwright.inference.progress import Progress, part
from roomwright.inference.removal import light, windows
from roomwright.inference.removal.bare import FEWEST_PIXELS, Parts, bare_parts
from roomwright.inference.removal.grain import match_grain
from roomwright.inference.removal.joints import Joints, joint_angles
from roomwright.inference.removal.logarithms import to_logarithms
from roomwright.inference.removal.photo import Photo
from roomwright.inference.removal.quilt import quilt
from roomwright.inference.removal.quilt.cloth import CORE, PATCH, Cloth
from roomwright.inference.removal.rectify import Sheet
from roomwright.inference.removal.shadows import Shadows
from roomwright.inference.removal.skirting.strip import on_skirting
from roomwright.inference.removal.smooth import box_round, distance_from, low_pass, resize
from roomwright.scene import sphere
from roomwright.scene.sight import Surface

PATCH_SHARE, SOURCE_SHARE = 0.8, 0.9
LIGHT_SIGMA = 0.2
MAX_SEARCH_PIXELS, MAX_SMOOTH_PIXELS = 110_000, 200_000
MAX_PATCHES = 120
CORE_REACHES = (0.07, 0.3)  # in metres, of a shadow that is filled: on a wall or the ceiling, and on the floor
LIFT_AFTER_RELIGHTING = 0.3  # what still looks dark then is more often the surface itself
SURE_OF_PATCHES = 0.3  # with less doubt than this, their own joints are the better ones
CORNICE, SHARPNESS_GUIDE = 0.14, 0.5
FITTING_GUIDE = 0.5  # continues a curtain or a door where it meets the hole, and copies it nowhere else


@dataclass(frozen=True, eq=False)
class PlaneFill:
    """`colours` are logarithms. On a coarser sheet, `shadow` has where they replace a shadow, and what to add then."""

    sheet: Sheet
    colours: np.ndarray
    shadow: tuple[Sheet, np.ndarray] | None


@dataclass(frozen=True, eq=False)
class _View:
    """A plane seen square on. `shown` is the plane outside the `hole`, less the foot of the walls.

    `few` picks a small copy of the sheet, which does for what the networks say. `places` are its panorama pixels.
    """

    sheet: Sheet
    colours: np.ndarray
    hole: np.ndarray
    shown: np.ndarray
    few: tuple[slice, slice]
    places: tuple[np.ndarray, np.ndarray]


class _Things(NamedTuple):
    """Over a view's small copy: the odds of what is not the plane's own surface."""

    furniture: np.ndarray
    fittings: np.ndarray
    glass: np.ndarray


def fill_plane(photo: Photo, index: int, rays: np.ndarray, lift_shadows: bool, progress: Progress) -> PlaneFill | None:
    """`rays` (n, 3) sample the hole on the plane of that index. None if nothing of the plane can be seen."""
    if (view := _view_of(photo, index, rays, lift_shadows)) is None:
        return None
    progress(0.1, "Filling")
    sheet, colours, hole, shown = view.sheet, view.colours, view.hole, view.shown
    things, bands = _things_on(photo, view), None
    if sheet.plane.surface == Surface.WINDOW:
        return PlaneFill(
            sheet, windows.completed(sheet, colours, shown, hole, resize(things.furniture, hole.shape)), None
        )
    if sheet.plane.surface == Surface.WALL:
        bands = light.paint_bands(colours, shown & (resize(things.furniture + things.fittings, hole.shape) < 0.5))
    if bands is not None:
        colours -= bands
    # The network blurs the step between two colours.
    forecast = photo.coarse_at(photo.forecast.colours, *view.places) if photo.forecast and bands is None else None

    scale, guides = _search_scale(hole, PATCH_SHARE), resize(_guides(photo, sheet), things.fittings.shape)
    parts = _parts_of(view, things.furniture, np.exp(guides[..., 1] / SHARPNESS_GUIDE), PATCH * scale)
    progress(0.2, "Filling")
    shadows, core = _shadows_on(photo, view, things, parts.usable) if lift_shadows else (None, np.zeros_like(hole))
    hole, parts = hole | core, Parts(*(own & ~core for own in parts))
    if photo.sources is not None:
        chosen = shown & ~hole & (resize(photo.coarse_at(photo.sources, *view.places), hole.shape) > 127)
        if chosen.sum() > 100:  # joints are sought in what is fixed, and none is to be drawn over the user's choice
            parts = Parts(np.zeros_like(chosen), parts.known, chosen)
    # A patch is also no larger than the bare stretches that it is cut from.
    scale = max(min(scale, _search_scale(parts.usable, SOURCE_SHARE)), int(np.sqrt(hole.sum() / MAX_PATCHES) / CORE))
    guides = np.dstack([guides, FITTING_GUIDE * things.fittings])
    runs_on = parts.usable & (resize(things.glass, hole.shape) < 0.5)  # a curtain or a door reaches the floor
    filled = _filled(photo, view, hole, parts, runs_on, guides, forecast, scale, part(progress, 0.25, 0.95))
    shadow = None
    if shadows:
        lift = shadows.lift(filled, core) * (LIFT_AFTER_RELIGHTING if photo.forecast else 1)
        coarse = sheet.reduced(view.few[0].step)
        shadow = coarse, np.dstack([resize(layer, coarse.shape) for layer in (core.astype(np.float32), lift)])
    box = box_round(hole, 2 * scale + 8)
    return PlaneFill(sheet.part(box), filled[box] + (0 if bands is None else bands[box[0]]), shadow)


def _things_on(photo: Photo, view: _View) -> _Things:
    furniture, fittings, wall, glass = cv2.split(photo.coarse_at(photo.things, *view.places))
    if view.sheet.plane.surface == Surface.FLOOR:  # where the layout is a little off, some wall lies on its floor
        furniture = furniture + wall + fittings
    return _Things(furniture, fittings, glass)


def _parts_of(view: _View, furniture: np.ndarray, distances: np.ndarray, patch: float) -> Parts:
    few, shown = view.few, view.shown
    small = bare_parts(view.colours[few].copy(), shown[few], furniture, view.hole[few], distances, patch / few[0].step)
    return Parts(*(shown & (resize((shown[few] & ~own).astype(np.float32), shown.shape) < 0.2) for own in small))


def _shadows_on(photo: Photo, view: _View, things: _Things, usable: np.ndarray) -> tuple[Shadows | None, np.ndarray]:
    """With their core. None where they can't be told from the surface."""
    hole, surface = view.hole, view.sheet.plane.surface
    shadows = Shadows(hole, usable & (resize(things.fittings, hole.shape) < 0.5), view.sheet.step)
    if not shadows.can_be_told:
        return None, np.zeros_like(hole)
    relighting, is_floor = photo.forecast and photo.forecast.relighting, surface == Surface.FLOOR
    lifted = photo.coarse_at(relighting.gain, *view.places) if relighting else 0 * things.furniture
    others = things.furniture if is_floor else things.furniture + things.fittings
    return shadows, (view.shown | hole) & shadows.core(view.colours, view.shown, others, lifted, CORE_REACHES[is_floor])


def _view_of(photo: Photo, index: int, rays: np.ndarray, lift_shadows: bool) -> _View | None:
    plane = photo.planes.planes[index]
    size = float(np.ptp(plane.spots(rays), axis=0).mean())
    margins = [np.clip(0.8 * size, 0.45, 1.5) + 0.3 * lift_shadows] * (photo.sources is None)
    margins *= plane.surface != Surface.WINDOW
    for margin in (*margins, 20.0):
        sheet = Sheet.around(plane, rays, margin, photo.width)
        columns, v = sheet.pixels(photo.width)
        u = np.ascontiguousarray(np.broadcast_to(columns, v.shape))
        on_plane, hidden = photo.planes.seen_at(columns, v) == index, sphere.sample(photo.hidden, u, v) > 0
        if photo.covered is not None:
            on_plane &= hidden | (sphere.sample(photo.covered.view(np.uint8), u, v) > 0)
        # The pixels next to a tight mask still hold some of the colour of what is removed.
        shown = on_plane & (cv2.dilate(hidden.view(np.uint8), np.ones((3, 3), np.uint8)) == 0)
        hole = on_plane & ~shown
        if np.count_nonzero(shown) > 0.5 * np.count_nonzero(hole):
            break
    if np.count_nonzero(shown) < FEWEST_PIXELS or not hole.any():
        return None
    if np.count_nonzero(above := shown & ~on_skirting(photo.planes, columns, v)) > 0.3 * np.count_nonzero(shown):
        shown = above
    pixels = sphere.sample(photo.pixels, u, v, cv2.INTER_LANCZOS4 if hole.size < 1e6 else cv2.INTER_CUBIC)
    step = _coarse_step(hole)
    few = np.s_[step // 2 :: step, step // 2 :: step]
    return _View(sheet, to_logarithms(pixels), hole, shown, few, (u[few].copy(), v[few].copy()))


def _filled(
    photo: Photo, view: _View, hole: np.ndarray, parts: Parts, runs_on: np.ndarray, guides: np.ndarray,
    forecast: np.ndarray | None, scale: int, progress: Progress,
) -> np.ndarray:  # fmt: skip
    """The sheet's colours, with the hole filled. A patch is PATCH * `scale` pixels wide."""
    colours, patch = view.colours, PATCH * scale
    detail = low_pass(colours, parts.known, LIGHT_SIGMA * patch)
    tints = detail[view.few].copy()
    np.subtract(colours, detail, out=detail)
    progress(0.05, "Filling")
    # From here on, only the search for patches looks beyond this box.
    box = box_round(hole, int(0.75 * patch))
    around, own, (fixed, known, usable) = colours[box], hole[box], (mask[box] for mask in parts)
    # What slants across a wall is a stair or a sunbeam.
    is_wall = view.sheet.plane.is_upright
    angles = [angle for angle in joint_angles(detail[box], fixed) if not is_wall or abs(np.sin(2 * angle)) < 0.2]
    with ThreadPoolExecutor(2) as pool:
        tried = pool.map(lambda angle: Joints(around, own, fixed, runs_on[box], angle, patch), angles)
    joints = [lines for lines in tried if lines.are_found]
    expected = reduce(operator.iadd, (lines.expected() for lines in joints)) if joints else None
    cloth = Cloth(detail, tints, hole, parts.known, parts.usable, guides, box, expected, scale)
    del expected
    filled = quilt(cloth, photo.variant, photo.device, part(progress, 0.1, 0.8))
    filled += around
    filled -= detail[box]
    gaps = distance_from(own)
    rim = known & (gaps <= scale + 1.5)
    doubt = light.doubt_in(around[rim] - filled[rim], detail[box][rim])
    del cloth, detail
    if forecast is not None:
        step = view.few[0].step
        forecast = forecast[tuple(slice(side.start // step, -(-side.stop // step)) for side in box)]
    light.even_out(filled, around, forecast, own, known, doubt, patch)
    for lines in joints if doubt else ():
        progress(0.85, "Filling")
        filled += lines.lacking(filled) * min(doubt / SURE_OF_PATCHES, 1)
    match_grain(filled, around, own, usable, patch)
    progress(0.95, "Filling")
    light.close_seam(filled, around, rim, scale)
    # Beyond the plane's edge there is nothing to keep, and the next plane's colours must not bleed in.
    colours[box] = cv2.copyTo(around, (known | (view.shown[box] & (gaps > scale + 2))).view(np.uint8), filled)
    return colours


def _coarse_step(area: np.ndarray) -> int:
    return int(np.sqrt(area.size / MAX_SMOOTH_PIXELS)) + 1


def _search_scale(area: np.ndarray, share: float) -> int:
    """How far to reduce the copy that patches are chosen on, for a patch to span a share of the area's width."""
    step = _coarse_step(area)
    thickness = 2 * step * float(distance_from(~np.pad(area[::step, ::step], 1)).max())
    return max(round(share * thickness / PATCH), int(np.ceil(np.sqrt(area.size / MAX_SEARCH_PIXELS))), 1)


def _guides(photo: Photo, sheet: Sheet) -> np.ndarray:
    """Nearness to the cornice, which keeps it in line, and sharpness, so that no far patch is brought close."""
    x, y, z = sheet.reduced(max(sheet.shape) // 160 + 1).points()
    below = np.maximum(photo.planes.room.ceiling - z, 0)
    guides = 1.5 * np.exp(-below / CORNICE), SHARPNESS_GUIDE * np.log(np.sqrt(x * x + y * y + z * z))
    return np.dstack(np.broadcast_arrays(*guides)).astype(np.float32)

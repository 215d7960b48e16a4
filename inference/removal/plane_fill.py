"""The fill of one plane: its light is carried across the hole, and its own texture is laid under that light."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from roomwright.inference.progress import Progress, part
from roomwright.inference.removal.bare import bare_parts, without_halo
from roomwright.inference.removal.grain import match_grain
from roomwright.inference.removal.joints import Joints, joint_angles
from roomwright.inference.removal.logarithms import to_logarithms
from roomwright.inference.removal.photo import Photo
from roomwright.inference.removal.quilt import CORE, PATCH, Cloth, quilt
from roomwright.inference.removal.rectify import Sheet
from roomwright.inference.removal.shadows import Shadows
from roomwright.inference.removal.skirting import on_skirting
from roomwright.inference.removal.smooth import distance_from, low_pass, membrane, resize, spline, within
from roomwright.scene import sphere
from roomwright.scene.planes import RoomPlanes
from roomwright.scene.sight import Surface

PATCH_SHARE, SOURCE_SHARE = 0.9, 0.9
LIGHT_SIGMA = 0.2
MAX_SEARCH_PIXELS, MAX_SMOOTH_PIXELS = 110_000, 300_000
MAX_PATCHES = 120
SKIRTING = 0.14
FITTING_GUIDE = 0.5  # continues a curtain or a door where it meets the hole, and copies it nowhere else
HALO = 1 / 192  # of the panorama's width
SEAM_LIMIT = 0.1
PATTERN_FOUND, PATTERN_LOST = 0.5, 0.9  # shares of the detail at the rim that the patches miss
FORECAST_SHARE, LIGHT_SHARE = 0.0, 0.8
LIGHT_CELL, LIGHT_BLUR, MAX_CELLS = 0.05, 1.2, 2500


@dataclass(frozen=True, eq=False)
class PlaneFill:
    """Images on `sheet`. `colours` are logarithms. `shadow` holds where they replace a shadow, and what to add then."""

    sheet: Sheet
    colours: np.ndarray
    shadow: np.ndarray | None

    def seen(self, image: np.ndarray, rays: np.ndarray, way: int = cv2.INTER_LINEAR, beyond: int = 0) -> np.ndarray:
        """One of its images, where rays (h, w, 3) meet it."""
        return cv2.remap(image, self.sheet.places(rays), None, way, borderMode=beyond)


def fill_plane(photo: Photo, index: int, rays: np.ndarray, lift_shadows: bool, progress: Progress) -> PlaneFill | None:
    """`rays` (n, 3) sample the hole on the plane of that index. None if nothing of the plane can be seen."""
    plane, width = photo.planes.planes[index], photo.planes.width
    size = float(np.ptp(plane.spots(rays), axis=0).mean())
    margins = [np.clip(0.8 * size, 0.45, 1.5) + 0.3 * lift_shadows] * (photo.sources is None)
    for margin in (*margins, 20.0):
        sheet = Sheet.around(plane, rays, margin, width)
        u, v = sheet.pixels(width)
        on_plane, hidden = photo.planes.seen_at(u, v) == index, sphere.sample(photo.hidden, u, v) > 0
        if photo.covered is not None:
            on_plane &= hidden | (sphere.sample(photo.covered.view(np.uint8), u, v) > 0)
        # The pixels next to a tight mask still hold some of the colour of what is removed.
        known = on_plane & (cv2.dilate(hidden.astype(np.uint8), np.ones((3, 3), np.uint8)) == 0)
        hole = on_plane & ~known
        if known.sum() > 0.5 * hole.sum():
            break
    if known.sum() < 30 or not hole.any():
        return None
    colours = to_logarithms(
        sphere.sample(photo.pixels, u, v, cv2.INTER_LANCZOS4 if hole.size < 1e6 else cv2.INTER_CUBIC)
    )
    progress(0.1, "Filling")
    # A small copy of the sheet does for what the networks say, and for telling what is bare.
    step = int(np.sqrt(hole.size / MAX_SMOOTH_PIXELS)) + 1
    few, shape = np.s_[step // 2 :: step, step // 2 :: step], hole.shape
    sources = None if photo.sources is None else photo.coarse_at(photo.sources, u, v) > 127
    skirting = on_skirting(photo.planes, u, v)
    u, v = u[few].copy(), v[few].copy()
    things = without_halo(photo.coarse_at(photo.things, u, v), known[few], hole[few], HALO * width / step)
    furniture, fittings, wall = cv2.split(things)
    if plane.surface == Surface.FLOOR:  # where the layout is a little off, some wall lies on its floor
        furniture = furniture + wall + fittings
    is_plain = resize(fittings, shape) < 0.5
    if (known & ~skirting).sum() > 0.3 * known.sum():
        known = known & ~skirting
    shown, scale = known, _search_scale(hole, PATCH_SHARE)
    bare = bare_parts(colours[few].copy(), shown[few], furniture, hole[few], PATCH * scale / step)
    fixed, known, usable = (shown & (resize((shown[few] & ~own).astype(np.float32), shape) < 0.2) for own in bare)
    shadows = Shadows(hole, usable & is_plain, sheet.step) if lift_shadows else None
    core = np.zeros_like(hole)
    if shadows and shadows.can_be_told and plane.surface == Surface.FLOOR:
        core = on_plane & shadows.core(colours, shown, furniture)
        hole, known, usable = hole | core, known & ~core, usable & ~core
    if sources is not None and (chosen := shown & ~hole & sources).sum() > 100:
        usable = chosen
    # A patch is also no larger than the bare stretches that it is cut from.
    scale = max(min(scale, _search_scale(usable, SOURCE_SHARE)), int(np.sqrt(hole.sum() / MAX_PATCHES) / CORE))
    gaps = distance_from(hole)
    rim, beyond = known & (gaps <= scale + 1.5), known | ((gaps > scale + 2) & on_plane & ~skirting)
    del gaps

    progress(0.25, "Filling")
    detail = low_pass(colours, known, LIGHT_SIGMA * PATCH * scale)
    light = detail[few].copy()
    np.subtract(colours, detail, out=detail)
    guides = np.dstack([resize(_guides(photo.planes, sheet), fittings.shape), FITTING_GUIDE * fittings])
    angles = joint_angles(detail, known)
    # What slants across a wall is a stair or a sunbeam.
    angles = [angle for angle in angles if plane.surface != Surface.WALL or abs(np.sin(2 * angle)) < 0.2]
    joints = [Joints(colours, hole, fixed & ~core, usable & is_plain, angle, PATCH * scale) for angle in angles]
    joints = [own for own in joints if own.are_found]
    expected = sum(own.expected() for own in joints) if joints else None
    cloth = Cloth(detail, light, hole, known, usable, guides, expected)
    filled = quilt(cloth, scale, photo.variant, photo.device, part(progress, 0.3, 0.85)) + colours
    filled -= detail
    doubt = _doubt(colours[rim] - filled[rim], detail[rim])
    del cloth, detail
    if doubt:
        forecast = photo.forecast and photo.coarse_at(photo.forecast.colours, u, v)
        _relight(filled, colours, forecast, hole, known, doubt, PATCH * scale)
    for own in joints:
        filled += own.lacking(filled)
    progress(0.9, "Filling")
    match_grain(filled, colours, hole, usable, PATCH * scale)
    filled += _seam_correction(within(colours - filled, rim), rim, scale)
    # Beyond the plane's edge there is nothing to keep, and the next plane's colours must not bleed in.
    cv2.copyTo(colours, beyond.view(np.uint8), filled)
    if shadows and shadows.can_be_told:
        return PlaneFill(sheet, filled, np.dstack([core.astype(np.float32), shadows.lift(filled, core)]))
    return PlaneFill(sheet, filled, None)


def _relight(
    filled: np.ndarray, colours: np.ndarray, forecast: np.ndarray | None, hole: np.ndarray, known: np.ndarray,
    doubt: float, patch: float,
) -> None:  # fmt: skip
    """Patches bring blotches of their own. The rim and the forecast know the light better."""
    left, top, wide, high = cv2.boundingRect(hole.view(np.uint8))
    cell = max(LIGHT_CELL * patch, np.sqrt(wide * high / MAX_CELLS), 1)
    margin = int(5 * cell)
    box = np.s_[max(top - margin, 0) : top + high + margin, max(left - margin, 0) : left + wide + margin]
    shape = tuple(max(round(side / cell), 3) for side in hole[box].shape)
    weights, inside = (resize(mask[box].astype(np.float32), shape) for mask in (known, hole))
    if not weights.any():
        return
    means = resize(within(colours[box], known[box]), shape) / (weights[..., None] + 1e-6)
    light = spline(means, weights)
    if forecast is not None:
        ratio = np.divide(forecast.shape[:2], hole.shape)
        middle = np.array([top + high / 2, left + wide / 2])
        rows, columns = ((np.linspace(*own.indices(side)[:2], 2 * count + 1)[1::2]) * r - 0.5 for own, side, count, r in zip(box, hole.shape, shape, ratio))
        seen = cv2.remap(cv2.GaussianBlur(forecast, (0, 0), 0.4 * cell * ratio[0]), *np.meshgrid(np.float32(columns), np.float32(rows)), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        light += FORECAST_SHARE * (seen - light)
    lacking = low_pass(light - resize(filled[box], shape), inside > 0, LIGHT_BLUR)
    filled[box] += cv2.resize(doubt * lacking, hole[box].shape[::-1], interpolation=cv2.INTER_CUBIC)


def _doubt(missed: np.ndarray, detail: np.ndarray) -> float:
    """How far the forecast overrules the patches: hardly at all where they continue a pattern as it meets the rim."""
    unexplained = np.abs(missed).sum() / (np.abs(detail).sum() + 1e-6)
    return LIGHT_SHARE * float(np.clip((unexplained - PATTERN_FOUND) / (PATTERN_LOST - PATTERN_FOUND), 0, 1))


def _search_scale(area: np.ndarray, share: float) -> int:
    """How far to reduce the copy that patches are chosen on, for a patch to span a share of the area's width."""
    thickness = 2 * float(distance_from(~np.pad(area, 1)).max())
    return max(round(share * thickness / PATCH), int(np.ceil(np.sqrt(area.size / MAX_SEARCH_PIXELS))), 1)


def _guides(planes: RoomPlanes, sheet: Sheet) -> np.ndarray:
    """Nearness to the skirting board, which keeps it in line, and sharpness, so that no far patch is brought close."""
    step = max(sheet.shape) // 160 + 1
    small = Sheet(
        sheet.plane,
        sheet.low + sheet.step * (step - 1) / 2,
        sheet.step * step,
        (-(-sheet.shape[0] // step), -(-sheet.shape[1] // step)),
    )
    x, y, z = small.points()
    if sheet.plane.surface == Surface.WALL:
        edge = planes.room.ceiling - z
    else:
        edge = shapely.distance(
            shapely.MultiLineString([wall.ends for wall in planes.room.walls]), shapely.points(x, y)
        )
    guides = np.dstack([1.5 * np.exp(-np.maximum(edge, 0) / SKIRTING), 0.25 * np.log(x * x + y * y + z * z)])
    return guides.astype(np.float32)


def _seam_correction(error: np.ndarray, rim: np.ndarray, scale: int) -> np.ndarray:
    """The error at the rim, which is given as 0 elsewhere, spread smoothly over the hole."""
    shape = tuple(max(2, round(side / max(scale / 2, 1))) for side in rim.shape)
    weights = resize(rim.astype(np.float32), shape)
    means = resize(error, shape) / np.maximum(weights, 1e-6)[..., None]
    # A joint that misses its continuation by a pixel is no difference of light, and must not be smeared about.
    broad = low_pass(means, weights > 0.3, 6)
    return resize(membrane(broad + np.clip(means - broad, -SEAM_LIMIT, SEAM_LIMIT), weights > 0.3), rim.shape)

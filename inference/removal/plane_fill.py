"""The fill of one plane: its light is carried across the hole, and its own texture is laid under that light."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from roomwright.inference.progress import Progress
from roomwright.inference.removal.quilt import PATCH, Cloth, quilt
from roomwright.inference.removal.rectify import Sheet
from roomwright.inference.removal.smooth import distance_from, low_pass, membrane, resize
from roomwright.scene import sphere
from roomwright.scene.planes import RoomPlanes
from roomwright.scene.sight import Surface

BLACK_LEVEL = 0.06
PATCH_SHARE = 0.9
LIGHT_SIGMA = 0.3
MAX_SEARCH_PIXELS = 110_000
SKIRTING = 0.14
SHADOW_REACH = 0.45
MAX_LIFT = 0.9


@dataclass(frozen=True, eq=False)
class Photo:
    """`pixels` (h, w, 3) and `hidden` (h, w), the bytes that must not be read, are full size; `furniture` is coarse."""

    pixels: np.ndarray
    hidden: np.ndarray
    furniture: np.ndarray
    planes: RoomPlanes


@dataclass(frozen=True, eq=False)
class PlaneFill:
    """Images on `sheet`: logarithms of colour, and what to add to them to lift the shadows."""

    sheet: Sheet
    colours: np.ndarray
    lift: np.ndarray | None


def to_logarithms(pixels: np.ndarray) -> np.ndarray:
    return cv2.log(pixels * np.float32(1 / np.iinfo(pixels.dtype).max) + np.float32(BLACK_LEVEL))


def from_logarithms(colours: np.ndarray, dtype: np.dtype) -> np.ndarray:
    return (np.clip(cv2.exp(colours) - np.float32(BLACK_LEVEL), 0, 1) * np.iinfo(dtype).max + 0.5).astype(dtype)


def fill_plane(photo: Photo, index: int, rays: np.ndarray, lift_shadows: bool, progress: Progress) -> PlaneFill | None:
    """`rays` (n, 3) sample the hole on the plane of that index. None if nothing of the plane can be seen."""
    plane, width = photo.planes.planes[index], photo.planes.width
    size = float(np.ptp(plane.spots(rays), axis=0).mean())
    for margin in (np.clip(0.8 * size, 0.45, 1.5) + 0.3 * lift_shadows, 20.0):
        sheet = Sheet.around(plane, rays, margin, width)
        u, v = sheet.pixels(width)
        on_plane, hidden = photo.planes.seen_at(u, v) == index, sphere.sample(photo.hidden, u, v) > 0
        # Resampling reads two pixels to each side, so those next to the mask hold some of what is removed.
        known = on_plane & (cv2.dilate(hidden.astype(np.uint8), np.ones((3, 3), np.uint8)) == 0)
        hole = on_plane & ~known
        if known.sum() > 0.5 * hole.sum():
            break
    if known.sum() < 30 or not hole.any():
        return None
    colours = to_logarithms(
        sphere.sample(photo.pixels, u, v, cv2.INTER_LANCZOS4 if hole.size < 1e6 else cv2.INTER_CUBIC)
    )
    furniture = resize(sphere.sample(photo.furniture, *_coarse(u, v, photo.furniture.shape[1] / width)), hole.shape)
    gaps = distance_from(hole)
    thickness = 2 * float(distance_from(~hole).max())
    scale = max(round(PATCH_SHARE * thickness / PATCH), int(np.ceil(np.sqrt(hole.size / MAX_SEARCH_PIXELS))), 1)
    known, usable = _bare_parts(colours, known, furniture, gaps < 3 * scale, PATCH * scale)

    light = low_pass(colours, known, LIGHT_SIGMA * PATCH * scale)
    cloth = Cloth(colours - light, light, hole, known, usable, _guides(photo.planes, sheet))
    filled = light + quilt(cloth, scale, progress)
    filled += _seam_correction(colours - filled, known & (gaps <= scale + 1.5), scale)
    # Beyond the plane's edge there is nothing to keep, and the next plane's colours must not bleed in.
    filled = np.where((on_plane & ~hole & known | (gaps > scale + 2))[..., None], colours, filled)
    lift = _shadow_lift(filled, hole, known, usable, gaps * sheet.step, sheet.step) if lift_shadows else None
    return PlaneFill(sheet, filled, lift)


def _coarse(u: np.ndarray, v: np.ndarray, ratio: float) -> tuple[np.ndarray, np.ndarray]:
    return (u[::4, ::4] + 0.5) * ratio - 0.5, (v[::4, ::4] + 0.5) * ratio - 0.5


def _bare_parts(
    colours: np.ndarray, known: np.ndarray, furniture: np.ndarray, rim: np.ndarray, patch: int
) -> tuple[np.ndarray, np.ndarray]:
    """What the fill should join on to, and what it may copy. Other furniture is neither."""
    bare = known & (furniture < 0.25)
    # A hole within a rug or a bed is filled from that.
    if (bare & rim).sum() < 0.15 * (known & rim).sum() or bare.sum() < 30:
        return known, known
    # The network's outlines are coarse, so colour decides where it is unsure.
    unlike = np.abs(cv2.blur(colours, (3, 3)) - low_pass(colours, bare, patch / 3)).max(axis=2)
    usual = 2 * float(np.percentile(unlike[bare][::7], 75)) + 0.06
    foreign = (unlike / usual) * np.clip(furniture * 2.2, 0, 2) > 1
    foreign = cv2.dilate(cv2.medianBlur(foreign.astype(np.uint8), 5), np.ones((5, 5), np.uint8)) > 0
    usable = known & ~foreign & (furniture < 0.6)
    return (known & ~foreign, usable) if usable.sum() >= 30 else (known, known)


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
        edge = np.minimum(z - planes.room.floor, planes.room.ceiling - z)
    else:
        edge = shapely.distance(
            shapely.MultiLineString([wall.ends for wall in planes.room.walls]), shapely.points(x, y)
        )
    guides = np.dstack([1.5 * np.exp(-np.maximum(edge, 0) / SKIRTING), 0.25 * np.log(x * x + y * y + z * z)])
    return cv2.resize(guides.astype(np.float32), None, fx=step, fy=step)[: sheet.shape[0], : sheet.shape[1]]


def _seam_correction(error: np.ndarray, rim: np.ndarray, scale: int) -> np.ndarray:
    """What is left between the fill and the photograph at the rim, spread smoothly over the hole."""
    shape = tuple(max(2, round(side / max(scale / 2, 1))) for side in rim.shape)
    weights = resize(rim.astype(np.float32), shape)
    means = resize(error * rim[..., None], shape) / np.maximum(weights, 1e-6)[..., None]
    return resize(membrane(means, weights > 0.3), rim.shape)


def _shadow_lift(
    colours: np.ndarray, hole: np.ndarray, known: np.ndarray, usable: np.ndarray, gaps: np.ndarray, step: float
) -> np.ndarray | None:
    """How much darker the surface is in and near the hole than it is further off."""
    clear = usable & (gaps > 0.7 * SHADOW_REACH)
    if clear.sum() < 0.05 * usable.sum():
        return None
    surface = hole | known
    darkness = (low_pass(colours, clear, 0.2 / step) - low_pass(colours, surface, 0.05 / step)).mean(axis=2)
    fade = np.clip(2 - 2 * gaps / SHADOW_REACH, 0, 1)
    return np.clip(darkness, 0, MAX_LIFT) * fade * cv2.GaussianBlur(surface.astype(np.float32), (0, 0), 1.5)

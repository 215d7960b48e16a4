"""A window that is partly hidden is a plane of its own, so that it is completed as a rectangle and stains no wall."""

from dataclasses import replace

import cv2
import numpy as np

from roomwright.inference.removal.logarithms import largest_channel, to_logarithms
from roomwright.inference.removal.photo import Photo
from roomwright.inference.removal.rectify import Sheet
from roomwright.inference.removal.smooth import distance_from, low_pass
from roomwright.scene import Layout, Opening, sphere
from roomwright.scene.planes import Plane, RoomPlanes
from roomwright.scene.sight import Surface

STEP, REACH, MARGIN = 0.01, 20, 0.015  # the reach, in steps, is how far the layout may miss a side
HIDDEN_SHARES, SAME_COLOUR = (0.02, 0.7), 0.06
LEAST_GLASS, MOST_CURTAIN = 0.4, 0.25  # behind sheer curtains a window has no outline
FRAME, RISE = 0.1, 0.2  # in metres, and as a share of the height
SCRAPS = 0.04  # so near the hole lie bits of what is removed, which must not be copied
LEAST_SEEN, LEAST_CONTRAST = 0.1, 0.02  # of a side, for it to be moved onto an edge


class GlazedPlanes(RoomPlanes):
    def __init__(self, layout: Layout, photo: Photo) -> None:
        super().__init__(layout, photo.width)
        self._pane_seen = np.zeros(self.width, np.int16)
        self._pane_rows = np.zeros((2, self.width), np.float32)
        rays = np.column_stack([sphere.headings(self.width), np.zeros(self.width)])
        for opening in layout.openings:
            if opening.kind == "window" and (found := _pane(opening, photo)):
                index, pane = found
                along = pane.spots(rays)[:, 0]
                own = (self.wall_seen + 2 == index) & (pane.bounds[0, 0] < along) & (along < pane.bounds[1, 0])
                self._pane_seen[own] = len(self.planes)
                x, y, z = pane.points(along[own], pane.bounds[:, 1:])
                self._pane_rows[:, own] = sphere.project(x, y, z, self.width)[1]
                self.planes.append(pane)

    def seen_at(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        seen, columns = super().seen_at(u, v), np.rint(u).astype(np.intp)
        if not self._pane_seen.any():
            return seen
        sill, head, pane = (own.take(columns, mode="wrap") for own in (*self._pane_rows, self._pane_seen))
        return np.where((head < v) & (v < sill), pane, seen)


def _pane(window: Opening, photo: Photo) -> tuple[int, Plane] | None:
    """The index of its wall, and its own plane. None unless some of it is hidden and the rest plainly shows."""
    centre = np.array(window.position)
    index = int(photo.planes.seen_at(*sphere.project(centre[:1], centre[1:2], centre[2:], photo.width))[0])
    wall, half = photo.planes.planes[index], np.array([window.width, window.height]) / 2
    is_in_view = wall.surface == Surface.WALL and abs((centre - wall.origin) @ wall.normal) < 0.05
    if not is_in_view or half.min() < (REACH + 2) * STEP:  # the sides of a smaller one could change places
        return None
    low, high = wall.axes @ (centre - wall.origin) + np.array([-half, half])
    colours, shown, things = _seen(photo, wall, low, high)
    if not HIDDEN_SHARES[0] < 1 - shown.mean() < HIDDEN_SHARES[1]:
        return None
    _, fittings, _, glass = things[shown].mean(axis=0)
    if glass < LEAST_GLASS or fittings - glass > MOST_CURTAIN:
        return None
    low, high = _snapped(photo, wall, low, high, 0)
    low[1] = _lowest_glass(photo, wall, low, high, np.median(colours[shown], axis=0))
    bounds = np.clip(_snapped(photo, wall, low, high, 1), *wall.bounds)
    return index, replace(wall, surface=Surface.WINDOW, bounds=bounds)


def _snapped(photo: Photo, wall: Plane, low: np.ndarray, high: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """With the jambs (axis 0), or the sill and the head, on the photograph's edges."""
    colours, shown, _ = _seen(photo, wall, low - REACH * STEP, high + REACH * STEP)
    colours, shown = cv2.GaussianBlur(colours, (0, 0), 1), cv2.erode(shown.view(np.uint8), np.ones((7, 7), np.uint8))
    first, last = (_outwards(np.rot90(colours, -turn), np.rot90(shown, -turn)) for turn in (1 - axis, 3 - axis))
    return low - first * np.eye(2)[axis], high + last * np.eye(2)[axis]


def _seen(photo: Photo, wall: Plane, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Part of a wall, from the bottom up: its colours, whether they show, and the odds of what they are."""
    columns, rows = np.clip((high - low) / STEP, 1, 2000).astype(int)
    u, v = np.broadcast_arrays(*Sheet(wall, low, STEP, (rows, columns)).pixels(photo.width))
    pixels, hidden = (sphere.sample(image, u, v) for image in (photo.pixels, photo.hidden))
    return to_logarithms(pixels), hidden == 0, photo.coarse_at(photo.things, u, v)


def _lowest_glass(photo: Photo, wall: Plane, low: np.ndarray, high: np.ndarray, usual: np.ndarray) -> float:
    """A layout's sill may be the top of the furniture, though more of the window shows beside that."""
    colours, shown, things = _seen(photo, wall, np.array([low[0], wall.bounds[0, 1]]), np.array([high[0], low[1]]))
    is_seen = shown.mean(axis=1)[::-1] > LEAST_SEEN
    odds = np.maximum(things[..., -1], largest_channel(colours - usual) < SAME_COLOUR)
    is_glass = ((odds * shown).sum(axis=1) > LEAST_GLASS * shown.sum(axis=1))[::-1]
    joined = np.flatnonzero(is_seen & (np.cumsum(is_seen & ~is_glass) == 0))
    return float(low[1] - STEP * joined.max(initial=0))


def _outwards(colours: np.ndarray, shown: np.ndarray) -> float:
    """In metres: how far the side in the first rows must move, to take in the outermost clear edge near it."""
    colours, shown = colours[: 2 * REACH + 1, REACH:-REACH], shown[1 : 2 * REACH + 1, REACH:-REACH]
    steps = (np.diff(colours, axis=0) * shown[..., None]).sum(axis=1) / np.maximum(shown.sum(axis=1), 1)[:, None]
    contrast = largest_channel(steps[None].astype(np.float32))[0] * (shown.mean(axis=1) > LEAST_SEEN)
    clear = np.flatnonzero(contrast > max(0.5 * contrast.max(), LEAST_CONTRAST))
    return float((REACH - clear[0]) * STEP + MARGIN) if len(clear) else 0.0


def completed(
    sheet: Sheet, colours: np.ndarray, shown: np.ndarray, hole: np.ndarray, furniture: np.ndarray
) -> np.ndarray:
    """A window is symmetrical, its sill is framed as its head is, and its bars run down. `sheet` holds all of it."""
    known = shown & (furniture < 0.5) & (distance_from(hole) * sheet.step > SCRAPS)
    known, colours = known if known.any() else shown.copy(), colours.copy()
    rows, columns = (np.arange(side) for side in known.shape)
    (left, sill), (right, head) = (sheet.plane.bounds - sheet.low) / sheet.step

    def take(from_rows: np.ndarray, from_columns: np.ndarray, wanted: np.ndarray | bool = True) -> None:
        source = np.ix_(*(np.rint(own).astype(int).clip(0, len(own) - 1) for own in (from_rows, from_columns)))
        new = known[source] & ~known & wanted
        colours[new], known[new] = colours[source][new], True

    take(rows, left + right - columns)
    take(sill + head - rows, columns, rows[:, None] < sill + FRAME / sheet.step)
    for _ in range(round(1 / RISE)):
        take(np.minimum(rows + RISE * (head - sill), np.maximum(rows, head - 2 * FRAME / sheet.step)), columns)
    return cv2.copyTo(colours, known.view(np.uint8), low_pass(colours, known, 3))

"""Doors and windows in a scan: rectangles on a wall whose sides are drawn by points and whose inside is bare."""

from itertools import combinations

import cv2
import numpy as np
from scipy import ndimage, signal

from roomwright.inference.layout.evidence import Aperture
from roomwright.inference.layout.scan.cloud import Cloud, settled_level
from roomwright.scene.layout import OpeningKind, Wall

CELL = 0.04
MARGIN = 0.28
INSET = 3
MAX_CANDIDATES = 60
# In cells: how many of 25 are filled round a point of a frame, and the widest gap in one.
CROWDED, FRAME_GAP = 3.5, 11
# Limits in metres: width, height of the sill above the floor, and height.
SIZES: dict[OpeningKind, tuple[tuple[float, float], ...]] = {
    "door": ((0.55, 2.3), (0.0, 0.0), (1.8, 2.7)),
    "window": ((0.42, 3.8), (0.06, 4.0), (0.4, 2.9)),
}


class Elevation:
    """The points near a wall, seen from the front. Arrays are (rows up from the floor, columns along the wall)."""

    def __init__(self, cloud: Cloud, wall: Wall, noise: float) -> None:
        along, front = wall.local(points := cloud.beside(wall, 0.5))
        up = points[:, 2] - wall.floor
        self._shape = int((wall.height + 2 * MARGIN) / CELL) + 1, int((wall.length + 2 * MARGIN) / CELL) + 1
        near = (np.abs(front) < 0.5) & (np.abs(along - wall.length / 2) < wall.length / 2 + MARGIN)
        near &= (up > -MARGIN) & (up < wall.height + MARGIN)
        along, front, up, slab = along[near], front[near], up[near], 2 * noise + 0.015
        face = np.abs(front) < slab
        self.along, self.up = along[face], up[face]
        self.face = self._filled(along[face], up[face])
        behind = front < -slab
        self.recess_along, self.recess_up = along[behind], up[behind]
        self.recess = self._filled(along[behind], up[behind])
        self.cover = self._filled(*(axis[front > slab] for axis in (along, up)))

    def _filled(self, along: np.ndarray, up: np.ndarray) -> np.ndarray:
        filled = np.zeros(self._shape, np.float32)
        filled[cell(up), cell(along)] = 1
        return filled


def cell(metres: np.ndarray) -> np.ndarray:
    return ((metres + MARGIN) / CELL).astype(int)


def _summed(image: np.ndarray) -> np.ndarray:
    return cv2.integral(np.ascontiguousarray(image, np.float32), sdepth=cv2.CV_64F)


def _mean(sums: np.ndarray, low: np.ndarray, high: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Of a `_summed` image, over each rectangle of cells, its limits included."""
    total = sums[high + 1, right + 1] - sums[low, right + 1] - sums[high + 1, left] + sums[low, left]
    return total / np.maximum((high + 1 - low) * (right + 1 - left), 1)


def _strokes(face: np.ndarray) -> np.ndarray:
    """How far each cell lies on an upright stroke of points."""
    return np.minimum(ndimage.uniform_filter(face, (5, 3)) * 15 / 3, 1)


def _places(face: np.ndarray, values: np.ndarray, noise: float, count: int) -> np.ndarray:
    """In metres: the columns where an upright stroke stands, or where the points stop."""
    strokes = ndimage.uniform_filter1d(ndimage.uniform_filter1d(face, 2, axis=1), 15, axis=0)
    beside = np.minimum(np.roll(strokes, INSET, axis=1), np.roll(strokes, -INSET, axis=1))
    strength = (np.maximum(strokes - beside - 0.1, 0) ** 2).sum(axis=0)
    peaks = signal.find_peaks(strength, height=0.1, distance=2)[0]
    peaks = np.sort(peaks[np.argsort(-strength[peaks])[:count]])
    return np.array([settled_level(values, peak * CELL - MARGIN, max(noise, 0.015)) for peak in peaks])


def find_apertures(cloud: Cloud, wall: Wall, noise: float) -> list[Aperture]:
    if wall.length < 0.5 or wall.height < 0.5 or wall.length * wall.height > 2000:
        return []
    view = Elevation(cloud, wall, noise)
    jambs = _places(view.face, view.along, noise, 10 + int(4 * wall.length))
    levels = _places(view.face.T, view.up, noise, 16)
    jambs, levels = (
        jambs[(jambs > 0.05) & (jambs < wall.length - 0.05)],
        levels[(levels > 0.05) & (levels < wall.height - 0.06)],
    )
    found = []
    for kind, (widths, sills, heights) in SIZES.items():
        spans = [pair for pair in combinations(jambs, 2) if widths[0] <= pair[1] - pair[0] <= widths[1]]
        rises = [
            (sill, head)
            for sill, head in combinations([0.0, *levels], 2)
            if sills[0] <= sill <= sills[1] and heights[0] <= head - sill <= heights[1]
        ]
        if spans and rises:
            boxes = np.array([(*span, *rise) for span in spans for rise in rises])
            scores = _scores(view, kind, boxes) + 0.3 * (kind == "door") * _walked_through(cloud, wall, boxes)
            for index in np.argsort(-scores)[:MAX_CANDIDATES]:
                start, end, sill, head = boxes[index].tolist()
                found.append(Aperture(kind, start, end, wall.floor + sill, wall.floor + head, float(scores[index])))
    found += _recessed_windows(view, wall)
    return sorted((aperture for aperture in found if aperture.score > 0.1), key=lambda aperture: -aperture.score)


def _recessed_windows(view: Elevation, wall: Wall) -> list[Aperture]:
    """A frame that is set back in the wall shows even where curtains hide the edges of its opening."""
    crowded = view.recess * (ndimage.uniform_filter(view.recess, 5) > CROWDED / 25)
    patches, _ = ndimage.label(ndimage.maximum_filter(crowded, FRAME_GAP))
    owners = (patches * crowded)[cell(view.recess_up), cell(view.recess_along)]
    (widths, sills, heights), found = SIZES["window"], []
    for label in np.flatnonzero(np.bincount(owners.astype(int))[1:] > 30) + 1:
        (start, end), (sill, head) = (
            np.percentile(axis[owners == label], [1.5, 98.5]) for axis in (view.recess_along, view.recess_up)
        )
        sized = widths[0] <= end - start <= widths[1] and heights[0] <= head - sill <= heights[1]
        if sized and sill > sills[0] and head < wall.height - 0.06 and start > 0.05 and end < wall.length - 0.05:
            left, right, low, high = cell(np.array([start, end, sill, head]))
            frame = ndimage.maximum_filter(crowded, 5)[low : high + 1, left : right + 1]
            sides = np.sort([side.mean() for side in (frame[0], frame[-1], frame[:, 0], frame[:, -1])])
            score = 0.3 + 0.6 * sides[1:].mean()
            found.append(Aperture("window", start, end, wall.floor + sill, wall.floor + head, score))
    return found


def _scores(view: Elevation, kind: OpeningKind, boxes: np.ndarray) -> np.ndarray:
    left, right, low, high = cell(boxes).T
    upright, level = _summed(_strokes(view.face)), _summed(_strokes(view.face.T).T)

    def side(column: np.ndarray, inwards: int) -> np.ndarray:
        on, within = (_mean(upright, low + 1, high - 1, c, c) for c in (column, column + inwards * (INSET + 1)))
        return on - 0.7 * within

    def bar(row: np.ndarray, inwards: int) -> np.ndarray:
        on, within = (_mean(level, r, r, left + 1, right - 1) for r in (row, row + inwards * (INSET + 1)))
        return on - 0.7 * within

    inner = low + INSET + 1, high - INSET - 1, left + INSET + 1, right - INSET - 1
    sides = np.array([side(left, 1), side(right, -1), bar(high, -1), *([bar(low, 1)] if kind == "window" else [])])
    drawn = 0.55 * sides.mean(axis=0) + 0.45 * sides.min(axis=0)
    # A frame that runs on past a side shows that side to be only a mullion or a transom.
    runs_on = [
        _mean(level, high, high, left - 5, left - 3)
        - _mean(level, high - INSET - 1, high - INSET - 1, left - 5, left - 3),
        _mean(level, high, high, right + 3, right + 5)
        - _mean(level, high - INSET - 1, high - INSET - 1, right + 3, right + 5),
        np.minimum(*(_mean(upright, high + 3, high + 5, c, c) for c in (left, right)))
        - _mean(upright, high + 3, high + 5, left + 5, right - 5),
    ]
    drawn -= 0.3 * np.clip(np.max(runs_on, axis=0) - 0.3, 0, 1)
    clutter = _mean(_summed(ndimage.maximum_filter(view.face, 3)), *inner)
    if kind == "door":
        return drawn + 0.1 - 0.3 * clutter - 0.12 * np.maximum(boxes[:, 1] - boxes[:, 0] - 1.05, 0)
    # A picture has the same outline as a window, but no reveal behind it; furniture has its outline in front.
    reveal = np.minimum(8 * _mean(_summed(view.recess), low, high, left, right), 1)
    furniture = np.minimum(6 * _mean(_summed(view.cover), low, high, left, right), 1) * (boxes[:, 2] < 0.6)
    size = 0.05 * np.log((boxes[:, 1] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 2]))
    return drawn + size - 0.08 - 0.3 * clutter + 0.2 * reveal - 0.2 * furniture - 0.15 * (boxes[:, 3] < 1.7)


def _walked_through(cloud: Cloud, wall: Wall, boxes: np.ndarray) -> np.ndarray:
    along, front = wall.local(cloud.walk)
    passes = along[np.abs(front) < 0.08]
    return ((boxes[:, :1] < passes) & (passes < boxes[:, 1:2])).any(axis=1)

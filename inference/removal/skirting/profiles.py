"""Finding the profile of the walls' foot where it can be seen, and carrying it across a gap."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage

from roomwright.inference.removal.logarithms import brightness, largest_channel
from roomwright.inference.removal.photo import Photo
from roomwright.inference.removal.skirting.strip import BOARD, COLUMNS, EXTENT, STRETCH, Strip, along, edges_of, places

MAX_SHIFT = 0.09  # by which the layout may miss the foot
ALIKE = 0.45  # the correlation of two profiles' edges, above which they show the same board
SAME_SURROUNDINGS = 0.45
FAR_COST, UNLIKE_COST, SHADE_COST, WORST_SOURCE = 0.5, 4.0, 5.0, 2.0


class Carried(NamedTuple):
    """Over a gap's columns: the colours wanted, how much they may vary along the wall, and the trust in them."""

    colours: np.ndarray
    spread: np.ndarray
    trust: np.ndarray


class Profiles:
    def __init__(self, photo: Photo, strip: Strip) -> None:
        board = (strip.heights > BOARD[0] - MAX_SHIFT / 2) & (strip.heights < BOARD[1])
        self._blocked = ndimage.maximum_filter1d(strip.hidden[board].any(axis=0), STRETCH, mode="wrap")
        self._profiles, count = along(np.dstack([strip.colours, strip.spread])), len(strip.heights) // 8
        floor, wall = (
            self._profiles[rows, :, :3].mean(axis=0) for rows in (np.s_[count : 2 * count], np.s_[-2 * count : -count])
        )
        self._surroundings = np.array([floor, wall])
        # The foot of a wall is level, and is neither furniture nor a door.
        edges = edges_of(strip.colours, 2)[board]
        across = np.abs(along(edges)).sum(axis=(0, 2))
        changing = along(np.abs(edges - np.roll(edges, 1, axis=1)).sum(axis=(0, 2))[None], STRETCH + 1)[0]
        foot = places(photo.planes, COLUMNS, np.linspace(0, BOARD[1], 3))
        things = photo.coarse_at(photo.things, *foot).mean(axis=0)
        costs = 1.5 * changing / (across + 0.1) + 2 * things[:, 0] + 0.8 * things[:, 1]
        if photo.forecast and photo.forecast.relighting:  # nor should it lie in the shadow of what goes
            costs += SHADE_COST * np.abs(photo.coarse_at(photo.forecast.relighting.gain, *foot)).max(axis=0)
        self._costs = np.where(self._blocked, np.inf, costs)

    def gaps(self) -> list[np.ndarray]:
        """The runs of columns in which the foot is hidden. They count on across the seam."""
        if self._blocked.all():
            return []
        first = int(self._blocked.argmin())
        runs = ndimage.find_objects(ndimage.label(np.roll(self._blocked, -first))[0])
        return [np.arange(run.start, run.stop) + first for (run,) in runs]

    def carried(self, gap: np.ndarray) -> Carried:
        """One board is morphed from end to end. Of two, one gives way to the other where that suits best."""
        sources = np.array([self._source(gap[0], -1), self._source(gap[-1], 1)])
        left, right = (self._profiles[:, source % COLUMNS] for source in sources)
        shift, correlation = _alignment(left[:, :3], right[:, :3])
        share = (gap - sources[0]) / (sources[1] - sources[0])
        unlike = np.array([self._unlikeness(gap, source) for source in sources])
        unfit = (self._costs[sources % COLUMNS] + FAR_COST / 3 * np.log1p(np.abs(sources - gap[[0, -1]]) / 4))[:, None]
        if correlation < ALIKE:
            doubts = np.pad(np.cumsum(np.subtract(*(UNLIKE_COST * unlike + unfit))), (1, 0))
            doubts[1:-1] += 0.1 * len(gap)
            shift, share = 0.0, (np.arange(len(gap)) >= doubts.argmin()).astype(float)
        mixed = (
            _raised(left, share * shift) * (1 - share[:, None]) + _raised(right, (share - 1) * shift) * share[:, None]
        )
        trusts = np.clip(2 * (WORST_SOURCE - unfit), 0, 1) * np.clip(3 - 3 * unlike / SAME_SURROUNDINGS, 0, 1)
        mixed = mixed.astype(np.float32)
        return Carried(mixed[..., :3].copy(), mixed[..., 3], (trusts * [share < 1, share > 0]).max(axis=0))

    def _unlikeness(self, columns: np.ndarray, column: int) -> np.ndarray:
        """Of the floor and the wall beside the foot. Light changes their brightness more than their tint."""
        apart = self._surroundings[:, columns % COLUMNS] - self._surroundings[:, [column % COLUMNS]]
        light = brightness(apart)
        return (0.5 * np.abs(light) + 1.5 * largest_channel(apart - light[..., None])).mean(axis=0)

    def _source(self, edge: int, way: int) -> int:
        steps = np.arange(1, COLUMNS // 2)
        columns = edge + way * steps
        unlike = UNLIKE_COST * self._unlikeness(columns, edge - 2 * way)
        return int(columns[(self._costs[columns % COLUMNS] + unlike + FAR_COST * np.log1p(steps / 2)).argmin()])


def _raised(profile: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """A column for each shift."""
    rows = (np.arange(len(profile))[:, None] - shifts).astype(np.float32)
    return cv2.remap(profile[:, None].copy(), 0 * rows, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _alignment(one: np.ndarray, other: np.ndarray) -> tuple[float, float]:
    """By how many rows the other profile lies higher, since the layout is not exact, and how alike they are then."""
    edges = [edges_of(profile) * np.hanning(len(one)).astype(np.float32)[:, None] for profile in (one, other)]
    reach = round(len(one) * MAX_SHIFT / (EXTENT[1] - EXTENT[0]))
    scores = cv2.matchTemplate(np.pad(edges[1], ((reach, reach), (0, 0))), edges[0], cv2.TM_CCORR)[:, 0]
    scores = cv2.resize(scores[None], None, fx=5, fy=1, interpolation=cv2.INTER_CUBIC)[0]
    shifts = (np.arange(len(scores)) - 2) / 5 - reach
    best = (scores * (1 - 0.3 * (shifts / reach) ** 2)).argmax()
    return float(shifts[best]), float(scores[best] / (np.linalg.norm(edges[0]) * np.linalg.norm(edges[1]) + 1e-9))

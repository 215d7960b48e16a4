"""Finding the points near a line without looking at them all, so that work grows with a building's area."""

import numpy as np

from roomwright.inference.layout.evidence import Line

CELL = 0.4


class PlanIndex:
    def __init__(self, spots: np.ndarray) -> None:
        cells = np.floor((spots - (low := spots.min(axis=0))) / CELL).astype(np.int32)
        keys = cells[:, 0] * 2**15 + cells[:, 1]
        self._order = np.argsort(keys)
        self._starts = np.flatnonzero(np.diff(keys[self._order], prepend=-1))
        self._counts = np.diff(self._starts, append=len(keys))
        self._centres = low + (cells[self._order[self._starts]] + 0.5) * CELL

    def near(self, line: Line, reach: float, start: float = -np.inf, end: float = np.inf) -> np.ndarray:
        """The indices of all spots within `reach` of that stretch of the line, and of some beyond."""
        along, reach = line.along(self._centres), reach + CELL * 0.71
        wanted = (np.abs(line.across(self._centres)) < reach) & (along > start - reach) & (along < end + reach)
        starts, counts = self._starts[wanted], self._counts[wanted]
        return self._order[np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())]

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
        self._xs = self._centres[:, 0].copy()

    def near(self, line: Line, reach: float, start: float = -np.inf, end: float = np.inf) -> np.ndarray:
        """The indices of all spots within `reach` of that stretch of the line, and of some beyond."""
        reach, own = reach + CELL * 0.71, slice(None)
        if np.isfinite(end - start):  # the cells are in order of x
            xs = line.at(np.array([start, end]))[:, 0]
            own = slice(*np.searchsorted(self._xs, (xs.min() - 1.5 * reach, xs.max() + 1.5 * reach)))
        along, across = line.along(self._centres[own]), line.across(self._centres[own])
        wanted = (np.abs(across) < reach) & (along > start - reach) & (along < end + reach)
        starts, counts = self._starts[own][wanted], self._counts[own][wanted]
        return self._order[np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())]

"""What a scan or a photograph says about walls and openings. Fixes see both through this one interface."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from roomwright.scene.layout import Layout, OpeningKind, Wall
from roomwright.scene.sight import cross

ACCEPTED = 0.5
"""The score from which an aperture is believed without a click."""


@dataclass(frozen=True, eq=False)
class Line:
    """A line in plan that a wall might lie on, from `reach[0]` to `reach[1]` metres along it."""

    origin: np.ndarray
    direction: np.ndarray
    reach: tuple[float, float] = (-np.inf, np.inf)

    @staticmethod
    def through(a: np.ndarray, b: np.ndarray) -> Line:
        return Line(a, (b - a) / max(np.linalg.norm(b - a), 1e-12))

    @cached_property
    def normal(self) -> np.ndarray:
        return np.array([-self.direction[1], self.direction[0]])

    def at(self, along: np.ndarray | float) -> np.ndarray:
        return self.origin + np.multiply.outer(along, self.direction)

    def along(self, spots: np.ndarray) -> np.ndarray:
        return spots @ self.direction - self.origin @ self.direction

    def across(self, spots: np.ndarray) -> np.ndarray:
        return spots @ self.normal - self.origin @ self.normal

    def meet(self, other: Line) -> np.ndarray | None:
        """None if the two are too nearly parallel to have a definite corner."""
        sine = cross(self.direction, other.direction)
        return self.at(cross(other.origin - self.origin, other.direction) / sine) if abs(sine) > 0.1 else None


@dataclass(frozen=True)
class Aperture:
    """A possible door or window, in metres along its wall and in z. Scores run from 0 to about 1."""

    kind: OpeningKind
    start: float
    end: float
    sill: float
    head: float
    score: float

    @property
    def area(self) -> float:
        return (self.end - self.start) * (self.head - self.sill)

    def shared_area(self, other: Aperture) -> float:
        wide = min(self.end, other.end) - max(self.start, other.start)
        return max(wide, 0) * max(min(self.head, other.head) - max(self.sill, other.sill), 0)


def overlaps(some: Sequence[Aperture], others: Sequence[Aperture]) -> np.ndarray:
    """(some, others): the intersection over union of each pair."""
    one, other = (np.reshape([(a.start, a.sill, a.end, a.head) for a in own], (-1, 2, 2)) for own in (some, others))
    sides = np.minimum(one[:, None, 1], other[:, 1]) - np.maximum(one[:, None, 0], other[:, 0])
    shared = sides.clip(0).prod(axis=2)
    return shared / np.maximum(np.add.outer([a.area for a in some], [a.area for a in others]) - shared, 1e-9)


def backing(some: Sequence[Aperture], others: Sequence[Aperture], strictness: int, sure: float = np.inf) -> np.ndarray:
    """For each of `some`: the best score among the others, up to `sure`, less the more that one differs from it."""
    scores = np.minimum([other.score for other in others], sure)
    return (overlaps(some, others) ** strictness * scores).max(axis=1, initial=0)


class WallEvidence(Protocol):
    @property
    def lines(self) -> list[Line]:
        """Where walls might lie."""

    def misfit(self, line: Line, along: np.ndarray) -> np.ndarray:
        """What a metre of wall costs at evenly spaced places on a line: 0 if plainly there, about 1 if not."""

    def fit(self, a: np.ndarray, b: np.ndarray) -> Line:
        """The precise line of a wall that runs roughly from a to b."""

    def doubt(self, spot: np.ndarray) -> float:
        """By how many metres a fitted wall may well be off at a spot."""


class Evidence(WallEvidence, Protocol):
    """`searches` says whether geometry is to propose walls. By default no network does."""

    searches: bool = True

    def apertures(self, wall: Wall, proposed: list[np.ndarray] | None = None) -> list[Aperture]:
        """Possible openings in a wall that faces its room, the best first. They may overlap."""

    def proposed_runs(self, layout: Layout, walls: list[Wall]) -> list[np.ndarray]:
        """A network's corners (n, 2) in place of those of a run of walls."""
        return []

    def proposed_openings(self, layout: Layout, wall: Wall, rough: Aperture) -> list[np.ndarray]:
        """A network's tokens for an opening that `layout` lacks, for `apertures` to fit and rank."""
        return []

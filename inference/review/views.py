"""The infilling paper's rule: the layout is projected into segmented pictures, and matched to the segments by IoU."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from roomwright.inference.corrections import Add, Delete, Infill
from roomwright.inference.review.leads import Lead, before_wall, wall_leads
from roomwright.scene import Layout
from roomwright.scene.layout import OpeningKind
from roomwright.scene.rooms import facing_walls
from roomwright.scene.sight import Surface, crossings

OPENING_KINDS: tuple[OpeningKind, ...] = ("door", "window")
CORNER = 0.25
LEAST_PIXELS = 40
GOOD_WALL, GOOD_OPENING, NO_MATCH = 0.93, 0.65, 0.08
BEARINGS = 720
FLOOR, CEILING, NOTHING = -1, -2, -3


@dataclass(frozen=True, eq=False)
class View:
    """A segmented picture. Each pixel has a ray, and odds: of each `Surface`, a door, a window and a corner."""

    origin: np.ndarray
    rays: np.ndarray
    surfaces: np.ndarray
    openings: np.ndarray
    corners: np.ndarray

    @cached_property
    def bare(self) -> np.ndarray:
        """Where the room's own planes show."""
        return (self.surfaces[..., Surface.FURNITURE :].sum(axis=2) < 0.5) & (self.openings.max(axis=2) < 0.5)

    @cached_property
    def wall_segments(self) -> np.ndarray:
        """Labels from 1. Walls are split at the corners, and run on behind whatever hides them."""
        planes = self.surfaces[..., : Surface.DOOR].argmax(axis=2)
        labels, _ = ndimage.label(
            ((planes == Surface.WALL) | ~self.bare & self._at_wall_height) & (self.corners < CORNER)
        )
        return labels * (self.bare & (planes == Surface.WALL))

    @property
    def _at_wall_height(self) -> np.ndarray:
        return self.rays[..., 2] > -0.15 * np.linalg.norm(self.rays, axis=2)

    @cached_property
    def opening_segments(self) -> list[np.ndarray]:
        return [ndimage.label(self.openings[..., index] > 0.5)[0] for index in range(len(OPENING_KINDS))]


class Projection:
    """For each pixel of a view: the index of the wall there, or FLOOR or CEILING; the spot on it; the opening's id."""

    def __init__(self, view: View, layout: Layout) -> None:
        self.view, self.walls = view, list(facing_walls(layout).values())
        angles = (np.arange(BEARINGS) + 0.5) * 2 * np.pi / BEARINGS
        bearings = (np.arctan2(view.rays[..., 1], view.rays[..., 0]) * BEARINGS / (2 * np.pi) % BEARINGS).astype(int)
        headings = np.column_stack([np.cos(angles), np.sin(angles)])
        reach = crossings(np.array([wall.ends for wall in self.walls]), view.origin[:2], headings)
        seen, distances = reach.argmin(axis=1)[bearings % BEARINGS], reach.min(axis=1)[bearings % BEARINGS]
        stretch = np.minimum(distances, 1e3) / np.maximum(np.linalg.norm(view.rays[..., :2], axis=2), 1e-6)
        self.spots = view.origin + view.rays * stretch[..., None]
        low, high = np.array([(wall.floor, wall.top) for wall in self.walls])[seen].transpose(2, 0, 1)
        heights = self.spots[..., 2]
        self.planes = np.select([heights < low, heights > high, np.isinf(distances)], [FLOOR, CEILING, NOTHING], seen)
        self.openings = np.full(seen.shape, NOTHING)
        for index in np.unique(seen):
            for opening in layout.openings_in(wall := self.walls[index]):
                (start, end), along = opening.span(wall), wall.local(self.spots)[0]
                within = (start < along) & (along < end) & (opening.sill < heights) & (heights < opening.head)
                self.openings[within & (seen == index)] = opening.id


def _matches(found: np.ndarray, segments: np.ndarray) -> Iterator[tuple[int, int, float]]:
    """For each label from 0 in `found`: itself, its pixels, and its best IoU with a segment, labelled from 1."""
    sizes = np.bincount(segments.ravel())
    for label in np.unique(found[found >= 0]).tolist():
        shared = np.bincount(segments[found == label], minlength=len(sizes))
        if shared.sum() >= LEAST_PIXELS:
            yield label, int(shared.sum()), float((shared / (sizes + shared.sum() - shared))[1:].max(initial=0))


def disagreement(views: list[View], layout: Layout) -> float:
    """The pixels whose class the layout contradicts, in pictures' worth."""
    total = 0.0
    for view in views:
        seen = Projection(view, layout)
        planes = view.surfaces[..., : Surface.DOOR]
        expected = np.select([seen.planes == FLOOR, seen.planes == CEILING], [Surface.FLOOR, Surface.CEILING], 0)
        wrong = planes.sum(axis=2) - np.take_along_axis(planes, expected[..., None], axis=2)[..., 0]
        turns = (seen.planes != np.roll(seen.planes, 1, axis=1)) & (
            np.minimum(seen.planes, np.roll(seen.planes, 1, 1)) >= 0
        )
        turns[:, 0] = False
        total += (wrong * view.bare).mean() + (turns * (1 - 3 * view.corners)).mean()
        for index, kind in enumerate(OPENING_KINDS):
            drawn = np.isin(seen.openings, [opening.id for opening in layout.of_kind(kind)])
            total += np.abs(drawn - view.openings[..., index]).mean()
    return total


def view_leads(views: list[View], layout: Layout) -> Iterator[Lead]:
    """Each entity is judged over all the views that show it."""
    scores: dict[int, list[tuple[float, int]]] = defaultdict(list)
    for view in views:
        seen = Projection(view, layout)
        walls = np.where(view.bare & (view.corners < CORNER), seen.planes, NOTHING)
        for index, pixels, iou in _matches(walls, view.wall_segments):
            scores[seen.walls[index].id].append((iou, pixels))
        for kind, segments in zip(OPENING_KINDS, view.opening_segments, strict=True):
            drawn = np.where(np.isin(seen.openings, [o.id for o in layout.of_kind(kind)]), seen.openings, NOTHING)
            for opening_id, pixels, iou in _matches(drawn, segments):
                scores[opening_id].append((iou, pixels))
            yield from _missing(seen, kind, segments, drawn >= 0)
    match = {i: float(np.average(np.array(own)[:, 0], weights=np.array(own)[:, 1])) for i, own in scores.items()}
    yield from wall_leads(layout, {wall.id for wall in layout.walls if match.get(wall.id, 1) < GOOD_WALL})
    for opening in layout.openings:
        if match.get(opening.id, 1) < GOOD_OPENING:
            yield Lead((Delete if match[opening.id] < NO_MATCH else Infill)((opening.id,)))


def _missing(seen: Projection, kind: OpeningKind, segments: np.ndarray, drawn: np.ndarray) -> Iterator[Lead]:
    for label in np.flatnonzero(np.bincount(segments.ravel())[1:] >= LEAST_PIXELS) + 1:
        own = (segments == label) & (seen.planes >= 0)
        if own.any() and drawn[own].mean() < NO_MATCH:
            index = np.bincount(seen.planes[own]).argmax()
            along = np.median(seen.walls[index].local(seen.spots[own & (seen.planes == index)])[0])
            # Rounded, so that the views of one opening give one lead.
            yield Lead(
                Add(kind),
                before_wall(seen.walls[index], np.clip(round(along * 2) / 2, 0.2, seen.walls[index].length - 0.2)),
            )

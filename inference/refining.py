"""Finding a layout's mistakes without a click."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal, get_args

import cv2
import numpy as np

from roomwright.inference.corrections import Suggestion
from roomwright.inference.devices import falls_back_to_cpu
from roomwright.inference.layouts import evidence_of
from roomwright.inference.panorama.level import level_copy
from roomwright.inference.progress import Progress, part, silent
from roomwright.inference.review.trials import Review
from roomwright.inference.review.views import View
from roomwright.inference.storeys import storeys
from roomwright.scene import Layout, Panorama, RoomwrightError, Scan, sphere
from roomwright.scene.layout import Entity
from roomwright.scene.storeys import spliced

Source = Literal["pictures", "points", "both"]
MAX_ROUNDS = 4


@falls_back_to_cpu
def suggest(
    scene: Panorama | Scan,
    layout: Layout,
    *,
    by_hand: Iterable[Entity] = (),
    source: Source = "both",
    device: str | None = None,
    progress: Progress = silent,
) -> list[Suggestion]:
    """Corrections that the evidence is the better for, the best first.

    None changes an entity that is `by_hand`, or adds an opening where one of those was.
    """
    found = [
        replace(suggestion, before=layout, after=spliced(layout, own, suggestion.after))
        for review, own, report in _reviews(scene, layout, frozenset(by_hand), source, device, progress)
        for suggestion in review.suggestions(own, report)
    ]
    return sorted(found, key=lambda suggestion: -suggestion.gain)


@falls_back_to_cpu
def refine(
    scene: Panorama | Scan,
    layout: Layout,
    *,
    by_hand: Iterable[Entity] = (),
    source: Source = "both",
    device: str | None = None,
    progress: Progress = silent,
) -> Layout:
    """The layout with every suggestion accepted, and those that follow from them."""
    result = layout
    for review, own, report in _reviews(scene, layout, frozenset(by_hand), source, device, progress):
        better = own
        for turn in range(MAX_ROUNDS):
            if not (found := review.suggestions(better, part(report, turn / MAX_ROUNDS, (turn + 1) / MAX_ROUNDS))):
                break
            for suggestion in found:
                better = suggestion.applied_to(better) or better
        result = spliced(result, own, better)
    return result


def _reviews(
    scene: Panorama | Scan,
    layout: Layout,
    by_hand: frozenset[Entity],
    source: Source,
    device: str | None,
    progress: Progress,
) -> Iterator[tuple[Review, Layout, Progress]]:
    if source not in get_args(Source):
        raise RoomwrightError(f"The source is one of {', '.join(get_args(Source))}.")
    if not layout.walls:
        raise RoomwrightError("The layout has no walls to start from.")
    views = [] if source == "points" else _views(scene, device, part(progress, 0, 0.4))
    if not views and (source == "pictures" or isinstance(scene, Panorama)):
        raise RoomwrightError(f"There are no {source} to compare the layout with.")
    low, parts = -np.inf, list(storeys(scene, layout))
    for index, (high, own_scene, own) in enumerate(parts):
        report = part(progress, 0.4 + 0.6 * index / len(parts), 0.4 + 0.6 * (index + 1) / len(parts))
        if own.walls:
            evidence = evidence_of(own_scene, own, None, "both", device, part(report, 0, 0.3))
            own_views = [view for view in views if low <= view.origin[2] < high]
            yield Review(evidence, own_views, source != "pictures", by_hand), own, part(report, 0.3, 1)
        low = high


def _views(scene: Panorama | Scan, device: str | None, progress: Progress) -> list[View]:
    if isinstance(scene, Scan):
        from roomwright.inference.frames.reading import frame_views

        return frame_views(scene, device, progress)
    from roomwright.inference.panorama.reading import read_panorama

    reading = read_panorama(level_copy(scene), device, progress)
    width = len(reading.corners)
    surfaces = cv2.resize(reading.surfaces.reshape(*reading.surfaces.shape[:2], -1), (width, width // 2))
    corners = np.broadcast_to(reading.corners, surfaces.shape[:2])
    return [View(np.zeros(3), sphere.all_directions(width), surfaces, reading.openings, corners)]

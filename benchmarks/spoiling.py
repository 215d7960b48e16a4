"""Mistakes put into a true layout, and how well a click undoes them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from roomwright.inference import Add, Correction, Infill
from roomwright.scene import Layout, Pose
from roomwright.scene.layout import Entity, point
from roomwright.scene.metrics import F1_THRESHOLDS, entity_distances
from roomwright.scene.rooms import rooms

Case = tuple[str, Layout, Correction, Pose | None, list[Entity]]


def spoiled(truth: Layout, rng: np.random.Generator) -> Iterator[Case]:
    """A name, a wrong layout, the click on it, its pose, and the true entities that it should bring back."""
    for room in rooms(truth)[:3]:
        index = int(rng.integers(len(room.walls)))
        before, wall = room.walls[index - 1], room.walls[index]
        corner = point(wall.ends[0] + 0.4 * (wall.normal + before.normal), wall.floor)
        wrong = truth.updated([replace(before, b=corner), replace(wall, a=corner)])
        yield "corner", wrong, Infill((before.id, wall.id)), None, [before, wall]
        after = room.walls[(index + 1) % len(room.walls)]
        far = point(wall.ends[1] - 0.3 * (wall.normal + after.normal), wall.floor)
        wrong = wrong.updated([replace(wall, a=corner, b=far), replace(after, a=far)])
        yield "three walls", wrong, Infill((before.id, wall.id, after.id)), None, [before, wall, after]
    for opening in truth.openings[:: len(truth.openings) // 4 + 1]:
        wall = truth.wall(opening.wall0)
        centre = np.array(opening.position[:2])
        shifted = point(centre + 0.2 * wall.direction, opening.position[2])
        wrong = truth.updated(
            [replace(opening, position=shifted, width=0.7 * opening.width, height=0.8 * opening.height)]
        )
        yield opening.kind, wrong, Infill((opening.id,)), None, [opening]
        pose = Pose.facing(np.append(centre + 0.5 * wall.normal, 0), centre)
        yield "add", truth.updated(without=[opening.id]), Add(opening.kind), pose, [opening]


def recovered(found: Layout, truth: Layout, targets: list[Entity]) -> float:
    """The share of the targets that are there again, in per cent, over AvgF1's thresholds."""
    kind = targets[0].kind
    gaps = entity_distances(found, truth, kind).min(axis=0, initial=np.inf)
    return float(100 * np.mean([gaps[truth.of_kind(kind).index(target)] <= F1_THRESHOLDS for target in targets]))

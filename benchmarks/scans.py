"""Accuracy and speed of layouts and fixes on simulated walks through unseen homes."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from roomwright.inference import Add, Correction, Infill, estimate_layout, fix
from roomwright.scene import Layout, Pose, load
from roomwright.scene.layout import KINDS, Entity, point
from roomwright.scene.metrics import F1_THRESHOLDS, average_f1, entity_distances
from roomwright.scene.rooms import rooms
from roomwright.training.generate import generate_scan
from seeds import chosen_seeds

Case = tuple[str, Layout, Correction, Pose | None, list[Entity]]


def spoiled(truth: Layout, rng: np.random.Generator) -> Iterator[Case]:
    """A name, a wrong layout, the click on it, its pose, and the true entities that it should bring back."""
    for room in rooms(truth)[:3]:
        index = int(rng.integers(len(room.walls)))
        before, wall = room.walls[index - 1], room.walls[index]
        corner = point(wall.ends[0] + 0.4 * (wall.normal + before.normal), wall.floor)
        wrong = truth.updated([replace(before, b=corner), replace(wall, a=corner)])
        yield "corner", wrong, Infill((before.id, wall.id)), None, [before, wall]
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


def main() -> None:
    seeds, cache = chosen_seeds(__doc__, 30)
    scores, seconds = defaultdict(list), defaultdict(list)
    for seed in seeds:
        folder = generate_scan(cache, seed, "aria")
        scan, truth = load(folder), load(folder / "ase_scene_language.txt")
        start = time.perf_counter()
        found = estimate_layout(scan)
        seconds["layout"].append(time.perf_counter() - start)
        for kind in KINDS:
            scores[f"layout, {kind} AvgF1"].append(average_f1(found, truth, kind))
        for name, wrong, correction, pose, targets in spoiled(truth, np.random.default_rng(seed)):
            start = time.perf_counter()
            fixed = fix(scan, wrong, correction, pose=pose)
            seconds["fix"].append(time.perf_counter() - start)
            scores[f"one click, {name} recovered"].append(recovered(fixed, truth, targets))
    for name, values in scores.items():
        print(f"{name}: {np.nanmean(values):.1f}")
    for name, values in seconds.items():
        print(f"{name}: {np.median(values):.2f} s at the median, {max(values):.2f} s at worst")


if __name__ == "__main__":
    main()

"""The clicks that a scripted annotator needs to bring every entity of an estimated layout within 10 cm of the truth."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import linear_sum_assignment

from roomwright.inference import Add, Correction, Delete, Infill, estimate_layout, fix_options
from roomwright.scene import Layout, Pose, RoomwrightError, Scan, Wall, load
from roomwright.scene.layout import KINDS
from roomwright.scene.metrics import entity_distances
from seeds import walks

NEAR, SAME, MAX_CLICKS = 0.1, 1.5, 30
Action = tuple[Correction, Pose | None]


def mistakes(found: Layout, truth: Layout) -> Iterator[tuple[float, list[Action]]]:
    """How far off each wrong, missing or surplus entity is, and the clicks that might mend it."""
    for kind in KINDS:
        gaps, ours, true = entity_distances(found, truth, kind), found.of_kind(kind), truth.of_kind(kind)
        pairs = {i: j for i, j in zip(*linear_sum_assignment(np.minimum(gaps, SAME)), strict=True) if gaps[i, j] < SAME}
        for i, entity in enumerate(ours):
            if (gap := gaps[i, pairs[i]] if i in pairs else SAME) > NEAR:
                yield gap, [(Infill((entity.id,)), None), *[(Delete((entity.id,)), None)] * (i not in pairs)]
        for entity in (entity for j, entity in enumerate(true) if j not in pairs.values()):
            middle, wall = truth.corners(entity).mean(axis=0), truth.wall(getattr(entity, "wall0", entity.id))
            yield SAME, [(Add(kind), Pose.facing(middle + np.append(0.5 * wall.normal, 0), middle))]
            if isinstance(entity, Wall) and ours:
                nearest = min(ours, key=lambda other: np.linalg.norm(found.corners(other).mean(axis=0) - middle))
                yield 0.0, [(Infill((nearest.id,)), None)]


def error(found: Layout, truth: Layout) -> float:
    return sum(gap + NEAR for gap, _ in mistakes(found, truth))


def annotate(scan: Scan, truth: Layout) -> tuple[int, int, int]:
    """Clicks, and the wrong entities before and after. Each alternative is a click, and so is a useless try."""
    layout, clicks, tried = estimate_layout(scan), 0, set()
    before = sum(gap > 0 for gap, _ in mistakes(layout, truth))
    while clicks < MAX_CLICKS:
        worst_first = sorted(mistakes(layout, truth), key=lambda mistake: -mistake[0])
        if not (action := next((a for _, actions in worst_first for a in actions if a not in tried), None)):
            break
        tried.add(action)
        try:
            options = fix_options(scan, layout, action[0], pose=action[1]).layouts
        except RoomwrightError:  # the wall to add it to is missing too
            options = ()
        best = int(np.argmin([error(option, truth) for option in (layout, *options)]))
        layout, clicks = (layout, *options)[best], clicks + max(best, 1)
    return clicks, before, sum(gap > 0 for gap, _ in mistakes(layout, truth))


def main() -> None:
    rows = [annotate(load(folder), load(folder / "ase_scene_language.txt")) for _, folder in walks(__doc__, 20)]
    clicks, before, after = np.array(rows).T
    print(f"flats brought wholly within 10 cm: {(after == 0).sum()} of {len(rows)}")
    print(f"clicks a flat, at the median, until done or out of things to try: {np.median(clicks):.1f}")
    print(f"wrong entities a flat, at the median: {np.median(before):.1f} before, {np.median(after):.1f} after")


if __name__ == "__main__":
    main()

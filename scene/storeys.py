"""The storeys of a scan and of a layout."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from roomwright.scene.layout import Entity, Layout, Opening
from roomwright.scene.scan import Scan, Trajectory

LEAST_STOREY = 2.0
THICKEST_SLAB = 0.9
SAME_FLOOR = 1.2
EYE_ABOVE_SLAB = 1.85


def level_surfaces(points: np.ndarray, cell: float, step: float) -> tuple[np.ndarray, np.ndarray]:
    """Heights at which points spread out in plan, and the share of the cloud's footprint that each covers."""
    from scipy import signal

    x, y, z = np.floor((points - points.min(axis=0)) / (cell, cell, step)).astype(np.int64).T
    plan = x * 2**20 + y
    filled = np.unique(np.append(plan * 2**20 + z, plan * 2**20 + z + 1))
    cover = np.pad(np.bincount(filled % 2**20), 1) / len(np.unique(plan))
    peaks, found = signal.find_peaks(cover, prominence=0.2 * cover.max(), distance=3)
    return points[:, 2].min() + (peaks - 1) * step, found["prominences"]


def _slabs(scan: Scan) -> list[float]:
    """Heights between one storey's ceiling and the next one's floor."""
    if scan.trajectory:
        from scipy import signal

        heights = scan.trajectory.positions[:, 2]
        counts, edges = np.histogram(heights, np.arange(heights.min() - 0.4, heights.max() + 0.6, 0.2))
        eyes = edges[signal.find_peaks(counts, height=0.04 * len(heights), distance=LEAST_STOREY / 0.2 + 1)[0]] + 0.1
        return (eyes[1:] - EYE_ABOVE_SLAB).tolist()
    sample = scan.points[:: len(scan.points) // 300_000 + 1]
    low, high = np.percentile(sample, [0.2, 99.8], axis=0)
    if high[2] - low[2] < 2 * LEAST_STOREY:
        return []
    heights, cover = level_surfaces(sample[((sample > low - 1) & (sample < high + 1)).all(axis=1)], 0.3, 0.03)
    slabs = [low[2]]
    for ceiling, floor in pairwise(heights[cover > 0.25 * cover.max(initial=0)]):
        if floor - ceiling < THICKEST_SLAB and min(ceiling - slabs[-1], high[2] - floor) > LEAST_STOREY:
            slabs.append(float(ceiling + floor) / 2)
    return slabs[1:]


def scan_storeys(scan: Scan) -> list[tuple[float, Scan]]:
    """From the lowest up, each with the height at which it ends. A scan of one storey is itself."""
    if not len(scan.points) or not (slabs := _slabs(scan)):
        return [(np.inf, scan)]
    storeys = []
    for low, high in pairwise([-np.inf, *slabs, np.inf]):
        own, walk = (low <= scan.points[:, 2]) & (scan.points[:, 2] < high), scan.trajectory
        if walk:
            on_it = (low + 1 <= walk.positions[:, 2]) & (walk.positions[:, 2] < high)
            walk = Trajectory(walk.times[on_it], walk.positions[on_it], walk.quaternions[on_it])
        storeys.append((high, replace(scan, points=scan.points[own], deviations=scan.deviations[own], trajectory=walk)))
    return storeys


def floors(layout: Layout) -> list[float]:
    """The height of each storey's floor, from the lowest up."""
    levels = np.sort([wall.floor for wall in layout.walls])
    groups = np.split(levels, np.flatnonzero(np.diff(levels) > SAME_FLOOR) + 1)
    return [float(np.median(group)) for group in groups if len(group)]


def storey_at(layout: Layout, height: float) -> Layout:
    """The storey that a height lies in, or the lowest."""
    if len(levels := floors(layout)) < 2:
        return layout
    index = max(int(np.searchsorted(levels, height + 0.3)) - 1, 0)
    bounds = [-np.inf, *(np.add(levels[1:], levels[:-1]) / 2), np.inf]
    return between(layout, *bounds[index : index + 2])


def between(layout: Layout, low: float, high: float) -> Layout:
    """The walls whose floors lie between two heights, with their openings."""
    others = {wall.id for wall in layout.walls if not low <= wall.floor < high}
    return layout.updated(without=others | {o.id for o in layout.openings if o.wall0 in others}) if others else layout


def spliced(whole: Layout, before: Layout, after: Layout) -> Layout:
    """`whole`, with the changes that turned a part of it, `before`, into `after`. New entities take unused ids."""
    if whole is before:
        return after
    ids: dict[int, int] = {}
    taken = {entity.id for layout in (whole, after) for entity in layout}
    for entity in after:
        if entity.id not in before and entity.id in whole:
            ids[entity.id] = next(fresh for fresh in whole.free_ids(entity.kind) if fresh not in taken)
            taken.add(ids[entity.id])

    def renumbered(entity: Entity) -> Entity:
        entity = replace(entity, id=ids.get(entity.id, entity.id))
        if isinstance(entity, Opening):
            other = None if entity.wall1 is None else ids.get(entity.wall1, entity.wall1)
            return replace(entity, wall0=ids.get(entity.wall0, entity.wall0), wall1=other)
        return entity

    changed = [renumbered(entity) for entity in after.changed_from(before)]
    return replace(whole.updated(changed, [e.id for e in before if e.id not in after]), names=after.names)

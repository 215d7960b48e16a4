"""Putting new outlines into a layout, so that whatever has not changed keeps its id and its values."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.optimize import linear_sum_assignment

from roomwright.inference.layout.openings import rehung
from roomwright.scene.layout import Layout, Wall, point
from roomwright.scene.rooms import Chain

STRAIGHT = 0.025


def with_outline(
    layout: Layout, old: list[Chain], new: list[tuple[np.ndarray, bool]], touched: np.ndarray | None = None
) -> Layout:
    """Chains give way to outlines, each of corners (n, 2) and whether it is closed.

    A corner that no longer turns is dropped; if `touched` is given, only where it is one of those corners.
    """
    pairs = []
    for corners, closed in new:
        corners = _without_straight_corners(corners, closed, touched)
        pairs += list(pairwise([*corners, corners[0]] if closed else corners))
    former = [wall for chain in old for wall in chain.walls]
    unlikeness = np.array([[_unlikeness(wall, a, b) for wall in former] for a, b in pairs]).reshape(
        len(pairs), len(former)
    )
    heirs = dict(zip(*linear_sum_assignment(unlikeness), strict=True))
    fresh, walls = layout.free_ids("wall"), []
    for index, (a, b) in enumerate(pairs):
        model = former[heirs.get(index, unlikeness[index].argmin())]
        wall = replace(
            model, id=model.id if index in heirs else next(fresh), a=point(a, model.a[2]), b=point(b, model.b[2])
        )
        unmoved = index in heirs and unlikeness[index, heirs[index]] < 0
        walls.append(layout.wall(wall.id) if unmoved else wall)
    gone = {wall.id for wall in former} - {wall.id for wall in walls}
    return rehung(layout, layout.updated(walls, without=gone))


def _unlikeness(wall: Wall, a: np.ndarray, b: np.ndarray) -> float:
    """Negative for the very same wall, allowing for a file's ends that don't quite meet."""
    gaps = np.linalg.norm(wall.ends - [a, b], axis=1)
    if gaps[0] < 1e-9 and gaps[1] < 0.005:
        return -100.0
    on_its_line = np.abs(wall.local(np.array([a, b]))[1]).max() < 0.01 and wall.direction @ (b - a) > 0
    return float(gaps.sum()) * (0.01 if on_its_line else 1)


def _without_straight_corners(corners: np.ndarray, closed: bool, touched: np.ndarray | None) -> np.ndarray:
    for index in range(len(corners)) if closed else range(1, len(corners) - 1):
        chord = Wall(0, point(corners[index - 1], 0), point(corners[(index + 1) % len(corners)], 0), 0)
        along, off = chord.local(corners[index])
        may_go = touched is None or (touched == corners[index]).all(axis=1).any()
        if may_go and abs(off) < STRAIGHT and 0 <= along <= chord.length and len(corners) > 2 + closed:
            return _without_straight_corners(np.delete(corners, index, axis=0), closed, touched)
    return corners

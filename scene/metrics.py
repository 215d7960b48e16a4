"""How close one layout is to another."""

import numpy as np
import shapely
from scipy.optimize import linear_sum_assignment

from roomwright.scene.layout import Entity, Kind, Layout, Opening
from roomwright.scene.rooms import rooms

F1_THRESHOLDS = np.arange(1, 21) * 0.05


def entity_distances(found: Layout, truth: Layout, kind: Kind) -> np.ndarray:
    """(found, true): the gap at the worst corner. An opening may lie on either face of its partition."""
    ours = np.array([found.corners(entity) for entity in found.of_kind(kind)]).reshape(-1, 1, 4, 3)
    columns = [
        np.linalg.norm(ours - _placements(truth, entity), axis=-1).max(axis=-1).min(axis=-1)
        for entity in truth.of_kind(kind)
    ]
    return np.array(columns).reshape(len(columns), len(ours)).T


def _placements(layout: Layout, entity: Entity) -> np.ndarray:
    corners, through = layout.corners(entity), np.zeros(3)
    if isinstance(entity, Opening) and entity.wall1 is not None:
        far = layout.wall(entity.wall1)
        through[:2] = -far.normal * far.local(corners[0])[1]
    return np.array([way + share * through for way in (corners, corners[[1, 0, 3, 2]]) for share in (0, 0.5, 1)])


def average_f1(found: Layout, truth: Layout, kind: Kind) -> float:
    """AvgF1 in per cent, over thresholds of 5 cm to 1 m. NaN if neither layout has an entity of the kind."""
    gaps = entity_distances(found, truth, kind)
    if not any(gaps.shape):
        return float("nan")
    hits = [(near := gaps <= limit)[linear_sum_assignment(near, maximize=True)].sum() for limit in F1_THRESHOLDS]
    return float(200 * np.mean(hits) / sum(gaps.shape))


def plane_distance(found: Layout, truth: Layout, kind: Kind) -> float:
    """The mean distance in metres between entities paired one to one; NaN if there is no pair."""
    gaps = entity_distances(found, truth, kind)
    return float(gaps[linear_sum_assignment(gaps)].mean()) if gaps.size else float("nan")


def volume_iou(found: Layout, truth: Layout) -> float:
    """Intersection over union of the rooms' volumes."""
    shared = sum(
        shapely.intersection(a.polygon, b.polygon).area * max(min(a.ceiling, b.ceiling) - max(a.floor, b.floor), 0)
        for a in rooms(found)
        for b in rooms(truth)
    )
    total = sum(room.polygon.area * (room.ceiling - room.floor) for room in rooms(found) + rooms(truth))
    return shared / (total - shared) if total else 0.0

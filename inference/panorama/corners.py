"""Settling a room's walls together, so that the corners between them land on the photograph's upright edges."""

import numpy as np

from roomwright.inference.layout.evidence import Line
from roomwright.inference.layout.search import is_sound
from roomwright.inference.panorama.edges import LOG_SCALES, Edges
from roomwright.inference.panorama.evidence import PhotoEvidence
from roomwright.scene.layout import loop_of_walls
from roomwright.scene.sight import cross, nearest_walls

TRIED = slice(100, 201, 2)  # of LOG_SCALES
CORNER_PULL = 4.0
RESTRAINT = 0.05  # the change of distance that costs as much as a faint edge gains


def settled_on_corners(evidence: PhotoEvidence, edges: Edges, corners: np.ndarray) -> np.ndarray:
    """Each wall keeps its direction. Dynamic programming round the loop chooses the distances."""
    ends = np.roll(corners, -1, axis=0)
    lines = [Line.through(a, b) for a, b in zip(corners, ends, strict=True)]
    scales = np.exp(LOG_SCALES[TRIED])
    own = []
    for a, b in zip(corners, ends, strict=True):
        share = np.sqrt(np.arctan2(abs(cross(a, b)), a @ b) / (np.pi / 2))
        own.append(share * np.sum(evidence.edge_scores(a, b), axis=0)[TRIED] - (LOG_SCALES[TRIED] / RESTRAINT) ** 2)
    distances = np.linalg.norm(corners, axis=1)
    in_view = nearest_walls(tuple(loop_of_walls(corners, 0, 1)), corners / distances[:, None])[1] > 0.97 * distances
    spots, pairs = [], []
    for index, corner in enumerate(corners):
        spots.append(_meetings(lines[index - 1], lines[index], corner, scales))
        pairs.append(CORNER_PULL * in_view[index] * edges.upright(corner, evidence.levels, spots[-1]))
    chosen = _best_loop(own, pairs)
    settled = np.array([spot[chosen[index - 1], chosen[index]] for index, spot in enumerate(spots)])
    return settled if is_sound(settled, closed=True) else corners


def _meetings(one: Line, other: Line, corner: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """(scales, scales, 2): where the two lines meet, at each pair of distances."""
    if one.meet(other) is None:
        return (scales[:, None] + scales)[..., None] / 2 * corner
    normals = np.array([one.normal, other.normal])
    return (np.dstack(np.meshgrid(scales, scales, indexing="ij")) * (normals @ corner)) @ np.linalg.inv(normals).T


def _best_loop(own: list[np.ndarray], pairs: list[np.ndarray]) -> list[int]:
    """The states with the highest total. `pairs[i]` scores states i - 1 and i together."""
    totals, steps = np.where(np.eye(len(own[0])), own[0], -np.inf), []
    for scores, pair in zip(own[1:], pairs[1:], strict=True):
        options = totals[:, :, None] + pair
        steps.append(options.argmax(axis=1))
        totals = options.max(axis=1) + scores
    first, last = np.unravel_index((totals + pairs[0].T).argmax(), totals.shape)
    chosen = [int(last)]
    for step in steps[::-1]:
        chosen.append(int(step[first, chosen[-1]]))
    return chosen[::-1]

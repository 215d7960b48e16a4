"""A cloud as the network sees it: from above, in slices of height, round an anchor."""

from enum import IntEnum

import numpy as np
import torch
from torch import Tensor

CELLS, CELL = 192, 0.08
REACH = CELLS * CELL / 2
SLICES, SLICE = 23, 0.15
MAX_POINTS = 32_768
WALK_WEIGHT = -1.0
PLAIN_WALL = 0.55  # a line of cells is thin, so even a sure wall has lower odds than 1


class Map(IntEnum):
    """What the encoder says of each cell: four logits, and the heights of the opening there."""

    WALL = 0
    ROOM = 1
    DOOR = 2
    WINDOW = 3
    SILL = 4
    HEAD = 5


def packed(points: np.ndarray, weights: np.ndarray, walk: np.ndarray) -> np.ndarray:
    """(MAX_POINTS, 4): anchored points within reach and their weights, evenly thinned, after those of the walk."""
    walk = walk[:: len(walk) // 1024 + 1]
    near = np.flatnonzero((np.abs(points[:, 0]) < REACH) & (np.abs(points[:, 1]) < REACH))
    near = near[np.linspace(0, len(near) - 1, min(len(near), MAX_POINTS - len(walk))).astype(int)]
    rows = np.zeros((MAX_POINTS, 4), np.float32)
    rows[: len(walk), :3], rows[: len(walk), 3] = walk, WALK_WEIGHT
    own = rows[len(walk) : len(walk) + len(near)]
    own[:, :3], own[:, 3] = points[near], weights[near]
    return rows


def sliced(rows: Tensor) -> Tensor:
    """(n, SLICES + 1, y, x). A point is shared between the cells round it, which keeps its place within a cell."""
    count, on_walk = len(rows), rows[..., 3] < 0
    x, y = ((rows[..., :2] + REACH) / CELL - 0.5).unbind(-1)
    z = torch.where(on_walk, SLICES, (rows[..., 2] / SLICE).clamp(0, SLICES - 1))
    weights = rows[..., 3].abs() * (x >= 0) * (y >= 0) * (x < CELLS - 1) * (y < CELLS - 1) * (rows[..., 2] > -SLICE)
    index, shares = torch.arange(count, device=rows.device)[:, None, None], weights[..., None]
    for axis, size in ((y, CELLS), (x, CELLS), (z, SLICES + 1)):
        cell = axis.floor().clamp(0, size - 2)[..., None]
        index, beyond = index * size + cell.long(), axis[..., None] - cell
        index, shares = torch.cat([index, index + 1], -1), torch.cat([shares * (1 - beyond), shares * beyond], -1)
    grid = rows.new_zeros(count * CELLS * CELLS * (SLICES + 1)).index_add_(0, index.flatten(), shares.flatten())
    return (2 * grid).log1p().view(count, CELLS, CELLS, -1).permute(0, 3, 1, 2)

"""The way that someone wearing the glasses walks through a home, looking around."""

import numpy as np
import shapely
from scipy import ndimage, sparse
from scipy.spatial.transform import Rotation

from roomwright.scene.rooms import rooms
from roomwright.scene.scan import Trajectory
from roomwright.training.homes import Home

CELL = 0.12
RATE = 10
# The wearer's forward and up, in the frame of a Gen 1 device.
DEVICE_FORWARD, DEVICE_UP = (0.09, -0.62, 0.78), (-1.0, 0.0, -0.05)


def walk_through(home: Home, rng: np.random.Generator) -> Trajectory:
    path = _path(home, rng)
    travelled = np.append(0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1)))
    count = max(int(travelled[-1] / rng.uniform(0.35, 0.7) * RATE), 15 * RATE)
    along = np.linspace(0, travelled[-1], count)
    plan = ndimage.gaussian_filter1d([np.interp(along, travelled, axis) for axis in path.T], 3, mode="nearest").T

    def wander(seconds: float) -> np.ndarray:
        noise = ndimage.gaussian_filter1d(rng.standard_normal(count), seconds * RATE)
        return noise / noise.std()

    step = np.gradient(plan, axis=0)
    heading = ndimage.gaussian_filter1d(np.unwrap(np.arctan2(step[:, 1], step[:, 0])), 5)
    yaw, pitch = heading + rng.uniform(0.9, 2.0) * wander(0.8), rng.uniform(-0.2, 0) + 0.25 * wander(0.6)
    head = Rotation.from_euler("ZYX", np.column_stack([yaw, -pitch, 0.03 * wander(0.5)]))
    mounting, _ = Rotation.align_vectors([(1, 0, 0), (0, 0, 1)], [DEVICE_FORWARD, DEVICE_UP])
    positions = np.column_stack([plan, rng.uniform(1.45, 1.75) + 0.015 * wander(0.2)])
    return Trajectory((np.arange(count) + RATE) * (10**6 // RATE), positions, (head * mounting).as_quat())


def gaze(walk: Trajectory) -> np.ndarray:
    """(n, 3): where the wearer faces."""
    return Rotation.from_quat(walk.quaternions).apply(np.array(DEVICE_FORWARD) / np.linalg.norm(DEVICE_FORWARD))


def _path(home: Home, rng: np.random.Generator) -> np.ndarray:
    """Grid cells (n, 2) that lead through every room, by way of the doors and round the furniture."""
    floors = [room.polygon.buffer(-0.15) for room in rooms(home.layout)]
    passages = []
    for door in home.layout.openings:
        if door.kind == "door" and door.wall1 is not None:
            centre, normal = np.array(door.position[:2]), home.layout.wall(door.wall0).normal
            passages.append(shapely.LineString([centre + 0.2 * normal, centre - 0.5 * normal]).buffer(0.2))
    walkable = shapely.union_all(floors + passages)
    left, bottom, right, top = walkable.bounds
    x, y = np.meshgrid(np.arange(left - CELL, right + 2 * CELL, CELL), np.arange(bottom - CELL, top + 2 * CELL, CELL))
    inside = shapely.contains_xy(walkable, x, y)
    clearance = ndimage.distance_transform_edt(inside & ~shapely.contains_xy(home.obstacles, x, y)).ravel() * CELL
    cost, cells, width = 1 + 0.15 / (clearance + 0.06) ** 2, np.flatnonzero(inside), x.shape[1]
    starts = np.tile(cells, 4)
    ends = starts + np.repeat([1, width, width - 1, width + 1], len(cells))
    weights = (cost[starts] + cost[ends]) * np.repeat([1, 1, 2**0.5, 2**0.5], len(cells)) * inside.ravel()[ends]
    graph = sparse.csr_array((weights, (starts, ends)), shape=(x.size, x.size))
    graph.eliminate_zeros()

    stops = []
    for floor in floors:
        own = cells[shapely.contains_xy(floor, x.ravel()[cells], y.ravel()[cells])]
        odds = np.minimum(clearance[own], 0.5) ** 3 + 1e-9
        stops += rng.choice(own, rng.integers(2, 4) + int(floor.area / 15), p=odds / odds.sum()).tolist()
    path = [stops[0]]
    _, previous = sparse.csgraph.dijkstra(graph, directed=False, indices=stops, return_predecessors=True)
    for index, goal in enumerate(stops):
        while path[-1] != goal and previous[index, path[-1]] >= 0:
            path.append(previous[index, path[-1]])
    return np.column_stack([x.ravel()[path], y.ravel()[path]])

"""Scans that cover whole surfaces: a laser scanner on a tripod, and a headset's coarse mesh."""

import numpy as np
import shapely
import trimesh
from shapely.geometry.base import BaseGeometry

from roomwright.scene import sphere
from roomwright.scene.rooms import rooms, widest_place
from roomwright.training.homes import Home
from roomwright.training.scans.rays import RayCaster

LASER_RAYS = 350_000
MESH_COLUMNS = 144
MESH_CELL = 0.09


def _stations(home: Home, rng: np.random.Generator) -> list[tuple[np.ndarray, BaseGeometry]]:
    """For each room, the clearest spot to stand on, and the room's floor."""
    stations = []
    for room in rooms(home.layout):
        clear = shapely.difference(room.polygon, home.obstacles)
        x, y = widest_place(clear)[0]
        stations.append((np.array([x, y, rng.uniform(1.2, 1.7)]), room.polygon))
    return stations


def simulate_laser(home: Home, rng: np.random.Generator) -> trimesh.PointCloud:
    caster, stations, sweeps = RayCaster(home), _stations(home, rng), []
    rays = sphere.all_directions(2 * int((LASER_RAYS / len(stations) / 2) ** 0.5)).reshape(-1, 3)
    rays = rays[rays[:, 2] > -0.87]  # the tripod hides the rest
    noise = rng.uniform(0.002, 0.012)
    for station, _ in stations:
        reach = caster.distances(station, rays) + rng.normal(0, noise, len(rays))
        sweeps.append(station + rays[np.isfinite(reach)] * reach[np.isfinite(reach), None])
    return trimesh.PointCloud(np.vstack(sweeps))


def simulate_mesh(home: Home, rng: np.random.Generator) -> trimesh.Trimesh:
    """Each room's depth image becomes triangles, whose corners then fuse on a coarse grid."""
    caster, rays, pieces = RayCaster(home), sphere.all_directions(MESH_COLUMNS).reshape(-1, 3), []
    index = np.arange(len(rays)).reshape(-1, MESH_COLUMNS)
    beside = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], index[1:], beside[1:], beside[:-1]], axis=-1).reshape(-1, 4)
    faces = trimesh.geometry.triangulate_quads(quads)
    for station, floor in _stations(home, rng):
        reach = np.minimum(caster.distances(station, rays), 50)
        vertices = station + rays * reach[:, None]
        inside = shapely.contains_xy(floor.buffer(0.1), vertices[:, 0], vertices[:, 1])
        whole = inside[faces].all(axis=1) & (np.ptp(reach[faces], axis=1) < 0.25 * reach[faces].min(axis=1))
        pieces.append(vertices[faces[whole]].reshape(-1, 3))
    corners = np.vstack(pieces)
    cells = np.floor(corners / MESH_CELL).astype(int) @ [1, 2**16, 2**32]
    _, fused, counts = np.unique(cells, return_inverse=True, return_counts=True)
    vertices = np.column_stack([np.bincount(fused, axis) / counts for axis in corners.T])
    mesh = trimesh.Trimesh(vertices + rng.normal(0, 0.008, vertices.shape), fused.reshape(-1, 3), process=False)
    mesh.update_faces(mesh.nondegenerate_faces() & mesh.unique_faces())
    mesh.remove_unreferenced_vertices()
    return mesh

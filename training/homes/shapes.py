"""The unit shapes that every part of a home is stretched from. Solids fill the cube from -0.5 to 0.5."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import trimesh

CREASE = np.radians(40)


@dataclass(frozen=True)
class Shape:
    """`triangles` and their corners' `normals` are (n, 3, 3). `edges` (m, 2, 3) are the lines that a camera sees."""

    triangles: np.ndarray
    normals: np.ndarray
    edges: np.ndarray


def _from_mesh(mesh: trimesh.Trimesh, outline: np.ndarray | None = None) -> Shape:
    creases = mesh.face_adjacency_edges[mesh.face_adjacency_angles > CREASE]
    rim = mesh.edges[trimesh.grouping.group_rows(mesh.edges_sorted, require_count=1)]
    edges = mesh.vertices[np.vstack([creases, rim])] if outline is None else outline
    # Each corner's normal is the mean of the faces around it that no crease cuts off.
    shares = (mesh.faces[:, :, None, None] == mesh.faces).any(axis=-1)
    alike = mesh.face_normals @ mesh.face_normals.T > np.cos(CREASE)
    normals = (shares & alike[:, None]) @ (mesh.face_normals * mesh.area_faces[:, None])
    return Shape(np.array(mesh.triangles), trimesh.unitize(normals.reshape(-1, 3)).reshape(-1, 3, 3), np.array(edges))


def _sheet(grid: np.ndarray) -> trimesh.Trimesh:
    index = np.arange(grid[..., 0].size).reshape(grid.shape[:2])
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1).reshape(-1, 4)
    mesh = trimesh.Trimesh(grid.reshape(-1, 3), trimesh.geometry.triangulate_quads(quads))
    mesh.update_faces(mesh.nondegenerate_faces())
    return mesh


def _turned(*profile: tuple[float, float], sections: int = 16) -> Shape:
    return _from_mesh(trimesh.creation.revolve(np.array(profile), sections=sections))


def _rounded(radius: float, bulge: float) -> Shape:
    """A box with round edges, whose faces swell by `bulge`."""
    steps = np.array([-0.5, -0.5 + radius * 0.6, -0.5 + radius * 1.2, 0, 0.5 - radius * 1.2, 0.5 - radius * 0.6, 0.5])
    face = np.stack(np.broadcast_arrays(steps[None], steps[:, None], 0.5), axis=-1)
    sides = [np.roll(side, turn, axis=-1) for side in (face, -face[::-1]) for turn in range(3)]
    mesh = trimesh.util.concatenate([_sheet(side) for side in sides])
    mesh.merge_vertices()
    core = np.clip(mesh.vertices, radius - 0.5, 0.5 - radius)
    rounded = core + radius * trimesh.unitize(mesh.vertices - core)
    mesh.vertices = rounded * (1 - bulge * (np.linalg.norm(rounded, axis=1, keepdims=True) - 0.5))
    return _from_mesh(mesh, shape("box").edges * (1 - 0.55 * radius - 0.2 * bulge))


def _pleats() -> Shape:
    x, z = np.meshgrid(np.linspace(-0.5, 0.5, 49), [-0.5, 0.1, 0.5])
    y = (0.42 - 0.2 * z) * np.sin(x * 8 * np.pi + 0.9 * np.sin(x * 13 + z))
    grid = np.stack([x, y, z], axis=-1)
    return _from_mesh(_sheet(grid), np.stack([grid[0, ::6], grid[-1, ::6]], axis=1))


def _leaf() -> Shape:
    x, y = np.meshgrid([-0.5, 0, 0.5], np.linspace(0, 1, 6))
    return _from_mesh(_sheet(np.stack([x * np.sin(np.pi * y**0.8), y - 0.5, 0.5 * abs(x) - (2 * y - 1) ** 2], axis=-1)))


def _arch() -> Shape:
    """What is left of the cube above a half ellipse that spans x."""
    angle = np.linspace(np.pi, 0, 17)
    x, z = 0.5 * np.cos(angle), np.sin(angle) * 0.999 - 0.5
    rows = [np.broadcast_arrays(x, y, height) for y, height in ((-0.5, 0.5), (-0.5, z), (0.5, z), (0.5, 0.5))]
    return _from_mesh(_sheet(np.array(rows).transpose(0, 2, 1)))


_MAKERS = {
    "triangle": lambda: _from_mesh(trimesh.Trimesh(np.eye(3, k=-1), [[0, 1, 2]]), np.empty((0, 2, 3))),
    "square": lambda: _from_mesh(
        _sheet(np.array([[[0, 0, 0], [1, 0, 0]], [[0, 1, 0], [1, 1, 0]]])), np.empty((0, 2, 3))
    ),
    "box": lambda: _from_mesh(trimesh.creation.box()),
    "padded": lambda: _rounded(0.09, 0.05),
    "cushion": lambda: _rounded(0.26, 0.25),
    "ball": lambda: _from_mesh(trimesh.creation.icosphere(subdivisions=2, radius=0.5)),
    "rod": lambda: _turned((0, -0.5), (0.5, -0.5), (0.5, 0.5), (0, 0.5), sections=10),
    "disc": lambda: _turned((0, -0.5), (0.5, -0.5), (0.5, 0.5), (0, 0.5), sections=32),
    "taper": lambda: _turned((0, -0.5), (0.32, -0.5), (0.5, 0.5), (0, 0.5), sections=12),
    "shade": lambda: _turned((0.5, -0.5), (0.32, 0.5), sections=24),
    "bowl": lambda: _turned((0, -0.5), (0.28, -0.5), (0.44, -0.1), (0.5, 0.5), (0.44, 0.5), (0.3, -0.2), (0, -0.3)),
    "vase": lambda: _turned((0, -0.5), (0.3, -0.5), (0.47, -0.25), (0.5, -0.05), (0.36, 0.2), (0.18, 0.35), (0.2, 0.5)),
    "pleats": _pleats,
    "leaf": _leaf,
    "arch": _arch,
}


@cache
def shape(name: str) -> Shape:
    return _MAKERS[name]()

"""The semi-dense points that Aria's SLAM would find on a walk."""

import uuid
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from roomwright.scene import Layout, save
from roomwright.scene.formats import mps
from roomwright.scene.layout import rotation_z
from roomwright.scene.scan import Trajectory
from roomwright.scene.sight import Surface
from roomwright.training.homes import Home
from roomwright.training.scans.rays import RayCaster
from roomwright.training.scans.route import gaze, walk_through

MAX_CANDIDATES = 140_000
HALF_FIELD_OF_VIEW = np.radians(72)
LOOKS = 3
EVEN_DISTANCE = 2.4
JOINTED = ("boards", "parquet", "tiles")


@dataclass(frozen=True, eq=False)
class Walk:
    """`deviations` (n, 2) are those of the inverse distance and of the distance, as MPS reports them."""

    points: np.ndarray
    deviations: np.ndarray
    trajectory: Trajectory
    layout: Layout
    frame: str

    def in_device_frame(self, turn: float) -> Walk:
        """As MPS gives it: the origin where the walk began, and an arbitrary heading."""
        matrix, (x, y, z) = rotation_z(turn), -self.trajectory.positions[0]
        turned = (Rotation.from_matrix(matrix) * Rotation.from_quat(self.trajectory.quaternions)).as_quat()
        trajectory = Trajectory(
            self.trajectory.times, (self.trajectory.positions + np.array([x, y, z])) @ matrix.T, turned
        )
        points, layout = (self.points + np.array([x, y, z])) @ matrix.T, self.layout.moved(shift=(x, y, z)).moved(turn)
        return replace(self, points=points, trajectory=trajectory, layout=layout)

    def write(self, folder: Path) -> None:
        mps.write(folder, self.points, self.deviations, self.trajectory, self.frame)
        save(self.layout, folder / "ase_scene_language.txt")


def simulate_walk(home: Home, rng: np.random.Generator, roughness: float | None = None) -> Walk:
    """In the home's frame. `roughness` runs from 0, a slow and careful recording, to 1, a hasty one."""
    roughness = rng.random() if roughness is None else roughness
    trajectory = walk_through(home, rng)
    features = np.vstack([_on_texture(home, rng), _on_edges(home, rng, roughness), _outdoors(home, rng)])
    features = features[rng.random(len(features)) < MAX_CANDIDATES / len(features)]
    points, eyes = _observed(home, features, trajectory, rng)
    # What is near fills more pixels, and is found again and again.
    found = _drawn(np.minimum((EVEN_DISTANCE / np.linalg.norm(points - eyes, axis=1)) ** (2 * roughness), 6), rng)
    points, eyes = points[found], eyes[found]

    count, distance = len(points), np.linalg.norm(points - eyes, axis=1)
    inverse_deviation = (0.0008 + 0.0022 * roughness) * rng.lognormal(0, 1.2, count)
    deviation = inverse_deviation * distance**2
    # Real errors have longer tails than MPS reports, and a few matches are simply wrong.
    error = inverse_deviation * (0.7 + 1.5 * roughness) * rng.standard_t(4, count)
    wrong = rng.random(count) < 0.005 + 0.025 * roughness
    error[wrong] = rng.normal(0, 0.2, wrong.sum()) / distance[wrong]
    measured = 1 / np.maximum(1 / distance + error, 1e-3)
    points = eyes + (points - eyes) * (measured / distance)[:, None]
    points += rng.normal(0, 0.003 + 0.012 * roughness**2, points.shape)
    frame = str(uuid.UUID(bytes=rng.bytes(16)))
    return Walk(points, np.column_stack([inverse_deviation, deviation]), trajectory, home.layout, frame)


def _drawn(expected: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.repeat(np.arange(len(expected)), rng.poisson(expected))


def _on_texture(home: Home, rng: np.random.Generator) -> np.ndarray:
    mesh = home.mesh
    sides = mesh.triangles[:, 1:] - mesh.triangles[:, :1]
    area = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 2
    busyness = np.array([part.material.busyness for part in home.parts]) + rng.exponential(0.04)
    chosen = _drawn(area * busyness[mesh.parts] * rng.uniform(80, 300), rng)
    weights = rng.random((len(chosen), 2))
    weights = np.where(weights.sum(axis=1, keepdims=True) > 1, 1 - weights, weights)
    points = mesh.triangles[chosen, 0] + np.einsum("nk,nkd->nd", weights, sides[chosen])
    # On a floor of boards or tiles, most points lie along the joints.
    jointed = np.array([part.surface == Surface.FLOOR and part.material.pattern in JOINTED for part in home.parts])
    on_joint, pitch = jointed[mesh.parts[chosen]] & (rng.random(len(chosen)) < 0.85), rng.uniform(0.15, 0.5)
    points[on_joint, 1] = np.rint(points[on_joint, 1] / pitch) * pitch
    return points


def _on_edges(home: Home, rng: np.random.Generator, roughness: float) -> np.ndarray:
    """Edges differ in contrast: where white meets white, there may be hardly a point."""
    outlines = np.array([home.layout.corners(entity) for entity in home.layout])
    seams = np.stack([outlines, np.roll(outlines, -1, axis=1)], axis=2).reshape(-1, 2, 3)
    edges = np.vstack([home.mesh.edges, seams])
    # A hasty walker looks at the furniture, and less at the walls.
    crowding = np.where(home.surfaces[home.mesh.edge_parts] >= Surface.FURNITURE, 0.3 + 1.5 * roughness, 0.5)
    contrast = np.append(crowding, np.ones(len(seams))) * rng.gamma(1.6, 1 / 1.6, len(edges))
    expected = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1) * contrast * rng.uniform(50, 130)
    chosen = _drawn(expected * min(1, 1.5 * MAX_CANDIDATES / expected.sum()), rng)
    return edges[chosen, 0] + rng.random((len(chosen), 1)) * (edges[chosen, 1] - edges[chosen, 0])


def _outdoors(home: Home, rng: np.random.Generator) -> np.ndarray:
    """Trees in front of the windows."""
    trees = [np.empty((0, 3))]
    for window in home.layout.openings:
        if window.kind == "window" and window.wall1 is None and rng.random() < 0.6:
            outwards = np.append(-home.layout.wall(window.wall0).normal, 0)
            centre = window.position + outwards * rng.uniform(3.5, 8) + rng.normal(0, 0.7, 3)
            trees.append(centre + rng.normal(0, rng.uniform(0.4, 1.0), (int(rng.integers(1500, 7000)), 3)))
    return np.vstack(trees)


def _observed(
    home: Home, features: np.ndarray, walk: Trajectory, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The features that some nearby pose has in clear view, and where they were seen from."""
    caster, facing = RayCaster(home), gaze(walk)
    low, cell = features[:, :2].min(axis=0), 0.5
    cells = ((features[:, :2] - low) / cell).astype(int)
    centres = low + (np.indices(cells.max(axis=0) + 1).transpose(1, 2, 0) + 0.5) * cell
    nearby = KDTree(walk.positions[::3, :2]).query(centres, k=min(64, len(walk.positions) // 3))[1] * 3
    seen_from = np.full(len(features), -1)
    for _ in range(LOOKS):
        waiting = np.flatnonzero(seen_from < 0)
        poses = nearby[cells[waiting, 0], cells[waiting, 1], rng.integers(nearby.shape[2], size=len(waiting))]
        offsets = features[waiting] - walk.positions[poses]
        distance = np.sqrt(np.einsum("nd,nd->n", offsets, offsets))
        rays = offsets / distance[:, None]
        ahead = np.flatnonzero(
            (np.einsum("nd,nd->n", rays, facing[poses]) > np.cos(HALF_FIELD_OF_VIEW)) & (distance > 0.3)
        )
        clear = ahead[caster.distances(walk.positions[poses[ahead]], rays[ahead]) > distance[ahead] - 0.03]
        seen_from[waiting[clear]] = poses[clear]
    return features[seen_from >= 0], walk.positions[seen_from[seen_from >= 0]]

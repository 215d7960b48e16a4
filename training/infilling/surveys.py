"""Scans with their true layouts, reduced to arrays: simulated ones, and those of Aria Synthetic Environments."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
import trimesh
from safetensors.numpy import load_file, save_file

from roomwright.inference.layout.network.language import LOW, chain_tokens
from roomwright.inference.layout.scan.cloud import thinned
from roomwright.scene import Layout, RoomwrightError, Scan, load
from roomwright.scene.formats import layout_text, mps
from roomwright.scene.formats.atomic import replacing
from roomwright.scene.rooms import rooms
from roomwright.training.homes import make_home
from roomwright.training.scans.aria import simulate_walk
from roomwright.training.scans.dense import simulate_laser, simulate_mesh

LASER_SHARE, MESH_SHARE, PLAIN_SHARE = 0.08, 0.07, 0.5
MAX_KEPT, STANDS = 48_000, 8
LAYOUT_FILE = "ase_scene_language.txt"


@dataclass(frozen=True, eq=False)
class Survey:
    """The floor is z = 0. `points` (n, 4) end with a weight and are shuffled.

    `entities` are tokens, and `owners` says whose room each is in. `stands` (rooms, STANDS, 2) are spots in the rooms.
    """

    points: np.ndarray
    walk: np.ndarray
    entities: np.ndarray
    owners: np.ndarray
    stands: np.ndarray

    @staticmethod
    def of(scan: Scan, layout: Layout, rng: np.random.Generator) -> Survey:
        if not (loops := rooms(layout)):
            raise RoomwrightError("Its layout has no closed room.")
        points, weights, walk = thinned(scan)
        tokens, floor = [chain_tokens(layout, room)[0] for room in loops], np.array([0, 0, loops[0].floor])
        entities = np.vstack(tokens)
        entities[:, LOW:] -= floor[2]
        points = np.column_stack([points - floor, weights])[rng.permutation(len(points))[:MAX_KEPT]]
        owners = np.repeat(np.arange(len(loops)), [len(own) for own in tokens])
        stands = np.array([_stands(room.polygon, rng) for room in loops])
        return Survey(points.astype(np.float32), walk - floor, entities, owners, stands)

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            save_file({name: np.ascontiguousarray(array) for name, array in vars(self).items()}, scratch)

    @staticmethod
    def read(path: Path) -> Survey:
        return Survey(**load_file(path))


def _stands(floor: shapely.Geometry, rng: np.random.Generator) -> np.ndarray:
    bounds = shapely.bounds(floor)
    spots = rng.uniform(bounds[:2], bounds[2:], (200, 2))
    clear = shapely.contains_xy(shapely.buffer(floor, -0.3), *spots.T)
    return spots[np.argsort(~clear, kind="stable")[:STANDS]]


def simulated_survey(seed: int) -> Survey:
    rng = np.random.default_rng([seed, 1])
    home, kind = make_home(seed, plain=rng.random() < PLAIN_SHARE), rng.random()
    if kind < LASER_SHARE + MESH_SHARE:
        if kind < LASER_SHARE:
            points = simulate_laser(home, rng).vertices[::3]
        else:
            points = trimesh.sample.sample_surface(simulate_mesh(home, rng), MAX_KEPT, seed=seed)[0]
        return Survey.of(Scan(np.array(points), np.zeros(len(points))), home.layout, rng)
    walk = simulate_walk(home, rng, rng.random() ** 1.5)
    kept = mps.is_confident(*walk.deviations.T)
    return Survey.of(Scan(walk.points[kept], walk.deviations[kept, 1], walk.trajectory), home.layout, rng)


def ase_scenes(root: Path) -> list[Path]:
    if not (scenes := sorted(path.parent for path in root.glob(f"*/{LAYOUT_FILE}"))):
        raise RoomwrightError(f"{root}: This is not Aria Synthetic Environments: it has no */{LAYOUT_FILE}.")
    return scenes


def ase_survey(scene: Path) -> Survey:
    scan = load(scene)
    assert isinstance(scan, Scan)
    return Survey.of(scan, layout_text.read(scene / LAYOUT_FILE), np.random.default_rng(0))

"""Inputs of any size for timing: the sample enlarged, and grids of rooms."""

import gzip
from pathlib import Path

import numpy as np
import trimesh

from roomwright import resources
from roomwright.scene import Layout, Opening, Panorama, load, save, sphere
from roomwright.scene.layout import loop_of_walls, point

# Centre and half sizes, in widths of the sample.
MASKS = {"vase": ((0.45, 0.33), (0.01, 0.015)), "armchair": ((0.765, 0.366), (0.075, 0.06))}
ROOM, PARTITION, HEIGHT = np.array([4.0, 3.4]), 0.12, 2.6


def panorama_file(folder: Path, width: int) -> Path:
    if not (path := folder / f"room_{width}.jpg").exists():
        save(Panorama(sphere.resized(load(resources.SAMPLE_PANORAMA).pixels, width)), path)
    return path


def mask_of(name: str, width: int) -> np.ndarray:
    (x, y), (wide, high) = MASKS[name]
    v, u = np.ogrid[: width // 2, :width]
    return ((u / width - x) / wide).astype("f4") ** 2 + ((v / width - y) / high).astype("f4") ** 2 < 1


def grid_of_rooms(count: int) -> Layout:
    """Each has a window."""
    walls, openings, across = [], [], int(np.ceil(count**0.5))
    for index in range(count):
        corner = np.array(divmod(index, across)) * (ROOM + PARTITION)
        own = loop_of_walls(corner + ROOM * [(0, 0), (1, 0), (1, 1), (0, 1)], 0, HEIGHT, 4 * index)
        walls += own
        openings.append(Opening("window", 2000 + index, own[0].id, None, point(own[0].at(2), 1.5), 1.2, 1.1))
    return Layout(tuple(walls), tuple(openings))


def cloud_file(folder: Path, points: int, rooms: int) -> Path:
    """A laser scan of `grid_of_rooms`."""
    if not (path := folder / f"cloud_{points}_{rooms}.ply").exists():
        corners = (np.array([wall.a, np.add(wall.a, (*ROOM, HEIGHT))]) for wall in grid_of_rooms(rooms).walls[::4])
        mesh = trimesh.util.concatenate([trimesh.creation.box(bounds=bounds) for bounds in corners])
        with path.open("wb") as file:
            columns = "".join(f"property float {axis}\n" for axis in "xyz")
            file.write(f"ply\nformat binary_little_endian 1.0\nelement vertex {points}\n{columns}end_header\n".encode())
            for start in range(0, points, 10**6):
                own = trimesh.sample.sample_surface(mesh, min(10**6, points - start), seed=start)[0]
                file.write((own + np.random.default_rng(start).normal(0, 0.004, own.shape)).astype("<f4").tobytes())
    return path


def recording_file(folder: Path, points: int) -> Path:
    """The sample walk's rows, repeated."""
    if not (path := folder / f"points_{points}.csv.gz").exists():
        header, *rows = gzip.decompress((resources.SAMPLE_WALK / "semidense_points.csv.gz").read_bytes()).splitlines(
            True
        )
        whole, rest = divmod(points, len(rows))
        path.write_bytes(gzip.compress(header + b"".join(rows) * whole + b"".join(rows[:rest]), 1))
    return path

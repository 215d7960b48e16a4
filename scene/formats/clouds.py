"""Point clouds and meshes: PLY, PCD, LAS, LAZ, E57, OBJ and GLB."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from roomwright.scene.bearings import Bearings
from roomwright.scene.errors import RoomwrightError
from roomwright.scene.scan import Scan, ScanOptions, require_within_limit

HEADER_BYTES = 2**16
POINTS_PER_SQUARE_METRE, MAX_MESH_POINTS, TRIAL_POINTS = 1500, 3_000_000, 150_000
MAX_COORDINATE = 1e12
# What a format's specification fixes.
STATED = {".e57": {"unit": "m"}, ".glb": {"unit": "m", "up": "y"}}


def read(path: Path, options: ScanOptions) -> Scan:
    suffix = path.suffix.lower()
    try:
        shape = READERS[suffix](path)
    except RoomwrightError, MemoryError, PermissionError:
        raise
    except Exception as error:  # each library has its own
        raise RoomwrightError(f"This is no {suffix[1:].upper()} file, or it is damaged or cut short.") from error
    is_mesh = not isinstance(shape, np.ndarray)
    rows, points = len(shape.vertices if is_mesh else shape), _on_faces(shape, TRIAL_POINTS) if is_mesh else shape
    points = points if (usable := (np.abs(points) < MAX_COORDINATE).all(axis=1)).all() else points[usable]
    if not len(points):
        raise RoomwrightError("The file holds no points.")
    stated = {name: value for name, value in STATED.get(suffix, {}).items() if getattr(options, name) is None}
    bearings = Bearings.of(points, replace(options, **stated))  # type: ignore[arg-type]
    if is_mesh:
        points = _on_faces(shape, int(min(POINTS_PER_SQUARE_METRE * shape.area * bearings.metres**2, MAX_MESH_POINTS)))
    options = replace(options, unit=bearings.unit, up=bearings.up)
    deviations = np.zeros(len(points), np.float32)
    return Scan(bearings.placed(points), deviations, None, rows, notes=(str(bearings),), options=options)


def _on_faces(mesh: Any, count: int) -> np.ndarray:
    import trimesh

    return np.asarray(trimesh.sample.sample_surface(mesh, count, seed=0)[0])


def _stated_count(path: Path, pattern: bytes) -> int:
    """From a header in text, so that a huge file is refused unread."""
    with path.open("rb") as file:
        found = re.search(pattern, file.read(HEADER_BYTES))
    require_within_limit(count := int(found[1]) if found else 0)
    return count


def _whole(points: np.ndarray, stated: int) -> np.ndarray:
    if len(points) < stated:
        raise RoomwrightError(f"The file is cut short: it holds {len(points):,} of its {stated:,} points.")
    return points


def _read_with_trimesh(path: Path) -> Any:
    """A mesh if the file has faces, and otherwise its points."""
    import trimesh

    kind = path.suffix[1:].lower()
    stated = _stated_count(path, rb"element\s+vertex\s+(\d+)") if kind == "ply" else 0
    with path.open("rb") as file:
        parts = trimesh.load_scene(file, kind, process=False, skip_materials=True, fix_texture=False).dump()
    if meshes := [part for part in parts if len(getattr(part, "faces", ()))]:
        mesh = trimesh.util.concatenate([trimesh.Trimesh(part.vertices, part.faces, process=False) for part in meshes])
        _whole(mesh.vertices, stated)
        mesh.update_faces((np.abs(mesh.vertices) < MAX_COORDINATE).all(axis=1)[mesh.faces].all(axis=1))
        return mesh
    return _whole(np.vstack([np.empty((0, 3)), *(part.vertices for part in parts)]), stated)


def _read_pcd(path: Path) -> np.ndarray:
    from pypcd4 import PointCloud

    stated = _stated_count(path, rb"POINTS\s+(\d+)")
    return _whole(PointCloud.from_path(path).numpy(("x", "y", "z")).astype(float), stated)


def _read_las(path: Path) -> np.ndarray:
    import laspy

    with laspy.open(path) as file:
        require_within_limit(stated := file.header.point_count)
        chunks = [np.column_stack([chunk.x, chunk.y, chunk.z]) for chunk in file.chunk_iterator(1_000_000)]
    return _whole(np.vstack([np.empty((0, 3)), *chunks]), stated)


def _read_e57(path: Path) -> np.ndarray:
    """Every station, in the file's common frame."""
    import pye57

    with pye57.E57(str(path)) as file:
        require_within_limit(sum(file.get_header(index).point_count for index in range(file.scan_count)))
        scans = (file.read_scan(index, ignore_missing_fields=True) for index in range(file.scan_count))
        return np.vstack([np.column_stack([scan[f"cartesian{axis}"] for axis in "XYZ"]) for scan in scans])


READERS: dict[str, Callable[[Path], Any]] = {
    **dict.fromkeys((".ply", ".obj", ".glb"), _read_with_trimesh),
    **dict.fromkeys((".las", ".laz"), _read_las),
    ".pcd": _read_pcd,
    ".e57": _read_e57,
}

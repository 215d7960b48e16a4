"""An Aria recording as a whole: the points and the walk from MPS, and the frames from a VRS or from images."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.film import Film
from roomwright.scene.formats import companions, mps, vrs
from roomwright.scene.lenses import COLOUR_LENS, Lens
from roomwright.scene.scan import Scan, ScanOptions

NO_POINTS = (
    "This recording has no points, so it can have no layout yet. Have Aria's Machine Perception Services (MPS) process "
    "it, with Aria Studio or the aria_mps command, and keep the folder mps_{stem}_vrs beside it."
)


def read(path: Path, options: ScanOptions) -> Scan:
    """`path` is a VRS, an MPS folder, the points file in one, or a scene of Aria Synthetic Environments."""
    if path.suffix.lower() == ".vrs" and not path.is_dir():
        film = vrs.read_film(path)
        if files := companions.points_of(path):
            return _filmed(mps.read(files, options), film, path.name)
        return Scan(np.empty((0, 3)), np.empty(0), notes=(NO_POINTS.format(stem=path.stem),), film=film)
    if not (files := companions.points_in(path) if path.is_dir() else [path]):
        raise RoomwrightError(f"This is not an Aria MPS folder: it holds no {companions.POINT_FILES[0]}.")
    scan = mps.read(files, options)
    try:
        if recording := companions.vrs_of(files[0]):
            return _filmed(scan, vrs.read_film(recording), recording.name)
        return replace(scan, film=_image_film(files[0].parent, scan))
    except RoomwrightError as error:
        return replace(scan, notes=(*scan.notes, f"Its frames can't be shown. {error}"))


def _filmed(scan: Scan, film: Film, name: str) -> Scan:
    walk = scan.trajectory
    if walk is None or (film.times[0] <= walk.times[-1] and walk.times[0] <= film.times[-1]):
        return replace(scan, film=film)
    note = f"The times of {name} don't match those of the walk, so no layout is drawn on its frames."
    return replace(scan, film=film, notes=(*scan.notes, note))


def _image_film(folder: Path, scan: Scan) -> Film | None:
    """Frame n belongs to pose n."""
    paths = sorted(folder.glob("rgb/vignette*.jpg"))
    if not paths or scan.trajectory is None:
        return None
    times = (mps.read_walk(folder / mps.ASE_TRAJECTORY_FILE, scan.frame) or [scan.trajectory])[0].times
    if len(paths) != len(times):
        raise RoomwrightError(f"There are {len(paths)} images for {len(times)} poses.")
    try:
        cameras = folder / "cameras.json"
        lens = Lens.of(json.loads(cameras.read_bytes())["rgb"]) if cameras.exists() else COLOUR_LENS
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise RoomwrightError("cameras.json describes no camera.") from error

    def decode(index: int) -> np.ndarray:
        from roomwright.scene.formats.images import read_rgb

        return read_rgb(paths[index])

    return Film(times, lens, True, decode)

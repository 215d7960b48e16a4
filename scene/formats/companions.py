"""Finding the files that belong to an Aria recording, from any one of them."""

import json
import re
from pathlib import Path, PureWindowsPath

POINT_FILES = ("semidense_points.csv.gz", "global_points.csv.gz", "semidense_points.csv", "global_points.csv")
SUBFOLDERS = ("", "slam/", "trajectory/")
SEQUENCES_FILE = "vrs_to_multi_slam.json"


def _own_points(folder: Path) -> list[Path]:
    paths = (folder / f"{subfolder}{name}" for subfolder in SUBFOLDERS for name in POINT_FILES)
    return [path for path in paths if path.is_file()][:1]


def points_in(folder: Path) -> list[Path]:
    """One file, or one for each recording of a multi-sequence job. A folder of unrelated recordings has none."""
    if own := _own_points(folder):
        return own
    inner = sorted((path.parent for path in folder.glob("*/slam")), key=lambda path: (len(path.name), path.name))
    is_one_job = len(inner) == 1 or all(path.name.isdecimal() for path in inner)
    return [file for path in inner for file in _own_points(path)] if is_one_job else []


def _sequences(job: Path) -> dict[str, str]:
    """The number of each recording, by its file's name. The paths are those of the machine that asked for the job."""
    try:
        return {PureWindowsPath(k).name: str(v) for k, v in json.loads((job / SEQUENCES_FILE).read_bytes()).items()}
    except OSError, ValueError, AttributeError:
        return {}


def points_of(vrs: Path) -> list[Path]:
    """In a multi-sequence job, the recording's own come first."""
    if own := _own_points(vrs.with_name(f"mps_{vrs.stem}_vrs")):
        return own
    for job in (vrs.parent, *(path.parent for path in sorted(vrs.parent.glob(f"*/{SEQUENCES_FILE}")))):
        if vrs.name in (numbers := _sequences(job)) and (own := _own_points(job / numbers[vrs.name])):
            return own + [file for file in points_in(job) if file not in own]
    return _own_points(vrs.parent) if _recordings_in(vrs.parent) == [vrs] else []


def vrs_of(points_file: Path) -> Path | None:
    nearby = (vrs for folder in points_file.absolute().parents[:4] for vrs in _recordings_in(folder))
    return next((vrs for vrs in nearby if points_of(vrs)[:1] == [points_file.absolute()]), None)


def files_of(path: Path) -> list[Path]:
    """Those that hold a scan's points."""
    return points_in(path) if path.is_dir() else points_of(path) if path.suffix.lower() == ".vrs" else [path]


def _recordings_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.vrs", case_sensitive=False))


def is_beside_its_vrs(folder: Path) -> bool:
    return bool((name := re.fullmatch("mps_(.*)_vrs", folder.name)) and folder.with_name(f"{name[1]}.vrs").exists())

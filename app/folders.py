"""The scenes in a folder, and the log of a queue's work on them."""

import csv
import re
from collections import Counter
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from roomwright.app.projects import SUFFIX
from roomwright.scene import RoomwrightError
from roomwright.scene.formats import CLOUD_SUFFIXES, IMAGE_SUFFIXES, companions, naming
from roomwright.scene.formats.atomic import replacing

LOG_FILE = "queue.csv"
FORMULA_STARTS = ("=", "+", "-", "@", "'")


def holds_many(path: Path) -> bool:
    return path.is_dir() and not companions.points_in(path)


def scenes_in(folder: Path) -> dict[str, Path]:
    """By the name that their results take: their own without its suffix, unless two would then be the same."""

    def is_scene(path: Path) -> bool:
        if path.is_dir():
            return bool(companions.points_in(path)) and not companions.is_beside_its_vrs(path)
        return path.suffix.lower() in (*IMAGE_SUFFIXES, *CLOUD_SUFFIXES, ".vrs", SUFFIX)

    with naming(folder):
        paths = sorted((p for p in folder.iterdir() if not p.name.startswith(".") and is_scene(p)), key=_naturally)
        if not paths:
            raise RoomwrightError("The folder holds no panorama, recording or scan.")
    stems = [path.name if path.is_dir() else path.stem for path in paths]
    counts = Counter(map(str.casefold, stems))
    return {stem if counts[stem.casefold()] == 1 else path.name: path for stem, path in zip(stems, paths, strict=True)}


def _naturally(path: Path) -> list[str]:
    """So that 2 comes before 10."""
    return [part.zfill(20) for part in re.split(r"(\d+)", path.name.casefold())]


def require_apart(folder: Path, output: Path) -> None:
    if output.exists() and output.samefile(folder):
        raise RoomwrightError(f"{output}: This is the folder of the inputs. Choose another for the results.")


@dataclass(frozen=True)
class Entry:
    scene: str
    status: str
    clicks: int
    seconds: float
    note: str


def read_log(output: Path) -> dict[str, Entry]:
    if not (path := output / LOG_FILE).exists():
        return {}
    with naming(path), path.open(encoding="utf-8-sig", newline="") as file:
        try:
            rows = [
                {k: v.removeprefix("'") for k, v in row.items()} for row in csv.DictReader(file) if any(row.values())
            ]
            return {
                r["scene"]: Entry(r["scene"], r["status"], int(r["clicks"]), float(r["seconds"]), r["note"])
                for r in rows
            }
        except (KeyError, ValueError, AttributeError, csv.Error) as error:
            columns = ", ".join(field.name for field in fields(Entry))
            raise RoomwrightError(
                f"This is not a queue's log: UTF-8, with the comma-separated columns {columns}."
            ) from error


def write_log(output: Path, entries: dict[str, Entry]) -> None:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    path = output / LOG_FILE
    with naming(path), replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file)
        table.writerow(field.name for field in fields(Entry))
        for entry in entries.values():
            table.writerow("'" * text.startswith(FORMULA_STARTS) + text for text in map(str, astuple(entry)))

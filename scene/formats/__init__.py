"""Reading and writing by file type. Each format's module is imported when it is needed, which keeps start-up quick."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats.atomic import replacing
from roomwright.scene.layout import Layout
from roomwright.scene.panorama import Panorama
from roomwright.scene.scan import MAX_DEVIATION, Scan, ScanOptions

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".heic", ".heif")
CLOUD_SUFFIXES = (".ply", ".pcd", ".las", ".laz", ".e57", ".obj", ".glb")
LAYOUT_SUFFIXES = (".txt", ".json")
SCAN_READERS = dict.fromkeys((".vrs", ".csv", ".gz"), "aria") | dict.fromkeys(CLOUD_SUFFIXES, "clouds")
READERS = dict.fromkeys(IMAGE_SUFFIXES, "images") | dict.fromkeys(LAYOUT_SUFFIXES, "layout_text") | SCAN_READERS


@dataclass(frozen=True)
class LayoutFormat:
    title: str
    suffix: str
    module: str


# A suffix means the first format that has it.
LAYOUT_FORMATS = {
    "scenescript": LayoutFormat("SceneScript text", ".txt", "scenescript"),
    "pdf": LayoutFormat("Plan as PDF", ".pdf", "plans"),
    "svg": LayoutFormat("Plan as SVG", ".svg", "plans"),
    "dxf": LayoutFormat("DXF for CAD", ".dxf", "dxf"),
    "ifc": LayoutFormat("IFC for BIM", ".ifc", "ifc"),
    "glb": LayoutFormat("3D model as GLB", ".glb", "glb"),
    "spatiallm": LayoutFormat("SpatialLM text", ".txt", "spatiallm"),
    "horizonnet": LayoutFormat("HorizonNet corners", ".txt", "horizonnet"),
    "json": LayoutFormat("HorizonNet JSON", ".json", "horizonnet"),
}


@dataclass(frozen=True)
class Export:
    """`imperial` labels a plan in feet and inches. A level `panorama` is painted on a 3D model."""

    imperial: bool = False
    panorama: Panorama | None = None


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turns a failure in the block into a refusal that starts with the file's name."""
    try:
        yield
    except RoomwrightError as error:
        raise RoomwrightError(f"{path}: {error}") from error
    except OSError as error:
        raise RoomwrightError(f"{path}: {error.strerror or error}.") from error


def _module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")


def load(
    path: str | os.PathLike[str],
    *,
    unit: str | None = None,
    up: str | None = None,
    max_deviation: float = MAX_DEVIATION,
) -> Panorama | Scan | Layout:
    """An image, an Aria recording, a point cloud, a mesh or a layout. The options are those of `ScanOptions`."""
    path = Path(path)
    with naming(path):
        path.stat()
        reader = "aria" if path.is_dir() else READERS.get(path.suffix.lower())
        if reader is None:
            raise RoomwrightError(f"Roomwright opens Aria MPS folders and files ending in {', '.join(READERS)}.")
        if (unit or up) and reader != "clouds":
            raise RoomwrightError("A unit and an up axis are only for point clouds and meshes.")
        if reader in SCAN_READERS.values():
            return replace(_module(reader).read(path, ScanOptions(unit, up, max_deviation)), path=path)
        return _module(reader).read(path)


def load_mask(path: str | os.PathLike[str]) -> np.ndarray:
    """A boolean array, true where the image is white."""
    with naming(Path(path)):
        return _module("images").read_mask(Path(path))


def require_writable(kind: type, path: Path, format: str | None = None) -> str:
    """Refuses, before any work is done, a path that a `kind` can't be saved to. Gives the module that writes it."""
    with naming(path):
        if format is not None and format not in LAYOUT_FORMATS:
            raise RoomwrightError(f"The format is one of {', '.join(LAYOUT_FORMATS)}.")
        writers: dict[str, str] = dict.fromkeys(IMAGE_SUFFIXES, "images") if kind is Panorama else {}
        for each in ([LAYOUT_FORMATS[format]] if format else LAYOUT_FORMATS.values()) if kind is Layout else ():
            writers.setdefault(each.suffix, each.module)
        if path.suffix.lower() not in writers:
            raise RoomwrightError(f"A {kind.__name__.lower()} is saved as {', '.join(writers)}.")
        if not path.parent.is_dir():
            raise RoomwrightError("The folder does not exist.")
        return writers[path.suffix.lower()]


def save(
    value: Panorama | Layout,
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    imperial: bool = False,
    panorama: Panorama | None = None,
) -> None:
    """Writes in the format that the suffix names, or in one of LAYOUT_FORMATS. A failure leaves an old file whole."""
    path = Path(path)
    writer = _module(require_writable(type(value), path, format))
    with naming(path), replacing(path) as scratch:
        if isinstance(value, Layout):
            writer.write(value, scratch, Export(imperial, panorama))
        else:
            writer.write(value, scratch)

"""Reading and writing by file type. Each reader is imported when it is needed, which keeps start-up quick."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import numpy as np

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats.atomic import replacing
from roomwright.scene.layout import Layout
from roomwright.scene.panorama import Panorama
from roomwright.scene.scan import Scan

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp")
READERS = dict.fromkeys(IMAGE_SUFFIXES, "images") | {".txt": "scenescript", ".csv": "mps", ".gz": "mps"}
WRITERS: dict[type, dict[str, str]] = {
    Panorama: dict.fromkeys(IMAGE_SUFFIXES, "images"),
    Layout: {".txt": "scenescript"},
}


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turns a failure in the block into a refusal that starts with the file's name."""
    try:
        yield
    except RoomwrightError as error:
        raise RoomwrightError(f"{path}: {error}") from error
    except OSError as error:
        raise RoomwrightError(f"{path}: {error.strerror or error}.") from error


def load(path: str | os.PathLike[str]) -> Panorama | Scan | Layout:
    """An image, an Aria MPS folder or its points file, or SceneScript text."""
    path = Path(path)
    with naming(path):
        path.stat()
        reader = "mps" if path.is_dir() else READERS.get(path.suffix.lower())
        if reader is None:
            raise RoomwrightError(f"Roomwright opens Aria MPS folders and files ending in {', '.join(READERS)}.")
        return import_module(f"{__name__}.{reader}").read(path)


def load_mask(path: str | os.PathLike[str]) -> np.ndarray:
    """A boolean array, true where the image is white."""
    with naming(Path(path)):
        return import_module(f"{__name__}.images").read_mask(Path(path))


def require_writable(kind: type, path: Path) -> None:
    """Refuses, before any work is done, a path that a `kind` can't be saved to."""
    with naming(path):
        if path.suffix.lower() not in WRITERS[kind]:
            raise RoomwrightError(f"A {kind.__name__.lower()} is saved as {', '.join(WRITERS[kind])}.")
        if not path.parent.is_dir():
            raise RoomwrightError("The folder does not exist.")


def save(value: Panorama | Layout, path: str | os.PathLike[str]) -> None:
    """Writes in the format that the suffix names. A failure leaves an existing file as it was."""
    path = Path(path)
    require_writable(type(value), path)
    with naming(path), replacing(path) as scratch:
        import_module(f"{__name__}.{WRITERS[type(value)][path.suffix.lower()]}").write(value, scratch)

"""Windows with a hole, and what they should become: rooms with and without furniture, and holes cut in bare surface."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from roomwright.inference.removal.lgpn.guides import layout_guides
from roomwright.scene import Layout, sphere
from roomwright.scene.formats import layout_text
from roomwright.scene.layout import point
from roomwright.scene.planes import RoomPlanes
from roomwright.scene.sight import Surface
from roomwright.training.augment import Grade, Stretch, blobs, stains
from roomwright.training.pictures.labelled import read_picture

ZOOMS = (512, 512, 640, 768, 1024, 1024)
# The pictures that a render gives: what is left, and the mask of what went.
PAIRS = (("empty.jpg", "mask.png"), ("thinned.jpg", "thinned_mask.png"))
CUT_SHARE = 0.35


def fill_example(folder: Path, shape: tuple[int, int], rng: np.random.Generator) -> dict[str, np.ndarray]:
    """A window with a hole where furniture stood, or with one cut in bare surface, as a photograph always has."""
    is_cut = not _is_render(folder) or rng.random() < CUT_SHARE
    names = ("furnished.jpg", "classes.png") if is_cut else PAIRS[rng.integers(2)]
    image, mask = (read_picture(folder / name) for name in names)
    width = int(rng.choice(ZOOMS if _is_render(folder) else ZOOMS[3:]))
    window = _Window(folder, width, shape, mask <= Surface.FLOOR if is_cut else mask, rng)
    if is_cut:
        hole = blobs(shape, rng)
        hole &= window.seen(mask, cv2.INTER_NEAREST) != Surface.FURNITURE if rng.random() < 0.85 else hole
    else:
        hole = _painted(window.seen(mask) > 0, (0, 0, 1, 2, 3, 6), rng)
    return {"image": window.photographed(image), "hole": hole, **window.guides}


def light_example(folder: Path, width: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """A whole room, and as its `goal` the room without some furniture. A photograph's holes cast no shadow."""
    image = goal = read_picture(folder / "furnished.jpg")
    window = _Window(folder, width, (width // 2, width), np.ones((1, 2), bool), rng)
    if _is_render(folder):
        goal, mask = (read_picture(folder / name) for name in PAIRS[rng.integers(2)])
        goal, hole = _exposed_like(goal, image, mask), _painted(window.seen(mask) > 0, (0, 0, 0, 1), rng)
    else:
        hole = blobs((width // 2, width), rng) & (
            window.seen(read_picture(folder / "classes.png"), 0) != Surface.FURNITURE
        )
    return {"image": window.photographed(image), "goal": window.photographed(goal), "hole": hole, **window.guides}


def _is_render(folder: Path) -> bool:
    return (folder / "empty.jpg").exists()


class _Window:
    """Part of a panorama `width` wide, round a `wanted` pixel, with the room stretched and the colours graded."""

    def __init__(
        self, folder: Path, width: int, shape: tuple[int, int], wanted: np.ndarray, rng: np.random.Generator
    ) -> None:
        layout = layout_text.read(folder / "layout.txt")
        self._stretch, self._width = Stretch.draw(layout, rng), width
        self._rows, self._columns = _place(wanted, self._stretch, width, shape, rng)
        self._grade = Grade.draw(rng)
        self._stains = stains(shape, rng) if _is_render(folder) and rng.random() < 0.4 else None
        planes = RoomPlanes(_perturbed(self._stretch.layout(layout), rng), width)
        self.guides = layout_guides(planes, self._rows, self._columns)

    def seen(self, picture: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
        if interpolation != cv2.INTER_NEAREST and picture.shape[1] >= 2 * self._width:
            picture = sphere.resized(picture, picture.shape[1] // (picture.shape[1] // self._width))
        sources = self._stretch.sources(self._rows, self._columns, self._width, picture.shape[1])
        return sphere.sample(picture, *sources, interpolation)

    def photographed(self, picture: np.ndarray) -> np.ndarray:
        seen = self.seen(picture)
        return self._grade(seen if self._stains is None else cv2.multiply(seen, self._stains, scale=1 / 128))


def _exposed_like(picture: np.ndarray, furnished: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Furniture dims the whole room a little. That is no shadow, so it stays."""
    ratios = ((furnished[::8, ::8] + 1.0) / (picture[::8, ::8] + 1.0))[mask[::8, ::8] == 0]
    return cv2.transform(picture, np.diag(np.median(ratios, axis=0))) if len(ratios) else picture


def _place(
    wanted: np.ndarray, stretch: Stretch, width: int, shape: tuple[int, int], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns round a wanted pixel."""
    coarse = sphere.sample(
        wanted.view(np.uint8), *stretch.sources(np.arange(32), np.arange(64), 64, wanted.shape[1]), 0
    )
    cells = np.argwhere(coarse if coarse.any() else np.ones_like(coarse))
    row, column = (cells[rng.integers(len(cells))] + 0.5) * width / 64 + rng.normal(0, shape[0] / 10, 2)
    top = int(np.clip(row - shape[0] / 2, 0, width // 2 - shape[0]))
    return top + np.arange(shape[0]), int(column) - shape[1] // 2 + np.arange(shape[1])


def _painted(mask: np.ndarray, margins: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """As someone would paint it: tightly, with a margin, or over the gaps between legs."""

    def disc(radius: int) -> np.ndarray:
        return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)

    grown = cv2.dilate(mask.view(np.uint8), disc(int(rng.choice(margins))))
    return (cv2.morphologyEx(grown, cv2.MORPH_CLOSE, disc(max(margins) + 1)) if rng.random() < 0.3 else grown) > 0


def _perturbed(layout: Layout, rng: np.random.Generator) -> Layout:
    """An estimated layout is never exact."""
    doubt, corners = rng.choice([0.002, 0.01, 0.02, 0.06]), np.array([wall.ends[0] for wall in layout.walls])
    corners = corners * np.exp(rng.normal(0, doubt) + rng.normal(0, doubt / 2, (len(corners), 1)))
    height = layout.walls[0].height * np.exp(rng.normal(0, doubt / 2))
    ends = zip(layout.walls, corners, np.roll(corners, -1, axis=0), strict=True)
    return Layout(tuple(replace(w, a=point(a, w.floor), b=point(b, w.floor), height=height) for w, a, b in ends))

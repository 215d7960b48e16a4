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
from roomwright.training.pictures.labelled import WIDTH, read_picture

ZOOMS = (512, 512, 512, 768, 1024, 1024)
KINDS = {"emptied": 0.27, "thinned": 0.3, "empty": 0.18, "cut": 0.25}


def draw_example(folder: Path, shape: tuple[int, int], rng: np.random.Generator) -> dict[str, np.ndarray]:
    """A folder without an empty room only has holes cut in it."""
    is_render = (folder / "empty.jpg").exists()
    kind = rng.choice(list(KINDS), p=list(KINDS.values())) if is_render else "cut"
    image = goal = read_picture(folder / ("empty.jpg" if kind == "empty" else "furnished.jpg"))
    mask = read_picture(folder / {"thinned": "thinned_mask.png", "cut": "classes.png"}.get(kind, "mask.png"))
    if kind in ("emptied", "thinned"):
        goal = _exposed_like(read_picture(folder / ("empty.jpg" if kind == "emptied" else "thinned.jpg")), image, mask)
    layout, width = layout_text.read(folder / "layout.txt"), int(rng.choice(ZOOMS if is_render else ZOOMS[3:]))
    stretch = Stretch.draw(layout, rng)
    rows, columns = _window(mask if kind != "cut" else mask <= Surface.FLOOR, stretch, width, shape, rng)
    sources = stretch.sources(rows, columns, width, WIDTH)
    grade, uneven = Grade.draw(rng), stains(shape, rng) if is_render and rng.random() < 0.4 else None

    def seen(picture: np.ndarray) -> np.ndarray:
        window = sphere.sample(
            cv2.blur(picture, (2, 2)) if width < 700 else picture, *(s + 0.5 * (width < 700) for s in sources)
        )
        return grade(window if uneven is None else cv2.multiply(window, uneven, scale=1 / 128))

    if kind == "cut":
        hole = blobs(shape, rng)
        hole &= sphere.sample(mask, *sources, cv2.INTER_NEAREST) != Surface.FURNITURE if rng.random() < 0.85 else hole
    else:
        hole = _painted(sphere.sample(mask, *sources) > 0, rng)
    planes, shown = RoomPlanes(_perturbed(stretch.layout(layout), rng), width), seen(image)
    relight = np.array(kind in ("emptied", "thinned") or (not is_render and rng.random() < 0.2))
    pictures = {"image": shown, "goal": shown if goal is image else seen(goal)}
    return {**pictures, "hole": hole, "relight": relight, **layout_guides(planes, rows, columns)}


def _exposed_like(picture: np.ndarray, furnished: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Furniture dims the whole room a little. That is no shadow, so it stays."""
    ratios = ((furnished[::8, ::8] + 1.0) / (picture[::8, ::8] + 1.0))[mask[::8, ::8] == 0]
    return cv2.transform(picture, np.diag(np.median(ratios, axis=0))) if len(ratios) else picture


def _window(
    wanted: np.ndarray, stretch: Stretch, width: int, shape: tuple[int, int], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns round a wanted pixel."""
    coarse = sphere.sample(wanted.view(np.uint8), *stretch.sources(np.arange(32), np.arange(64), 64, WIDTH), 0)
    cells = np.argwhere(coarse if coarse.any() else np.ones_like(coarse))
    row, column = (cells[rng.integers(len(cells))] + 0.5) * width / 64 + rng.normal(0, shape[0] / 10, 2)
    top = int(np.clip(row - shape[0] / 2, 0, width // 2 - shape[0]))
    return top + np.arange(shape[0]), int(column) - shape[1] // 2 + np.arange(shape[1])


def _painted(mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As someone would paint it: tightly, with a margin, or over the gaps between legs."""

    def disc(radius: int) -> np.ndarray:
        return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)

    grown = cv2.dilate(mask.view(np.uint8), disc(int(rng.choice([0, 0, 1, 2, 3, 6]))))
    return (cv2.morphologyEx(grown, cv2.MORPH_CLOSE, disc(7)) if rng.random() < 0.3 else grown) > 0


def _perturbed(layout: Layout, rng: np.random.Generator) -> Layout:
    """An estimated layout is never exact."""
    doubt, corners = rng.choice([0.002, 0.01, 0.02, 0.06]), np.array([wall.ends[0] for wall in layout.walls])
    corners = corners * np.exp(rng.normal(0, doubt) + rng.normal(0, doubt / 2, (len(corners), 1)))
    height = layout.walls[0].height * np.exp(rng.normal(0, doubt / 2))
    ends = zip(layout.walls, corners, np.roll(corners, -1, axis=0), strict=True)
    return Layout(tuple(replace(w, a=point(a, w.floor), b=point(b, w.floor), height=height) for w, a, b in ends))

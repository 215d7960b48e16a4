"""Repeating textures: photographs from a folder where one fits, and procedural ones otherwise."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from roomwright.scene.formats import IMAGE_SUFFIXES
from roomwright.training.homes.dice import Dice
from roomwright.training.homes.materials import Material, any_colour, pale

# The prefixes of the photographs that can stand for a pattern, where they differ from its name.
PHOTO_PREFIXES = {"boards": ("woodfloor", "woodpanel"), "parquet": ("woodfloor",)}
PHOTO_SHARE = 0.6


class Patterns:
    """Photographs are named by what they show, as in `brick_red.jpg`."""

    def __init__(self, folder: Path | None = None) -> None:
        self._photos = sorted(p for p in folder.iterdir() if p.suffix.lower() in IMAGE_SUFFIXES) if folder else []

    def albedo(self, material: Material, size: int) -> np.ndarray:
        """(size, size, 3), linear."""
        assert material.pattern is not None
        dice = Dice(material.seed)
        prefixes = PHOTO_PREFIXES.get(material.pattern, (material.pattern,))
        photos = [path for path in self._photos if path.name.split("_")[0].lower() in prefixes]
        if dice.chance(PHOTO_SHARE) and photos:
            image = _photograph(dice.choice(photos), size)
        else:
            image = _DRAWERS[material.pattern](dice, size)
            image = np.broadcast_to(image.reshape(size, size, -1), (size, size, 3))
        if material.pattern in ("boards", "wood") and dice.chance(0.5):
            image = image.transpose(1, 0, 2)
        if material.tinted:
            image = image * (material.colour / (np.array(cv2.mean(np.ascontiguousarray(image))[:3]) + 1e-6))
        return np.clip(image, 0.004, 0.9).astype(np.float32)


@lru_cache(maxsize=128)
def _photograph(path: Path, size: int) -> np.ndarray:
    with Image.open(path) as image:
        return (
            np.asarray(image.convert("RGB").resize((size, size), Image.Resampling.LANCZOS), np.float32) / 255
        ) ** 2.2


def _random(dice: Dice, *shape: int) -> np.ndarray:
    return np.random.default_rng(dice.new_seed()).standard_normal(shape, np.float32)


def _noise(dice: Dice, size: int, rows: int, columns: int) -> np.ndarray:
    """Smooth noise that repeats, with that many cells down and across."""
    x, y = _grid(size)
    return cv2.remap(_random(dice, rows, columns), x * columns, y * rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)


def _clouds(dice: Dice, size: int) -> np.ndarray:
    return np.sum([_noise(dice, size, cells, cells) / cells**0.4 for cells in (3, 8, 24, 80)], axis=0)


@lru_cache(maxsize=4)
def _grid(size: int) -> tuple[np.ndarray, ...]:
    return tuple(np.meshgrid(*[(np.arange(size, dtype=np.float32) + 0.5) / size] * 2))


def _grain(dice: Dice, size: int) -> np.ndarray:
    rings = np.sin(5 * _noise(dice, size, 14, 2))
    return np.exp(0.09 * rings + 0.1 * _noise(dice, size, 60, 3) + 0.07 * _noise(dice, size, 300, 12))


def _courses(dice: Dice, size: int, rows: int, columns: int, stagger: float, joint: float) -> tuple[np.ndarray, ...]:
    """For each pixel: the number of its block, and how much of it is joint."""
    x, y = _grid(size)
    row = (y * rows).astype(int)
    along = x * columns + row * stagger
    gap = np.minimum(np.abs(along - np.rint(along)) / columns, np.abs(y * rows - np.rint(y * rows)) / rows)
    mortar = np.clip((joint - gap) * size + 0.5, 0, min(1.0, 2 * joint * size + 0.25))
    return row * columns + along.astype(int) % columns, mortar


def _boards(dice: Dice, size: int) -> np.ndarray:
    rows = dice.randint(8, 22)
    block, joint = _courses(dice, size, rows, dice.randint(1, 3), dice.uniform(0.3, 0.45), 0.0007)
    tone = np.exp(dice.uniform(0.05, 0.25) * _random(dice, 3 * rows))
    slipped = (np.arange(size) + block * 97) % size
    return np.take_along_axis(_grain(dice, size), slipped, axis=1) * tone[block] * (1 - 0.7 * joint)


def _parquet(dice: Dice, size: int) -> np.ndarray:
    count, (x, y) = dice.choice([4, 6]), _grid(size)
    block, joint = _courses(dice, size, count * 4, count, 0, 0.0006)
    strips = _grain(dice, size) * np.exp(0.18 * _random(dice, 4 * count**2))[block] * (1 - 0.6 * joint)
    return np.where(((x * count).astype(int) + (y * count).astype(int)) % 2, strips, strips.T)


def _tiles(dice: Dice, size: int) -> np.ndarray:
    count, (x, y) = dice.choice([2, 4, 4, 6, 8, 10]), _grid(size)
    oblong = dice.chance(0.3)
    block, joint = _courses(dice, size, count * (1 + oblong), count, 0.5 * oblong, dice.uniform(0.001, 0.003))
    face = np.exp(dice.uniform(0, 0.15) * _random(dice, 200)[block] + dice.uniform(0, 0.2) * _clouds(dice, size))
    colour = np.array(dice.choice([pale, pale, any_colour])(dice))
    if not oblong and dice.chance(0.15):
        colour = np.where(
            (((x * count).astype(int) + (y * count).astype(int)) % 2)[..., None], colour, any_colour(dice)
        )
    return face[..., None] * colour * (1 - joint[..., None]) + joint[..., None] * dice.uniform(0.05, 0.6)


def _brick(dice: Dice, size: int) -> np.ndarray:
    block, joint = _courses(dice, size, 20, 7, 0.5, 0.003)
    face = np.exp(0.22 * _random(dice, 140)[block] + 0.2 * _clouds(dice, size))[..., None] * [0.35, 0.14, 0.09]
    return face * (1 - joint[..., None]) + joint[..., None] * np.array([0.4, 0.25, 0.2]) * dice.uniform(0.3, 1.2)


def _motif(dice: Dice, size: int, colours: list[tuple[float, float, float]]) -> np.ndarray:
    """Stripes, lattices, dots or mirrored blots."""
    count, (x, y) = dice.choice([2, 3, 4, 6, 8]), _grid(size)
    u, v = (np.abs(axis * count % 1 * 2 - 1) for axis in (x, y))
    blots = cv2.remap(_random(dice, 7, 7), 1 + u * 4, 1 + v * 4, cv2.INTER_CUBIC) * 0.3 + 0.5
    field = dice.choice([u, np.abs(u - v), np.hypot(u, v), (u + v) / 2, blots, blots, blots])
    return np.array(colours, np.float32)[(field * len(colours)).astype(int) % len(colours)]


def _wallpaper(dice: Dice, size: int) -> np.ndarray:
    ground, strength = np.array(pale(dice)), dice.uniform(0.2, 1)
    return ground + strength * (_motif(dice, size, [pale(dice), any_colour(dice), pale(dice)]) - ground)


def _rug(dice: Dice, size: int) -> np.ndarray:
    colours = [any_colour(dice) for _ in range(dice.randint(1, 4))]
    return _motif(dice, size, [*colours, pale(dice)]) * np.exp(0.12 * _random(dice, size, size, 1))


def _art(dice: Dice, size: int) -> np.ndarray:
    colours = np.array([any_colour(dice) if index % 3 else pale(dice) for index in range(6)], np.float32)
    field = _noise(dice, size, dice.randint(3, 7), dice.randint(2, 6)) * 1.5 + _clouds(dice, size) * dice.random()
    return colours[np.floor(field).astype(int) % 6]


def _mottled(coarse: float, fine: float) -> Callable[[Dice, int], np.ndarray]:
    return lambda dice, size: 0.5 * np.exp(coarse * _clouds(dice, size) + fine * _noise(dice, size, 200, 200))


_DRAWERS: dict[str, Callable[[Dice, int], np.ndarray]] = {
    "art": _art,
    "boards": _boards,
    "brick": _brick,
    "carpet": _mottled(0.08, 0.18),
    "concrete": _mottled(0.22, 0.06),
    "fabric": _mottled(0.03, 0.14),
    "leather": _mottled(0.12, 0.04),
    "marble": lambda dice, size: 0.3 + 0.45 * np.abs(np.sin(2.5 * _clouds(dice, size))) ** 0.3,
    "parquet": _parquet,
    "plaster": _mottled(0.05, 0.02),
    "rug": _rug,
    "stone": _mottled(0.45, 0.15),
    "tiles": _tiles,
    "wallpaper": _wallpaper,
    "wood": _grain,
}

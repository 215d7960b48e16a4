"""Making a render look like another room, taken by a real camera."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from roomwright.scene import Layout, sphere
from roomwright.scene.layout import Point, point, rotation_z
from roomwright.training.pictures.labelled import UNKNOWN


@dataclass(frozen=True, eq=False)
class Stretch:
    """A room pulled along its two axes, turned and perhaps mirrored, which a panorama allows without knowing depth."""

    matrix: np.ndarray

    @staticmethod
    def draw(layout: Layout, rng: np.random.Generator) -> Stretch:
        x, y = max(layout.walls, key=lambda wall: wall.length).direction
        factors = np.exp(rng.uniform(-0.25, 0.35, 2)) * np.array([rng.choice([-1, 1]), 1])
        return Stretch(rotation_z(rng.uniform(0, 2 * np.pi)) @ np.diag([*factors, 1]) @ rotation_z(np.arctan2(y, x)).T)

    def sources(self, rows: np.ndarray, columns: np.ndarray, width: int, source: int) -> tuple[np.ndarray, np.ndarray]:
        """Where the pixels of a stretched panorama `width` wide come from, in one that is `source` wide."""
        x, y = np.linalg.solve(self.matrix[:2, :2], sphere.headings(width)[columns % width].T).astype(np.float32)
        slopes = np.tan(sphere.latitude(rows, width // 2)).astype(np.float32)
        u, v = sphere.project(x[None], y[None], slopes[:, None], source)
        return np.broadcast_to(u, v.shape), v

    def layout(self, layout: Layout) -> Layout:
        def move(old: Point) -> Point:
            return point(self.matrix @ old, old[2])

        walls = tuple(replace(wall, a=move(wall.a), b=move(wall.b)) for wall in layout.walls)
        growth = {new.id: new.length / old.length for old, new in zip(layout.walls, walls, strict=True)}
        openings = [replace(o, position=move(o.position), width=o.width * growth[o.wall0]) for o in layout.openings]
        walls = walls if np.linalg.det(self.matrix) > 0 else tuple(wall.reversed() for wall in walls[::-1])
        return Layout(walls, tuple(openings))


@dataclass(frozen=True, eq=False)
class Grade:
    """Another saturation, exposure, white balance and contrast. `curves` is (256, 1, 3)."""

    mixing: np.ndarray
    curves: np.ndarray

    @staticmethod
    def draw(rng: np.random.Generator) -> Grade:
        strength = rng.choice([0.5, 1, 1, 2])
        saturation, warmth = rng.uniform(0.5, 1.3), rng.normal(0.02, 0.08) * strength
        gains = rng.normal(0, 0.14) * strength + warmth * np.array([1, 0.3, -1.3]) + rng.normal(0, 0.02, 3)
        curves = np.clip(np.linspace(0, 1, 256)[:, None, None] * np.exp(gains), 0, 1) ** np.exp(rng.normal(0.15, 0.3))
        curves += rng.uniform(-0.2, 0.5) * strength * (curves * curves * (3 - 2 * curves) - curves)
        return Grade(saturation * np.eye(3) + (1 - saturation) / 3, np.rint(255 * curves).astype(np.uint8))

    def __call__(self, image: np.ndarray) -> np.ndarray:
        return cv2.LUT(cv2.transform(image, self.mixing), self.curves)


@cache
def _grain() -> np.ndarray:
    return np.random.default_rng(0).normal(128, 32, (1024, 1536, 3)).clip(0, 255).astype(np.uint8)


def stains(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Uneven brightness at three scales, as an image in which 128 changes nothing."""
    field: np.ndarray = np.zeros((1, 1), np.float32)
    for cells in (6, 40, 160):
        field = cv2.resize(field, (cells, cells // 2), interpolation=cv2.INTER_CUBIC)
        field += rng.standard_normal(field.shape, np.float32) * rng.exponential(0.025)
    gains = cv2.resize(np.clip(128 * np.exp(field), 0, 255).astype(np.uint8), (shape[1], shape[0]))
    return cv2.cvtColor(gains, cv2.COLOR_GRAY2RGB)


def blobs(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """A mask of a few convex shapes."""
    mask = np.zeros(shape, np.uint8)
    for _ in range(rng.integers(1, 5)):
        centre = rng.uniform(0.15, 0.85, 2) * shape[::-1]
        size = rng.uniform(0.05, 0.26) * shape[0] * rng.uniform(0.6, 1.3, 2)
        cv2.fillConvexPoly(mask, cv2.convexHull((centre + size * rng.uniform(-1, 1, (14, 2))).astype(np.int32)), (1,))
    return mask > 0


def obstructed(image: np.ndarray, classes: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """With shapes in the way that say nothing of the room, as a person or a blanked face would. They have no class."""
    mask = np.roll(blobs(image.shape[:2], rng), rng.integers(image.shape[1]), axis=1)
    mask[: int(len(mask) * rng.uniform(0.2, 0.5))] = False
    cover = np.roll(image, rng.integers(60, len(image) - 60), axis=0)[:, ::-1]
    colour = 255 * rng.random() * rng.uniform(0.4, 1, 3)
    cover = np.broadcast_to(colour.astype(np.uint8), image.shape) if rng.random() < 0.5 else cover
    hidden = sphere.resized(mask.view(np.uint8), classes.shape[1]) > 0
    return np.where(mask[..., None], cover, image), np.where(hidden, np.uint8(UNKNOWN), classes)


def as_frame(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As a camera on glasses takes it: at times smeared by a turn of the head, dim, or grey."""
    if rng.random() < 0.3:
        image = cv2.blur(image, (2 * int(rng.integers(1, 4)) + 1, 1))
    image = photographed(cv2.convertScaleAbs(image, alpha=min(rng.uniform(0.35, 1.8), 1)), rng, nadir_share=0)
    return cv2.transform(image, np.full((3, 3), 1 / 3)) if rng.random() < 0.35 else image


def photographed(image: np.ndarray, rng: np.random.Generator, nadir_share: float = 0.25) -> np.ndarray:
    """Graded, with other sharpness, stains, noise, JPEG and at times something at the nadir."""
    height, width = image.shape[:2]
    image = Grade.draw(rng)(cv2.multiply(image, stains(image.shape, rng), scale=1 / 128))
    sharpen, noise, (top, left) = rng.uniform(-0.7, 0.8), rng.exponential(0.055), rng.integers(512, size=2)
    image = cv2.addWeighted(image, 1 + sharpen, cv2.blur(image, (int(rng.choice([3, 5])),) * 2), -sharpen, 0)
    image = cv2.addWeighted(image, 1, _grain()[top : top + height, left : left + width], noise, -128 * noise)
    if rng.random() < nadir_share:
        image[int(height * rng.uniform(0.86, 0.96)) :] = int(255 * rng.random() ** 2)
    if rng.random() < 0.6:
        return image
    decoded = cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 95))])[1], 1)
    assert decoded is not None
    return decoded

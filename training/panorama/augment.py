"""Making a render look like another room, taken by a real camera."""

from dataclasses import replace

import cv2
import numpy as np

from roomwright.scene import Layout, sphere
from roomwright.scene.layout import Point, point, rotation_z
from roomwright.training.panorama.sources import Labelled


def stretched(room: Labelled, rng: np.random.Generator) -> Labelled:
    """The room pulled along its two axes and turned, which a panorama allows without knowing depth."""
    image, layout = room.image, room.layout
    x, y = max(layout.walls, key=lambda wall: wall.length).direction
    axes = rotation_z(np.arctan2(y, x))
    matrix = rotation_z(rng.uniform(0, 2 * np.pi)) @ np.diag([*np.exp(rng.uniform(-0.25, 0.35, 2)), 1]) @ axes.T
    sources = sphere.all_directions(image.shape[1]).astype(np.float32) @ np.linalg.inv(matrix).T.astype(np.float32)

    def move(old: Point) -> Point:
        return point(matrix @ old, old[2])

    walls = tuple(replace(wall, a=move(wall.a), b=move(wall.b)) for wall in layout.walls)
    growth = {new.id: new.length / old.length for old, new in zip(layout.walls, walls, strict=True)}
    openings = tuple(replace(o, position=move(o.position), width=o.width * growth[o.wall0]) for o in layout.openings)
    return Labelled(
        sphere.look_at(image, sources, cv2.INTER_CUBIC),
        sphere.look_at(room.surfaces, sources, cv2.INTER_NEAREST),
        Layout(walls, openings),
        sphere.look_at(room.trust[None], sources[:1])[0],
        room.exact,
    )


def photographed(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Other exposure, white balance, contrast and sharpness, with stains, noise, JPEG and something at the nadir."""
    height, width = image.shape[:2]
    colours = image.astype(np.float32) / 255
    for cells in (6, 40, 160):
        blotches = rng.normal(0, rng.exponential(0.025), (cells // 2, cells)).astype(np.float32)
        colours *= np.exp(cv2.resize(blotches, (width, height), interpolation=cv2.INTER_CUBIC))[..., None]
    grey = colours.mean(axis=2, keepdims=True)
    colours = grey + (colours - grey) * rng.uniform(0.5, 1.3)
    warmth, exposure = rng.normal(0.02, 0.08), rng.normal(0, 0.16)
    gains = np.exp(exposure + warmth * np.array([1, 0.3, -1.3]) + rng.normal(0, 0.02, 3)).astype(np.float32)
    colours = np.clip(colours * gains, 0, 1) ** np.float32(np.exp(rng.normal(0.15, 0.3)))
    colours += (colours - cv2.GaussianBlur(colours, (0, 0), rng.uniform(0.7, 3))) * rng.uniform(-0.3, 0.8)
    colours += rng.standard_normal(colours.shape, np.float32) * rng.exponential(0.007)
    if rng.random() < 0.25:
        colours[int(height * rng.uniform(0.86, 0.96)) :] = rng.random() ** 2
    pixels = np.rint(np.clip(colours, 0, 1) * 255).astype(np.uint8)
    decoded = cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 99))])[1], 1)
    assert decoded is not None
    return decoded

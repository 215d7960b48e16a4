"""The panoramas of Structured3D, for those who hold its licence."""

from pathlib import Path

import cv2
import numpy as np
import shapely
from PIL import Image

from roomwright.scene import Layout, RoomwrightError, sphere
from roomwright.scene.formats import naming
from roomwright.scene.layout import loop_of_walls
from roomwright.scene.sight import Surface
from roomwright.training.pictures.labelled import UNKNOWN, WIDTH, Labelled

# Structured3D has NYUv2's 40 classes. Cabinets, lamps and "other structure" may be fixed or loose.
NYU_CLASSES = {
    Surface.WALL: (1,), Surface.FLOOR: (2,), Surface.CEILING: (22,), Surface.DOOR: (8,), Surface.WINDOW: (9, 13),
    Surface.FIXTURE: (12, 16, 24, 28, 33, 34, 36), UNKNOWN: (0, 3, 35, 38),
}  # fmt: skip


def structured3d_views(root: Path) -> list[Path]:
    """Each room's `panorama/full` folder, which holds it with all its furniture."""
    if not (views := sorted(root.glob("scene_*/2D_rendering/*/panorama/full"))):
        raise RoomwrightError(f"{root}: This is not Structured3D: it has no scene_*/2D_rendering/*/panorama/full.")
    return views


def structured3d_room(view: Path) -> Labelled:
    with naming(view):
        try:
            with Image.open(view / "rgb_rawlight.png") as colours, Image.open(view / "semantic.png") as classes:
                image, numbers = np.asarray(colours.convert("RGB")), np.asarray(classes)
            layout = _from_corner_pixels(np.loadtxt(view.with_name("layout.txt")).reshape(-1, 2, 2), image.shape[1])
        except ValueError as error:
            raise RoomwrightError(f"Its layout.txt is not a list of corners ({error}).") from error
    lookup = np.full(256, Surface.FURNITURE, np.uint8)
    for surface, members in NYU_CLASSES.items():
        lookup[list(members)] = surface
    surfaces = cv2.resize(lookup[numbers], (WIDTH, WIDTH // 2), interpolation=cv2.INTER_NEAREST_EXACT)
    # The data set has a few rooms whose camera stands outside them.
    is_inside = shapely.contains_xy(shapely.Polygon([wall.ends[0] for wall in layout.walls]), 0, 0)
    return Labelled(sphere.resized(image, WIDTH), surfaces, layout, np.full(WIDTH, is_inside, np.float32))


def _from_corner_pixels(corners: np.ndarray, width: int, camera_height: float = 1.6) -> Layout:
    """`corners` (n, 2, 2) holds the pixel of each at the ceiling and at the floor, from left to right."""
    upper, lower = sphere.directions(corners[..., 0], corners[..., 1], width).transpose(1, 0, 2)
    spots = lower[:, :2] * -camera_height / lower[:, 2:]
    ceiling = np.median(np.linalg.norm(spots, axis=1) * upper[:, 2] / np.linalg.norm(upper[:, :2], axis=1))
    return Layout(tuple(loop_of_walls(spots[::-1], -camera_height, camera_height + ceiling)))

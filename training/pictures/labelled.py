"""A panorama with its labels, and the folder that keeps them."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from roomwright.scene import Layout, save
from roomwright.scene.formats import layout_text

WIDTH = 1024
UNKNOWN = 255


@dataclass(frozen=True, eq=False)
class Labelled:
    """A picture WIDTH wide. `surfaces` may be UNKNOWN. `trust` (WIDTH,) weighs the layout's boundaries.

    A render's labels are exact, so it has no `trust`. The openings and scale of others are not to be learnt.
    """

    image: np.ndarray
    surfaces: np.ndarray
    layout: Layout
    trust: np.ndarray | None

    def write(self, folder: Path) -> None:
        Image.fromarray(self.image).save(folder / "furnished.jpg", quality=98, subsampling=0)
        Image.fromarray(self.surfaces).save(folder / "classes.png")
        save(self.layout, folder / "layout.txt")
        if self.trust is not None:
            np.savetxt(folder / "trust.txt", self.trust, "%.3f")

    @staticmethod
    def read(folder: Path) -> Labelled:
        trust = np.loadtxt(path, np.float32) if (path := folder / "trust.txt").exists() else None
        image, surfaces = read_picture(folder / "furnished.jpg"), read_picture(folder / "classes.png")
        return Labelled(image, surfaces, layout_text.read(folder / "layout.txt"), trust)


def read_picture(path: Path) -> np.ndarray:
    """Colours from a JPEG, and one channel from a PNG."""
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB if path.suffix == ".jpg" else 0)
    assert pixels is not None
    return pixels

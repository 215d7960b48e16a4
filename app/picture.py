"""The panorama on the screen, with the removals in it."""

from dataclasses import replace

import cv2
import numpy as np

from roomwright.scene import Panorama
from roomwright.scene.panorama import as_rgb8
from roomwright.scene.patch import Patch, apply_patches

SMALLEST_LEVEL = 1024


class Picture:
    """A level, whole panorama for the screen, as it was and as it is, each at several sizes."""

    def __init__(self, panorama: Panorama) -> None:
        self.original = [panorama.rgb if panorama.covered is None else panorama.rgb * panorama.covered[..., None]]
        while self.original[-1].shape[1] >= 2 * SMALLEST_LEVEL:
            self.original.append(_halved(self.original[-1]))
        self.current = [level.copy() for level in self.original]
        self.patches: list[Patch] = []

    def show(self, patches: list[Patch]) -> None:
        """Only the rows that patches cover are worked on, and they are put in place together."""
        changed = [patch.region for patch in (*patches, *self.patches)]
        self.patches, block = patches, 2 ** len(self.current)
        top = min(region.top for region in changed) // block * block
        bottom = -(-max(region.top + region.height for region in changed) // block) * block
        rows = self.original[0][top:bottom].copy()
        moved = (replace(p, region=replace(p.region, top=p.region.top - top)) for p in patches)
        apply_patches(rows, [replace(p, colours=as_rgb8(p.colours), before=as_rgb8(p.before)) for p in moved])
        self.current[0][top:bottom] = rows
        for level, (larger, smaller) in enumerate(zip(self.current, self.current[1:], strict=False)):
            smaller[top >> level + 1 : bottom >> level + 1] = _halved(larger[top >> level : bottom >> level])


def _halved(image: np.ndarray) -> np.ndarray:
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)

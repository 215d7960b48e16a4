"""What the user has removed from a panorama, and the picture that results."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from roomwright.scene import Layout, Panorama, sphere
from roomwright.scene.panorama import as_rgb8
from roomwright.scene.patch import Patch
from roomwright.scene.rooms import camera_room
from roomwright.scene.sight import nearest_walls
from roomwright.scene.strokes import Strokes, painted

ROUGH_WIDTH = 1024
FILLS_KEPT = 3
SMALLEST_LEVEL = 1024


@dataclass(frozen=True, eq=False)
class Removal:
    """One connected mask, painted in one or more `sittings`. Its fill follows from the layout, and is kept by it."""

    sittings: tuple[Strokes, ...]
    keep_shadows: bool
    _fills: dict[Hashable, Patch] = field(default_factory=dict)

    def mask(self, width: int) -> np.ndarray:
        return np.stack([painted(strokes, width) for strokes in self.sittings]).max(axis=0)

    @cached_property
    def _columns(self) -> np.ndarray:
        return self.mask(ROUGH_WIDTH).max(axis=0)

    def touches(self, other: "Removal") -> bool:
        grown = cv2.dilate(self.mask(ROUGH_WIDTH).view(np.uint8), np.ones((5, 5), np.uint8))
        return bool(grown[other.mask(ROUGH_WIDTH)].any())

    def _footing(self, layout: Layout) -> Hashable:
        """The parts of a layout that the fill leans on."""
        if not layout.walls:
            return None
        room = camera_room(layout)
        seen, _ = nearest_walls(room.walls, sphere.headings(ROUGH_WIDTH)[self._columns])
        return room.floor, room.ceiling, frozenset((room.walls[index].a, room.walls[index].b) for index in seen)

    def is_filled_for(self, layout: Layout) -> bool:
        return not layout.walls or self._footing(layout) in self._fills

    def fill(self, layout: Layout) -> Patch:
        """The fill for that layout, or until there is one, the latest."""
        return self._fills.get(self._footing(layout)) or next(reversed(self._fills.values()))

    def keep_fill(self, layout: Layout, patch: Patch) -> None:
        self._fills[self._footing(layout)] = patch
        if len(self._fills) > FILLS_KEPT:
            del self._fills[next(iter(self._fills))]


class Picture:
    """A level, whole panorama for the screen, as it was and as it is, each at several sizes."""

    def __init__(self, panorama: Panorama) -> None:
        self.original = [panorama.rgb if panorama.covered is None else panorama.rgb * panorama.covered[..., None]]
        while self.original[-1].shape[1] >= 2 * SMALLEST_LEVEL:
            self.original.append(_halved(self.original[-1]))
        self.current = [level.copy() for level in self.original]
        self._patches: list[Patch] = []

    def show(self, patches: list[Patch]) -> bool:
        """Whether anything changed. Only the rows that the changed patches cover are worked on."""
        changed = [patch.region for patch in set(patches) ^ set(self._patches)]
        if not changed:
            return False
        self._patches, block = patches, 2 ** len(self.current)
        top = min(region.top for region in changed) // block * block
        bottom = -(-max(region.top + region.height for region in changed) // block) * block
        self.current[0][top:bottom] = self.original[0][top:bottom]
        for patch in patches:
            replace(patch, colours=as_rgb8(patch.colours)).apply(self.current[0])
        for level, (larger, smaller) in enumerate(zip(self.current, self.current[1:], strict=False)):
            smaller[top >> level + 1 : bottom >> level + 1] = _halved(larger[top >> level : bottom >> level])
        return True


def _halved(image: np.ndarray) -> np.ndarray:
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)

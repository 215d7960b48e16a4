"""Between a photograph's own pixels, which may be tilted or cropped, and the level whole sphere that we work on."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from roomwright.scene import sphere
from roomwright.scene.panorama import Panorama
from roomwright.scene.patch import BAND, Patch, apply_patches


@dataclass(frozen=True, eq=False)
class Levelling:
    """`turn` (3, 3) takes directions in the photograph to level ones. It is None if they are level already."""

    source: Panorama
    turn: np.ndarray | None = None

    @property
    def changes_nothing(self) -> bool:
        return self.turn is None and self.source.crop is None

    @property
    def tilt(self) -> float:
        """In degrees."""
        return 0.0 if self.turn is None else float(np.degrees(np.arccos(min(self.turn[2, 2], 1))))

    def level(self) -> Panorama:
        """Where a cropped photograph shows nothing, its edge is drawn out, and `covered` says so."""
        if self.changes_nothing:
            return self.source
        pixels = self._levelled(self.source.on_sphere(self.source.pixels, "edge"), cv2.INTER_CUBIC)
        covered = self.level_mask(np.ones(self.source.pixels.shape[:2], bool)) if self.source.crop else None
        return Panorama(pixels, path=self.source.path, covered=covered)

    def level_mask(self, mask: np.ndarray) -> np.ndarray:
        """Of a mask of the photograph's size."""
        if self.changes_nothing:
            return mask
        return self._levelled(self.source.on_sphere(mask.astype(np.uint8) * 255, "constant"), cv2.INTER_LINEAR) > 0

    def source_mask(self, mask: np.ndarray) -> np.ndarray:
        """Of a level mask of the sphere's size."""
        if self.changes_nothing:
            return mask
        whole = mask if self.turn is None else _turned(mask.view(np.uint8), self.turn, cv2.INTER_NEAREST) > 0
        return self.source.region.cut(whole)

    def restored(self, patches: list[Patch], within: np.ndarray | None = None) -> Panorama:
        """The photograph with patches of the level image. Only their pixels, or those `within`, change."""
        if self.changes_nothing:
            pixels = self.source.pixels.copy()
            apply_patches(pixels, patches)
            return replace(self.source, pixels=pixels)
        level = self.level().pixels
        changed = np.zeros(level.shape[:2], bool)
        apply_patches(level, patches)
        for patch in patches:
            patch.region.paste(changed, patch.changed | patch.region.cut(changed))
        back = level if self.turn is None else _turned(level, self.turn, cv2.INTER_CUBIC)
        pixels, where = self.source.pixels.copy(), self.source_mask(changed) if within is None else within
        np.copyto(pixels[..., :3], self.source.region.cut(back)[..., :3], where=where[..., None])
        return replace(self.source, pixels=pixels)

    def _levelled(self, image: np.ndarray, interpolation: int) -> np.ndarray:
        return image if self.turn is None else _turned(image, self.turn.T, interpolation)


def turn_to_level(up: np.ndarray) -> np.ndarray:
    """The least rotation that takes a unit vector to z."""
    bearing, angle = np.arctan2(up[1], up[0]), np.arccos(np.clip(up[2], -1, 1))
    return cv2.Rodrigues(angle * np.array([np.sin(bearing), -np.cos(bearing), 0]))[0]


def _turned(image: np.ndarray, matrix: np.ndarray, interpolation: int) -> np.ndarray:
    """Each direction shows what `image` has at `matrix` times it. In bands, to bound the memory."""
    height, width = image.shape[:2]
    result, columns = np.empty_like(image), np.arange(width, dtype=np.float32)[None]
    for top in range(0, height, BAND):
        rays = sphere.directions(columns, np.arange(top, min(top + BAND, height), dtype=np.float32)[:, None], width)
        result[top : top + BAND] = sphere.look_at(image, cv2.transform(rays, matrix), interpolation)
    return result

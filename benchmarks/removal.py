"""Removal beside OpenCV's Telea inpainting: renders of unseen rooms against the same rooms empty, and time at 8K."""

import time

import cv2
import numpy as np

from roomwright import resources
from roomwright.inference import estimate_layout, remove
from roomwright.scene import Panorama, load, load_mask, sphere
from seeds import rendered_rooms

TELEA_RADIUS = 5
# Centre and half sizes, in widths of the sample.
MASKS = {"vase": ((0.45, 0.33), (0.01, 0.015)), "armchair": ((0.765, 0.366), (0.075, 0.06))}


def telea(pixels: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return cv2.inpaint(pixels, mask.astype(np.uint8), TELEA_RADIUS, cv2.INPAINT_TELEA)


def psnr(fill: np.ndarray, empty: np.ndarray, mask: np.ndarray) -> float:
    """Furniture dims the whole room a little, which no removal undoes, so the exposures are matched first."""
    gains = np.median((fill[~mask] + 1.0) / (empty[~mask] + 1.0), axis=0)
    return float(10 * np.log10(255**2 / np.mean((fill - empty * gains) ** 2)))


def main() -> None:
    scores = []
    for _, folder in rendered_rooms(__doc__, 40):
        furnished, empty = load(folder / "furnished.png"), load(folder / "empty.png")
        mask = cv2.dilate(load_mask(folder / "mask.png").view(np.uint8), np.ones((5, 5), np.uint8)) > 0
        if mask.any():
            fills = remove(furnished, estimate_layout(furnished), mask).pixels, telea(furnished.pixels, mask)
            scores.append([psnr(fill, empty.pixels, mask) for fill in fills])
    print("all furniture: {:.1f} dB, Telea {:.1f} dB".format(*np.mean(scores, axis=0)))

    room = Panorama(sphere.resized(load(resources.SAMPLE_PANORAMA).pixels, 8192))
    layout, (v, u) = estimate_layout(room), np.ogrid[:4096, :8192]
    for name, ((x, y), (wide, high)) in MASKS.items():
        mask = ((u / 8192 - x) / wide) ** 2 + ((v / 8192 - y) / high) ** 2 < 1
        times = [time.perf_counter()]
        remove(room, layout, mask)
        times.append(time.perf_counter())
        telea(room.pixels, mask)
        times.append(time.perf_counter())
        print("{} at 8K: {:.2f} s, Telea {:.2f} s".format(name, *np.diff(times)))


if __name__ == "__main__":
    main()

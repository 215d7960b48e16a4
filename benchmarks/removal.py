"""Removal beside OpenCV's Telea inpainting: renders of unseen rooms against the same rooms empty."""

import cv2
import numpy as np

from roomwright.inference import estimate_layout, remove
from roomwright.scene import load, load_mask
from seeds import rendered_rooms

TELEA_RADIUS = 5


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


if __name__ == "__main__":
    main()

"""Filling a hole in a flat texture with overlapping patches of the same texture.

Each patch is chosen on a small copy of the image, where every place can be tried, and is then aligned and copied at
full size. Patches are large, which keeps tiles and boards in line.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from roomwright.inference.progress import Progress
from roomwright.inference.removal.quilt.choosing import Chooser
from roomwright.inference.removal.quilt.cloth import Cloth
from roomwright.inference.removal.quilt.copying import Copier


def quilt(cloth: Cloth, variant: int, device: str | None, progress: Progress) -> np.ndarray:
    """Over the box: the detail, continued through the hole and a little beyond."""
    chooser, copier = Chooser(cloth, variant, device), Copier(cloth)
    total = chooser.waiting.sum()
    # No choice depends on the copying, so that goes on beside it.
    with ThreadPoolExecutor(1) as beside:
        copied = beside.submit(copier.copy, chooser.choose())
        while chooser.waiting.any():
            progress(1 - chooser.waiting.sum() / total, "Filling")
            choice = chooser.choose()
            copied.result()
            copied = beside.submit(copier.copy, choice)
        copied.result()
    return copier.fill

"""Running the network on a photograph. The result is kept for as long as the photograph is."""

from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
import torch

from roomwright import resources
from roomwright.inference.backbone import load_backbone
from roomwright.inference.devices import choose_device, quick_arithmetic
from roomwright.inference.panorama import network
from roomwright.inference.progress import Progress, part, silent
from roomwright.inference.weights import load_network
from roomwright.scene import Panorama, sphere

UNSEEN_DOUBT = 6


@dataclass(frozen=True, eq=False)
class Reading:
    """Probabilities and angles on the network's grid of columns, and half as many rows."""

    latitudes: np.ndarray  # (2, columns): of the ceiling's boundary and the floor's
    deviations: np.ndarray  # (2, columns), in radians
    corners: np.ndarray  # (columns,)
    surfaces: np.ndarray  # (rows, columns, classes), on a grid of its own
    openings: np.ndarray  # (rows, columns, 2): door, window
    camera_height: float


_readings: WeakKeyDictionary[Panorama, Reading] = WeakKeyDictionary()


def read_panorama(panorama: Panorama, device: str | None, progress: Progress) -> Reading:
    if panorama not in _readings:
        _readings[panorama] = read_with(resources.PANORAMA_WEIGHTS, panorama, choose_device(device), progress)
    return _readings[panorama]


@torch.no_grad()
def read_with(weights: Path, panorama: Panorama, device: torch.device, progress: Progress = silent) -> Reading:
    backbone = load_backbone(device, part(progress, 0, 0.3))
    head = load_network(network.PanoramaHead, network.HeadConfig, weights, device)
    small = sphere.resized(panorama.rgb, network.INPUT_WIDTH)
    views = []
    # The backbone sees a seam where there is none, so it looks twice: the second time turned about, in a mirror.
    for index, view in enumerate((small, np.roll(small[:, ::-1], small.shape[1] // 2, axis=1))):
        pixels = network.as_tensor(torch.from_numpy(view)[None].to(device))
        with quick_arithmetic(device):
            features = backbone(pixels, part(progress, 0.3 + 0.35 * index, 0.65 + 0.35 * index))
        views.append(head(features.float(), pixels))
    maps = [
        ((first + second.roll(second.shape[-1] // 2, -1).flip(-1)) / 2)[0]
        for first, second in zip(views[0][:4], views[1][:4], strict=True)
    ]
    rows, spread = _peaks(maps[0].softmax(dim=1).cpu().numpy())
    height = network.OUTPUT_WIDTH // 2
    rows += np.array([[0], [height // 2]])
    if panorama.covered is not None:
        shown = sphere.resized(panorama.covered.view(np.uint8), network.OUTPUT_WIDTH)
        spread *= np.where(np.take_along_axis(shown, np.rint(rows).astype(int), axis=0), 1, UNSEEN_DOUBT)
    return Reading(
        latitudes=sphere.latitude(rows, height),
        deviations=spread * np.pi / height,
        corners=maps[1].sigmoid().cpu().numpy(),
        surfaces=maps[2].softmax(dim=0).permute(1, 2, 0).contiguous().cpu().numpy(),
        openings=maps[3].sigmoid().permute(1, 2, 0).contiguous().cpu().numpy(),
        camera_height=float(views[0].camera_height + views[1].camera_height) / 2,
    )


def _peaks(odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For (2, rows, columns) probabilities: the middle of each column's main peak, and how unsure it is, in rows."""
    rows = np.arange(odds.shape[1])[:, None]
    median = (odds.cumsum(axis=1) >= 0.5).argmax(axis=1)
    near = odds * (np.abs(rows - median[:, None]) <= 2)
    centre = (near * rows).sum(axis=1) / near.sum(axis=1)
    # Even a sure answer is shared between two rows; that much is no doubt.
    unavoidable = 2 * (centre % 1) * (1 - centre % 1)
    return centre, 0.15 + np.maximum((odds * np.abs(rows - centre[:, None])).sum(axis=1) - unavoidable, 0)

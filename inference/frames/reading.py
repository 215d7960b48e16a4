"""Running the frame head on a spread of a recording's frames. The result is kept for as long as the film is."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np
import torch

from roomwright import resources
from roomwright.inference.backbone import load_backbone
from roomwright.inference.devices import choose_device, quick_arithmetic
from roomwright.inference.frames.network import INPUT_SIDE, OUTPUT_SIDE, FrameConfig, FrameHead
from roomwright.inference.panorama.network import as_tensor
from roomwright.inference.progress import Progress, part
from roomwright.inference.review.views import View
from roomwright.inference.weights import load_network
from roomwright.scene import Scan
from roomwright.scene.film import Eye, Film, pinhole_rays

MAX_FRAMES, CANDIDATES = 64, 1500
TURN_WORTH, LEAST_NOVELTY = 1.5, 0.8  # in metres of walking

_views: WeakKeyDictionary[Film, list[View]] = WeakKeyDictionary()


def frame_views(scan: Scan, device: str | None, progress: Progress) -> list[View]:
    if scan.film is None:
        return []
    if scan.film not in _views:
        _views[scan.film] = list(_segmented(scan.film, _spread(scan, scan.film), choose_device(device), progress))
    return _views[scan.film]


def _spread(scan: Scan, film: Film) -> list[tuple[int, Eye]]:
    """Each next frame is the one that is least like those before, in place and direction."""
    indices = range(0, len(film.times), len(film.times) // CANDIDATES + 1)
    posed = [(index, eye) for index in indices if (eye := scan.frame_eye(index)) and abs(eye.ahead[2]) < 0.7]
    looks = np.array([(*eye.position, *TURN_WORTH * eye.ahead) for _, eye in posed]).reshape(-1, 6)
    novelty, chosen = np.full(len(posed), np.inf), list[int]()
    while len(chosen) < MAX_FRAMES and novelty.max(initial=0) > LEAST_NOVELTY:
        chosen.append(int(novelty.argmax()))
        novelty = np.minimum(novelty, np.linalg.norm(looks - looks[chosen[-1]], axis=1))
    return [posed[index] for index in sorted(chosen)]


@torch.no_grad()
def _segmented(film: Film, frames: list[tuple[int, Eye]], device: torch.device, progress: Progress) -> Iterator[View]:
    for number, (index, eye) in enumerate(frames):
        backbone = load_backbone(device, part(progress, 0, 0))
        progress(number / len(frames), "Looking at the frames")
        picture = film.picture(index, INPUT_SIDE)
        pixels = as_tensor(torch.from_numpy(picture)[None].to(device))
        with quick_arithmetic(device):
            features = backbone(pixels)
        found = load_network(FrameHead, FrameConfig, resources.FRAME_WEIGHTS, device)(features.float(), pixels)
        surfaces, openings = (
            odds[0].permute(1, 2, 0).cpu().numpy() for odds in (found.surfaces.softmax(dim=1), found.openings.sigmoid())
        )
        rays = pinhole_rays(OUTPUT_SIDE) @ eye.axes.astype(np.float32)
        yield View(eye.position, rays, surfaces, openings, found.corners[0].sigmoid().cpu().numpy())

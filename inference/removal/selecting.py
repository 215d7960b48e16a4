"""Masks of what is to go: one clicked object, all loose furniture, or the tripod. All are of a level panorama."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from roomwright.inference.devices import choose_device, falls_back_to_cpu, quick_arithmetic
from roomwright.inference.progress import Progress, part
from roomwright.scene import Panorama, sphere
from roomwright.scene.layout import UP
from roomwright.scene.patch import grown
from roomwright.scene.sight import Surface

SAM = "facebook/sam2.1-hiera-tiny"
WIDTH = 2048
CROP, CROP_SLOPE = 1024, 1.3  # its side in pixels, and the tangent of half its field of view
SAME_CROP = np.cos(np.radians(14))
CROPS_KEPT = 6
MARGIN = 5
TRIPOD_ANGLES = (14, 35)  # from the nadir, in degrees
PLAIN_RIM = 12
SURE_OF_FURNITURE = 0.78
UNIT_ODDS, UNIT_WIDTH = 0.7, 41  # of fixture against furniture; the least, in a panorama 1024 pixels round


@dataclass(frozen=True, eq=False)
class _Crop:
    axes: np.ndarray  # right, down and ahead
    embeddings: Any


_crops: WeakKeyDictionary[Panorama, list[_Crop]] = WeakKeyDictionary()


@falls_back_to_cpu
def surface_odds(level: Panorama, device: str | None, progress: Progress) -> np.ndarray:
    from roomwright.inference.panorama.reading import read_panorama

    return read_panorama(level, device, progress).surfaces


def loose_furniture(level: Panorama, device: str | None, progress: Progress) -> np.ndarray:
    """In doubt between furniture and bare surface it goes, and between furniture and a fixture it stays."""
    both = surface_odds(level, device, progress)[..., [Surface.FURNITURE, Surface.FIXTURE]]
    loose, fixed = cv2.split(cv2.resize(both, (1024, 512), interpolation=cv2.INTER_CUBIC))
    goes = (loose > np.maximum(0.35, 1.5 * fixed)) & ~_kitchens(loose, fixed)
    _, blobs = cv2.connectedComponents(goes.view(np.uint8))
    return grown(goes & np.isin(blobs, np.unique(blobs[goes & (loose > SURE_OF_FURNITURE)])), 4)


def _kitchens(loose: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """Fixed units that stand on the floor, and all that is above them: taking that would tear them apart."""
    rows, things = np.arange(len(loose))[:, None], loose + fixed > 0.4
    stacks = np.cumsum(~things, axis=0) * things.shape[1] + np.arange(things.shape[1])  # upright runs of things
    feet = np.zeros(stacks.max() + 1, int)
    np.maximum.at(feet, stacks[things], np.broadcast_to(rows, things.shape)[things])
    # The lower part of a stack says what it stands on.
    base = things & (rows > (feet[stacks] + len(loose) / 2) / 2)
    votes = np.bincount(stacks[base], (fixed - UNIT_ODDS * loose)[base], len(feet))
    units = things & (votes[stacks] > 0) & (rows > 0.54 * len(loose))
    above = np.maximum.accumulate(units[::-1], axis=0)[::-1]
    wrapped = cv2.copyMakeBorder(above.astype(np.uint8), 0, 0, UNIT_WIDTH, UNIT_WIDTH, cv2.BORDER_WRAP)
    for step in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN):
        wrapped = cv2.morphologyEx(wrapped, step, np.ones((1, UNIT_WIDTH), np.uint8))
    return wrapped[:, UNIT_WIDTH:-UNIT_WIDTH] > 0


def tripod(level: Panorama, device: str | None, progress: Progress) -> np.ndarray:
    """A cap round the nadir, out to a logo's rim if there is one, and the legs that reach out of it."""
    grey = sphere.resized(level.rgb, 1024).mean(axis=2)
    angles = np.degrees(sphere.latitude(np.arange(512), 512)) + 90
    rims = np.median(np.abs(grey - np.roll(grey, 3, axis=0)), axis=1) > PLAIN_RIM
    radius = angles[rims & (angles < TRIPOD_ANGLES[1])].max(initial=TRIPOD_ANGLES[0]) + 2.5
    cap = np.repeat((angles < radius)[:, None], 1024, axis=1)
    legs = loose_furniture(level, device, progress) & (angles < TRIPOD_ANGLES[1] + 10)[:, None]
    _, blobs = cv2.connectedComponents((legs & ~cap).view(np.uint8))
    # What runs on beyond a tripod's reach is a rug or a table.
    own = np.setdiff1d(blobs[(angles >= radius) & (angles < radius + 1)], blobs[angles > TRIPOD_ANGLES[1] + 9])
    return cap | np.isin(blobs, own[own > 0])


@falls_back_to_cpu
def clicked_object(level: Panorama, ray: np.ndarray, device: str | None, progress: Progress) -> np.ndarray:
    """SAM 2 offers a part, a whole and a group. The largest that it is sure of, and that is no wall, is taken."""
    import torch

    from roomwright.inference.pretrained import load_pretrained, standardised

    where, crops = choose_device(device), _crops.setdefault(level, [])
    bare = surface_odds(level, device, part(progress, 0, 0.1))[..., : Surface.DOOR].sum(axis=2)
    model = load_pretrained(SAM, "Sam2Model", where, part(progress, 0.1, 0.3))
    if (crop := next((crop for crop in crops if crop.axes[2] @ ray > SAME_CROP), None)) is None:
        progress(0.3, "Looking at the object")
        axes = _axes_towards(ray)
        image = sphere.look_at(sphere.resized(level.rgb, min(level.width, 2 * WIDTH)), _rays(axes, CROP))
        with quick_arithmetic(where), _reporting(model.vision_encoder.backbone.blocks, part(progress, 0.3, 0.9)):
            found = model.get_image_embeddings(
                standardised(torch.from_numpy(image).permute(2, 0, 1)[None].to(where) / 255)
            )
        crops[:] = [crop := _Crop(axes, [embedding.float() for embedding in found]), *crops[: CROPS_KEPT - 1]]
    progress(0.9, "Outlining the object")
    spot = torch.tensor(_pixels(crop.axes, ray, CROP), dtype=torch.float32, device=where)
    offered = model(image_embeddings=[each.to(where) for each in crop.embeddings], input_points=spot[None, None, None])
    logits, scores = offered.pred_masks[0, 0].cpu().numpy(), offered.iou_scores[0, 0].cpu().numpy()
    areas = np.maximum((logits > 0).sum(axis=(1, 2)), 1)
    on_bare = (sphere.look_at(bare, _rays(crop.axes, logits.shape[1])) * (logits > 0)).sum(axis=(1, 2)) / areas
    best = logits[(scores + 0.8 * np.log(areas) - 4 * on_bare).argmax()]
    x, y = np.moveaxis(_pixels(crop.axes, sphere.all_directions(WIDTH).astype(np.float32), len(best)), -1, 0)
    return grown(cv2.remap(best, x, y, cv2.INTER_LINEAR, borderValue=(-10,)) > 0, MARGIN)


@contextmanager
def _reporting(blocks: Any, progress: Progress) -> Iterator[None]:
    """Before each block of a network, so that the work can be cancelled part of the way through."""
    with ExitStack() as hooks:
        for index, block in enumerate(blocks):
            share = index / len(blocks)
            hooks.enter_context(
                block.register_forward_pre_hook(lambda *_, share=share: progress(share, "Looking at the object"))
            )
        yield


def _axes_towards(ray: np.ndarray) -> np.ndarray:
    right = np.cross(ray, UP) + np.array([1e-9, 0, 0])
    right /= np.linalg.norm(right)
    return np.array([right, np.cross(ray, right), ray], np.float32)


def _rays(axes: np.ndarray, side: int) -> np.ndarray:
    slopes = ((np.arange(side, dtype=np.float32) + 0.5) * 2 / side - 1) * CROP_SLOPE
    return axes[2] + slopes[None, :, None] * axes[0] + slopes[:, None, None] * axes[1]


def _pixels(axes: np.ndarray, rays: np.ndarray, side: int) -> np.ndarray:
    """The inverse of `_rays`. What lies behind lands far outside."""
    seen = rays @ axes.T
    pixels = (seen[..., :2] / np.maximum(seen[..., 2:], 1e-2) / CROP_SLOPE + 1) * side / 2 - 0.5
    return np.where(seen[..., 2:] > 0.1, pixels, -side)

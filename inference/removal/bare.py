"""Telling the surface that runs behind a hole from whatever else lies on its plane."""

from typing import NamedTuple

import cv2
import numpy as np

from roomwright.inference.removal.logarithms import largest_channel
from roomwright.inference.removal.smooth import distance_from, low_pass, resize

SAME_BRIGHTNESS, SAME_TINT, SURROUNDING_SHARE = 0.2, 0.07, 0.6
MAJORITY = 0.8
HALO = 1.2  # in the network's pixels
NOVEL, FAINTEST_EDGE = 2.2, 0.012  # an edge is novel at this many times the strength of those round the hole
SPECK, MANY_SPECKS = 0.2, 8
FEWEST_PIXELS = 30


class Parts(NamedTuple):
    """Each is within the one before: what is no other furniture, what the fill joins on to, and what it may copy."""

    fixed: np.ndarray
    known: np.ndarray
    usable: np.ndarray


def bare_parts(
    colours: np.ndarray, shown: np.ndarray, furniture: np.ndarray, hole: np.ndarray, distances: np.ndarray, patch: float
) -> Parts:
    """`furniture` is the odds of it, `distances` are from the camera, and `patch` is the width of a patch."""
    gaps = distance_from(hole)
    rim = gaps < max(patch / 12, 2)
    if rim[shown].any():  # thinned where the sheet is stretched, so that it counts as it does in the photograph
        rim &= np.random.default_rng(0).random(rim.shape) < (np.percentile(distances[rim & shown], 10) / distances) ** 2
    fixed, usable = _without_furniture(colours, shown, furniture, rim, patch)
    known = fixed & ~_minority(colours, fixed & rim, patch)
    known &= _joined_to_rim(colours, known, gaps, patch)
    if (usable & known).sum() < FEWEST_PIXELS:
        return Parts(fixed, fixed, usable)
    return Parts(fixed, known, usable & known)


def without_halo(things: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The network's odds spill over the edge of what is removed, so near it they are taken from further off."""
    step, width = max(mask.shape[1] // 1024, 1), things.shape[1]
    hole, things = (
        cv2.copyMakeBorder(image, 0, 0, width // 4, width // 4, cv2.BORDER_WRAP)
        for image in (resize(mask[::step, ::step].astype(np.float32), things.shape), things)
    )
    clear = distance_from(hole > 0.05) > HALO
    carried = low_pass(things, clear, 0.7) if clear.any() else things
    np.minimum(carried[..., 0], things[..., 0], out=carried[..., 0])
    return cv2.copyTo(things, clear.view(np.uint8), carried)[:, width // 4 :][:, :width].copy()


def _without_furniture(
    colours: np.ndarray, shown: np.ndarray, furniture: np.ndarray, rim: np.ndarray, patch: float
) -> tuple[np.ndarray, np.ndarray]:
    """What is probably no furniture, and what is surely none."""
    # What most of the rim looks like is the surface, whatever its class.
    alike, share = _like_most(cv2.blur(colours, (5, 5)), shown & rim, 1)
    furniture = furniture * ~(alike & (share > SURROUNDING_SHARE) & ((furniture < 0.75) | (share > 0.9)))
    bare = shown & (furniture < 0.25)
    # A hole within a patterned rug or a bed is filled from that.
    if (bare & rim).sum() < 0.15 * (shown & rim).sum() or bare.sum() < FEWEST_PIXELS:
        return shown, shown
    # The network's outlines are coarse, so colour decides where it is unsure.
    unlike = largest_channel(cv2.blur(colours, (3, 3)) - low_pass(colours, bare, patch / 3))
    usual = 2 * float(np.percentile(unlike[bare][::7], 75)) + 0.06
    foreign = (unlike / usual) * np.clip(furniture * 2.2, 0, 2) > 1
    foreign = _grown(cv2.medianBlur(foreign.view(np.uint8), 5) > 0, 2)
    usable = shown & ~foreign & (furniture < 0.6)
    return (shown & ~foreign, usable) if usable.sum() >= FEWEST_PIXELS else (shown, shown)


def _like_most(colours: np.ndarray, rim: np.ndarray, tolerance: float) -> tuple[np.ndarray, float]:
    """Pixels near the median colour of the rim, and their share of it."""
    if not rim.any():
        return rim, 0.0
    usual = np.median(colours[rim][:: np.count_nonzero(rim) // 20_000 + 1], axis=0)
    # Brightness, then the tint of each channel.
    parts = np.vstack([np.full(3, 1 / 3), np.eye(3) - 1 / 3])
    limits = tolerance * np.array([SAME_BRIGHTNESS, SAME_TINT, SAME_TINT, SAME_TINT])
    alike = cv2.inRange(cv2.transform(colours, parts), parts @ usual - limits, parts @ usual + limits) > 0
    return alike, float(alike[rim].mean())


def _minority(colours: np.ndarray, rim: np.ndarray, patch: float) -> np.ndarray:
    """Something of quite another colour that only touches the rim, and must not tint the fill. A joint is too thin."""
    alike, share = _like_most(colours, rim, 2.2)
    if share < MAJORITY:
        return np.zeros_like(rim)
    radius = max(round(patch / 30), 1)
    return _grown(~_grown(alike, radius), radius + 2)


def _joined_to_rim(colours: np.ndarray, known: np.ndarray, gaps: np.ndarray, patch: float) -> np.ndarray:
    """What is reached from the hole without crossing an edge unlike any that meets it, as a socket's or a picture's."""
    inner = known & ~_grown(~known, 2)
    ring = inner & (gaps < max(patch / 8, 7))
    if ring.sum() < FEWEST_PIXELS:
        return known
    novel = np.zeros_like(known)
    for sigma in (1.0, max(patch / 40, 2.5)):
        smooth = low_pass(colours, known, sigma) if sigma > 1 else cv2.GaussianBlur(colours, (5, 5), sigma)
        slopes = (largest_channel(cv2.Sobel(smooth, -1, *order)) for order in ((1, 0), (0, 1)))
        edges = cv2.magnitude(*slopes) * sigma / 4
        novel |= inner & (edges > NOVEL * np.percentile(edges[ring], 90) + FAINTEST_EDGE)
    novel = _grown(novel, 2)
    novel &= ~_touching(novel, known & (gaps < 3))
    # Specks that lie all about are the surface's own: knots, chips, short joints.
    _, pieces, sizes, _ = cv2.connectedComponentsWithStats(novel.view(np.uint8))
    if (is_speck := sizes[:, cv2.CC_STAT_AREA] < (SPECK * patch) ** 2).sum() >= MANY_SPECKS:
        novel &= ~is_speck[pieces]
    return _touching(known & ~_grown(novel, 1), ring)


def _touching(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    count, pieces = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    return (np.bincount(pieces[seeds & mask], minlength=count) > 0)[pieces]


def _grown(mask: np.ndarray, radius: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8)) > 0

"""Telling the surface that runs behind a hole from whatever else lies on its plane."""

from typing import NamedTuple

import cv2
import numpy as np

from roomwright.inference.removal.logarithms import largest_channel
from roomwright.inference.removal.smooth import distance_from, low_pass, resize

SAME_BRIGHTNESS, SAME_TINT, SURROUNDING_SHARE = 0.2, 0.07, 0.6
MAJORITY, CLEAR_EDGE = 0.8, 0.06
LEVELS = 85  # of a byte, to one unit of a logarithm
HALO = 1.2  # in the network's pixels
NOVEL, FAINTEST_EDGE = 2.2, 0.012  # an edge is novel at this many times the strength of those round the hole
SPECK, STRONGEST_SPECK, MANY_SPECKS = 0.2, 2.5, 8
FEWEST_PIXELS = 30
TONES = np.vstack([np.full(3, 1 / 3), np.eye(3) - 1 / 3])  # brightness, then the tint of each channel
BEYOND_RIM = np.array([0.6, 0.08, 0.06, 0.08])


class Parts(NamedTuple):
    """What is no other furniture, what the fill joins on to, and what it may copy."""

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
    broad = _broadly(colours, patch)
    borders = _edges(broad, 1.5)
    other = _minority(broad, borders, fixed, rim) | _unlike_rim(broad, fixed & rim & (gaps < 5))
    known = fixed & ~_grown(_without_lines(other, patch), 3)
    known &= _joined_to_rim(colours, borders, known, gaps, patch)
    if (usable & known).sum() < FEWEST_PIXELS:
        return Parts(fixed, fixed, usable)
    # The network may take a lone joint for furniture.
    return Parts(shown & ~_without_lines(~fixed, 1.5 * patch), known, usable & known)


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
    # What is thin may be a joint, so it takes surer odds.
    foreign = _without_lines(foreign, patch) | (foreign & (furniture > 0.6))
    foreign = _grown(cv2.medianBlur(foreign.view(np.uint8), 5) > 0, 2)
    usable = shown & ~foreign & (furniture < 0.6)
    return (shown & ~foreign, usable) if usable.sum() >= FEWEST_PIXELS else (shown, shown)


def _like_most(colours: np.ndarray, rim: np.ndarray, tolerance: float) -> tuple[np.ndarray, float]:
    """Pixels near the median colour of the rim, and their share of it."""
    if not rim.any():
        return rim, 0.0
    usual = np.median(colours[rim][:: np.count_nonzero(rim) // 20_000 + 1], axis=0)
    limits = tolerance * np.array([SAME_BRIGHTNESS, SAME_TINT, SAME_TINT, SAME_TINT])
    alike = cv2.inRange(cv2.transform(colours, TONES), TONES @ usual - limits, TONES @ usual + limits) > 0
    return alike, float(alike[rim].mean())


def _broadly(colours: np.ndarray, patch: float) -> np.ndarray:
    """Without joints and grain, but with the edges between areas."""
    levels = cv2.convertScaleAbs(colours, alpha=LEVELS, beta=255 - 0.1 * LEVELS)
    return cv2.medianBlur(levels, 2 * max(round(patch / 25), 2) + 1).astype(np.float32) / LEVELS


def _edges(colours: np.ndarray, sigma: float) -> np.ndarray:
    """About two thirds of the size of a step."""
    smooth = cv2.GaussianBlur(colours, (0, 0), sigma)
    return cv2.magnitude(*(largest_channel(cv2.Sobel(smooth, -1, *order)) for order in ((1, 0), (0, 1)))) * sigma / 4


def _minority(broad: np.ndarray, borders: np.ndarray, fixed: np.ndarray, rim: np.ndarray) -> np.ndarray:
    """Something of quite another colour, beyond an edge, that only touches the rim and must not tint the fill."""
    alike, share = _like_most(broad, fixed & rim, 2.2)
    if share < MAJORITY:
        return np.zeros_like(rim)
    return fixed & ~alike & ~_touching(fixed & (borders < CLEAR_EDGE), alike)


def _unlike_rim(broad: np.ndarray, rim: np.ndarray) -> np.ndarray:
    """Colours that are found nowhere round the hole."""
    if np.count_nonzero(rim) < FEWEST_PIXELS:
        return np.zeros_like(rim)
    tones = cv2.transform(broad, TONES)
    low, high = np.percentile(tones[rim], [3, 97], axis=0).astype(float)
    return cv2.inRange(tones, low - BEYOND_RIM, high + BEYOND_RIM) == 0


def _joined_to_rim(
    colours: np.ndarray, borders: np.ndarray, known: np.ndarray, gaps: np.ndarray, patch: float
) -> np.ndarray:
    """What is reached from the hole without crossing an edge unlike any that meets it, as a socket's or a picture's."""
    inner = known & ~_grown(~known, 3)
    ring = inner & (gaps < max(patch / 14, 7))
    if ring.sum() < FEWEST_PIXELS:
        return known

    def novel(edges: np.ndarray) -> np.ndarray:
        edges = inner * edges / (NOVEL * np.percentile(edges[ring], 90) + FAINTEST_EDGE)
        found = _grown(edges > 1, 2)
        found &= ~_touching(found, known & (gaps < 4))
        # Specks that lie all about are the surface's own: knots, chips, short joints.
        _, pieces, sizes, _ = cv2.connectedComponentsWithStats(found.view(np.uint8))
        is_speck = sizes[:, cv2.CC_STAT_AREA] < (SPECK * patch) ** 2
        is_speck[pieces[edges > STRONGEST_SPECK]] = False
        return _grown(found & ~is_speck[pieces] if is_speck.sum() >= MANY_SPECKS else found, 1)

    return _touching(known & ~novel(borders), ring) & ~novel(_edges(colours, 1))


def _touching(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    count, pieces = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    return (np.bincount(pieces[seeds & mask], minlength=count) > 0)[pieces]


def _without_lines(mask: np.ndarray, patch: float) -> np.ndarray:
    radius = max(round(patch / 12), 3)
    return _grown(~_grown(~mask, radius), radius)


def _grown(mask: np.ndarray, radius: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8)) > 0

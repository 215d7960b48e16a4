"""The foot of the walls behind what is removed: skirting board, joint and the shade beside it.

Its profile is taken from where it can be seen, and drawn through the hole over the planes' fills.
"""

import cv2
import numpy as np
from scipy import ndimage

from roomwright.inference.removal.logarithms import from_logarithms, largest_channel, to_logarithms
from roomwright.inference.removal.photo import Photo
from roomwright.inference.removal.skirting.profiles import SAME_SURROUNDINGS, Carried, Profiles
from roomwright.inference.removal.skirting.strip import (
    COLUMNS,
    EXTENT,
    Strip,
    along,
    edges_of,
    heights_at,
    places,
    rows_at,
)
from roomwright.scene import sphere

FADE = 0.06
STRONG_EDGE = 0.3  # as a share of the strongest
COLUMNS_AT_ONCE = 1024


def draw_skirting(photo: Photo, pixels: np.ndarray) -> None:
    """`pixels` is the whole panorama with its hole filled, and is changed within the hole."""
    if not sphere.sample(photo.hidden, *places(photo.planes, 4 * COLUMNS, np.linspace(*EXTENT, 48))).any():
        return
    strip = Strip.of(pixels, photo)
    profiles, colours, spread = Profiles(photo, strip), along(strip.colours), along(strip.spread, 9)
    for gap in profiles.gaps():
        if (wanted := profiles.carried(gap)).trust.any():
            recipe = _recipe(strip.heights, wanted, colours[:, gap % COLUMNS], spread[:, gap % COLUMNS])
            _paint(photo, pixels, strip.heights, gap, recipe)


def _evenly(values: np.ndarray) -> np.ndarray:
    """Of one value to a column."""
    return along(values[None], 9, "nearest")[0]


def _recipe(heights: np.ndarray, wanted: Carried, have: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """(heights, columns, 4): what to add to the fill, and the share of it to take away.

    The fill keeps its texture, as far as the wall's foot has any, and takes the profile for its mean.
    """
    noise, z = np.median(wanted.spread, axis=0), heights[:, None]
    broad = ndimage.gaussian_filter1d(wanted.colours, len(heights) / 40, axis=0)
    strength = ndimage.maximum_filter1d(largest_channel(wanted.colours - broad), len(heights) // 30, axis=0) ** 2
    profile = broad + (wanted.colours - broad) * (strength / (strength + 0.6 * noise**2 + 1e-9))[..., None]

    # The board reaches from its lowest strong edge to its highest edge, however faint.
    edges = largest_channel(edges_of(profile)) * np.interp(z, (-0.2, -0.12, 0.13, 0.18), (0, 1, 1, 0))
    strong = STRONG_EDGE * edges.max(axis=0)
    is_edge = edges >= np.minimum(strong, (0.6 + 30 * noise) / len(heights))
    lowest = np.minimum(_evenly(heights[(edges >= strong).argmax(axis=0)]), -0.01)
    highest = np.maximum(_evenly(heights[::-1][is_edge[::-1].argmax(axis=0)]), 0.01)
    beyond = np.maximum(lowest - z, z - highest) / FADE

    # Beyond it the fill's own light holds, and the profile is brought to that.
    rims = (np.abs(beyond - 0.8) < 0.5).astype(np.float32)
    below, above = (
        _evenly(np.einsum("zu,zuc->uc", side / (side.sum(axis=0) + 1e-6), profile - have))
        for side in (rims * (z < 0), rims * (z > 0))
    )
    rise = np.clip((z - lowest) / (highest - lowest), 0, 1)[..., None]
    kept = np.minimum((wanted.spread + 0.002) / (spread + 0.002), 1)[..., None]

    # A profile without a clear edge must not wipe out the fill's.
    sharpness = np.divide(*(largest_channel(edges_of(own, 2)).max(axis=0) + 1e-3 for own in (profile, have)))
    trust = wanted.trust * np.clip(4 * _evenly(sharpness) - 1.2, 0, 1)
    trust *= np.clip(3 - 2 * largest_channel((below - above)[None])[0] / SAME_SURROUNDINGS, 0, 1)
    recipe = np.dstack([profile - below * (1 - rise) - above * rise - kept * have, 1 - kept])
    return (recipe * (np.clip(1 - beyond, 0, 1) * trust)[..., None]).astype(np.float32)


def _paint(photo: Photo, pixels: np.ndarray, heights: np.ndarray, gap: np.ndarray, recipe: np.ndarray) -> None:
    used, ratio = heights[recipe.any(axis=(1, 2))], photo.width / COLUMNS
    first, end = int(gap[0] * ratio), int((gap[-1] + 1) * ratio)
    for start in range(first, end, COLUMNS_AT_ONCE) if len(used) else ():
        columns = np.arange(start, min(start + COLUMNS_AT_ONCE, end))
        top, bottom = rows_at(photo.planes, columns, used[[-1, 0]])
        rows = np.minimum(top.astype(int) + np.arange(int((bottom - top).max()) + 2)[:, None], photo.width // 2 - 1)
        y = (heights_at(photo.planes, columns, rows) - heights[0]) / (heights[1] - heights[0])
        x = np.broadcast_to(np.clip((columns + 0.5) / ratio - 0.5 - gap[0], 0, len(gap) - 1), y.shape)
        drawn = cv2.remap(recipe, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR)
        own = rows, columns % photo.width
        old = pixels[own]
        new = from_logarithms(to_logarithms(old) * (1 - drawn[..., 3:]) + drawn[..., :3], pixels.dtype)
        pixels[own] = cv2.copyTo(new, photo.hidden[own], old)

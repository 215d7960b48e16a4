"""Running the generator round a mask."""

import cv2
import numpy as np
import torch

from roomwright import resources
from roomwright.inference.devices import choose_device
from roomwright.inference.removal.compose import RELIT_REACH
from roomwright.inference.removal.lgpn.generator import Generator, GeneratorConfig
from roomwright.inference.removal.lgpn.guides import View, layout_guides
from roomwright.inference.removal.logarithms import brightness, largest_channel, to_logarithms
from roomwright.inference.removal.photo import Forecast
from roomwright.inference.removal.smooth import distance_from
from roomwright.inference.weights import load_network
from roomwright.scene import Layout, sphere
from roomwright.scene.panorama import as_rgb8
from roomwright.scene.patch import Region
from roomwright.scene.planes import RoomPlanes

WIDTHS = (1024, 768, 512)  # those that it was trained at
MAX_PIXELS = 384 * 256
FAINTEST_GAIN = 0.02
MAX_TINT = 0.3  # of a change of light, as a share of it
EDGE_RADIUS, EDGE_SOFTNESS = 2, 0.004


@torch.no_grad()
def forecast(pixels: np.ndarray, hidden: np.ndarray, layout: Layout, relight: bool, device: str | None) -> Forecast:
    """`hidden` is bytes of the size of `pixels`. The smaller the mask, the more closely the network looks."""
    touched = cv2.resize(hidden, (WIDTHS[0], WIDTHS[0] // 2), interpolation=cv2.INTER_AREA)
    for width in WIDTHS:
        hole = sphere.resized(touched.astype(np.float32), width) > 0
        hole = hole if hole.any() else _marked(hidden, width)
        rows, columns = _window(hole)
        if len(rows) * len(columns) <= MAX_PIXELS and width <= pixels.shape[1]:
            break
    image, window = as_rgb8(sphere.resized(pixels, width)), np.ix_(rows, columns % width)
    arrays = {"image": image[window], "hole": hole[window], "relight": np.array(relight)}
    arrays |= layout_guides(RoomPlanes(layout, width), rows, columns)
    where = choose_device(device)
    view = View(**{name: torch.from_numpy(array)[None].to(where) for name, array in arrays.items()})
    made = (
        load_network(Generator, GeneratorConfig, resources.INPAINTING_WEIGHTS, where)(view)[0]
        .permute(1, 2, 0)
        .cpu()
        .numpy()
    )

    before = to_logarithms(image)
    colours, own = before.copy(), slice(spare := max(len(columns) - width, 0) // 2, len(columns) - spare)
    colours[np.ix_(rows, columns[own] % width)] = made[:, own]
    if not relight:
        return Forecast(colours, np.zeros_like(colours), np.zeros_like(colours))
    gaps = distance_from(np.tile(hole, 3))[:, width : 2 * width, None] / (RELIT_REACH * width)
    gain = colours - before
    light = brightness(gain)[..., None]
    gain = light + np.clip(gain - light, *(side * MAX_TINT * np.abs(light) for side in (-1, 1)))
    gain *= np.clip(3 - 3 * gaps, 0, 1) * np.clip(largest_channel(gain)[..., None] / FAINTEST_GAIN - 0.5, 0, 1)
    return Forecast(np.where(hole[..., None], colours, before + gain), *_along_edges(gain, before, ~hole))


def _marked(hidden: np.ndarray, width: int) -> np.ndarray:
    """For a mask so small that averaging loses it."""
    hole = np.zeros((width // 2, width), bool)
    hole[tuple(axis * width // hidden.shape[1] for axis in np.nonzero(hidden))] = True
    return hole


def _window(hole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns, in multiples of 8. A window that goes all round runs on at both ends."""
    height, width = hole.shape
    margin = round(RELIT_REACH * width / 8) * 8
    region = Region.around(hole, margin)
    rows, columns = (-(-side // 8) * 8 for side in (region.height, region.width))
    spare = margin * (region.width == width)
    return min(region.top, height - rows) + np.arange(rows), region.left + np.arange(-spare, columns + spare)


def _along_edges(gain: np.ndarray, colours: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A guided filter: round each known pixel, the gain as a linear function of brightness."""
    weights, size = known.astype(np.float32), (2 * EDGE_RADIUS + 1,) * 2
    grey = cv2.merge([brightness(colours)] * 3)
    share = np.maximum(cv2.blur(weights, size), 1e-6)[..., None]

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values * weights[..., None], size) / share

    middle, usual = mean(grey), mean(gain)
    slope = (mean(grey * gain) - middle * usual) / (np.maximum(mean(grey * grey) - middle**2, 0) + EDGE_SOFTNESS)
    return mean(slope), mean(usual - slope * middle)

"""Running the light stage and the generator round a mask."""

import cv2
import numpy as np
import torch
from scipy import ndimage

from roomwright import resources
from roomwright.inference.devices import choose_device
from roomwright.inference.removal.lgpn import lighting
from roomwright.inference.removal.lgpn.generator import Generator, GeneratorConfig
from roomwright.inference.removal.lgpn.guides import View, layout_guides
from roomwright.inference.removal.logarithms import brightness, from_logarithms, largest_channel, to_logarithms
from roomwright.inference.removal.photo import RELIT_REACH, Forecast, Relighting
from roomwright.inference.removal.smooth import distance_from
from roomwright.inference.weights import load_network
from roomwright.scene import Layout, sphere
from roomwright.scene.panorama import as_rgb8
from roomwright.scene.patch import Region
from roomwright.scene.planes import RoomPlanes

WIDTHS = (1024, 768, 512)  # those that the generator was trained at
MAX_PIXELS, CONTEXT = 384 * 256, 1 / 14
# By the size of a gain. The light stage makes too little of broad, faint shade, and too much of dark surfaces.
HEEDED = (0.003, 0.015, 0.06, 0.2), (0.0, 1.6, 1.5, 0.85)
EDGE_RADIUS, EDGE_SOFTNESS = 1, 0.003


@torch.no_grad()
def forecast(pixels: np.ndarray, hidden: np.ndarray, layout: Layout, relight: bool, device: str | None) -> Forecast:
    """`hidden` is bytes of the size of `pixels`. The smaller the mask, the more closely the generator looks."""
    where, small = choose_device(device), as_rgb8(sphere.resized(pixels, WIDTHS[0]))
    touched = sphere.resized(hidden, WIDTHS[0])
    touched = (touched if touched.any() else _marked(hidden, WIDTHS[0])).astype(np.float32)
    relighting = _relighting(small, touched, layout, where) if relight else None
    if relighting:
        slope, offset = (sphere.resized(image, WIDTHS[0]) for image in (relighting.slope, relighting.offset))
        small = from_logarithms(Relighting.applied(to_logarithms(small), slope, offset), small.dtype)
    for width in WIDTHS:
        hole = sphere.resized(touched, width) > 0
        rows, columns = _window(hole)
        if len(rows) * len(columns) <= MAX_PIXELS and width <= pixels.shape[1]:
            break
    image = sphere.resized(small, width)
    generator = load_network(Generator, GeneratorConfig, resources.INPAINTING_WEIGHTS, where)
    made = _run(generator, image, hole, layout, rows, columns, where)
    colours, own = to_logarithms(image), slice(spare := max(len(columns) - width, 0) // 2, len(columns) - spare)
    colours[np.ix_(rows, columns[own] % width)] = made[:, own]
    return Forecast(colours, relighting)


def _run(
    network: torch.nn.Module, image: np.ndarray, hole: np.ndarray, layout: Layout, rows: np.ndarray,
    columns: np.ndarray, device: torch.device,
) -> np.ndarray:  # fmt: skip
    window = np.ix_(rows, columns % image.shape[1])
    arrays = {"image": image[window], "hole": hole[window]}
    arrays |= layout_guides(RoomPlanes(layout, image.shape[1]), rows, columns)
    view = View(**{name: torch.from_numpy(array)[None].to(device) for name, array in arrays.items()})
    return network(view)[0].permute(1, 2, 0).contiguous().cpu().numpy()


def _relighting(small: np.ndarray, touched: np.ndarray, layout: Layout, device: torch.device) -> Relighting:
    width = lighting.WIDTH
    image, hole = sphere.resized(small, width), sphere.resized(touched, width) > 0
    network = load_network(lighting.Lighting, lighting.LightingConfig, resources.LIGHTING_WEIGHTS, device)
    # The hole goes in the middle, since the planes' colours are not carried across the seam.
    region = Region.around(hole)
    columns = (region.left + (region.width - width) // 2) + np.arange(width)
    # It looks a second time in a mirror, which evens out some of its errors.
    rows = np.arange(width // 2)
    looks = [_run(network, image, hole, layout, rows, columns[::way], device)[:, ::way] for way in (1, -1)]
    gain = np.roll(np.mean(looks, axis=0), columns[0], axis=1)
    gaps = distance_from(np.tile(hole, 3))[:, width : 2 * width, None] / (RELIT_REACH * width - 2 * EDGE_RADIUS - 2)
    heeded = np.interp(largest_channel(gain), *HEEDED).astype(np.float32)
    gain *= np.clip(4 - 4 * gaps, 0, 1) * heeded[..., None]
    return Relighting(brightness(gain), *_along_edges(gain, to_logarithms(image), ~hole))


def _marked(hidden: np.ndarray, width: int) -> np.ndarray:
    """For a mask so small that averaging loses it."""
    hole = np.zeros((width // 2, width), bool)
    hole[tuple(axis * width // hidden.shape[1] for axis in np.nonzero(hidden))] = True
    return hole


def _window(hole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns, in multiples of 8. A window that goes all round runs on at both ends."""
    height, width = hole.shape
    margin = round(CONTEXT * width / 8) * 8
    region = Region.around(hole, margin)
    rows, columns = (-(-side // 8) * 8 for side in (region.height, region.width))
    spare = margin * (region.width == width)
    return min(region.top, height - rows) + np.arange(rows), region.left + np.arange(-spare, columns + spare)


def _along_edges(gain: np.ndarray, colours: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A guided filter: round each known pixel, the gain as a linear function of brightness."""
    weights, size = cv2.merge([known.astype(np.float32)] * 3), 2 * EDGE_RADIUS + 1
    grey = cv2.merge([brightness(colours)] * 3)

    def blurred(values: np.ndarray) -> np.ndarray:
        return ndimage.uniform_filter(values, (size, size, 1), mode=("nearest", "wrap", "nearest"))

    shares = np.maximum(blurred(weights), 1e-4)

    def mean(values: np.ndarray) -> np.ndarray:
        return blurred(values * weights) / shares

    middle, usual = mean(grey), mean(gain)
    slope = (mean(grey * gain) - middle * usual) / (np.maximum(mean(grey * grey) - middle**2, 0) + EDGE_SOFTNESS)
    return mean(slope), mean(usual - slope * middle)

"""The foot of the walls behind what is removed: skirting board, joint and the shade beside it.

The room is unrolled into a strip in which the foot runs level, round the corners too. Its profile is taken from
where it can be seen, and drawn through the hole over the planes' fills.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from roomwright.inference.removal.logarithms import brightness, from_logarithms, largest_channel, to_logarithms
from roomwright.inference.removal.photo import Photo
from roomwright.scene import sphere
from roomwright.scene.patch import Region
from roomwright.scene.planes import RoomPlanes

# Heights on the wall, as shares of the camera's. Below 0 lies the floor in front of it.
STRIP, BOARD = (-0.24, 0.3), (-0.03, 0.13)
COLUMNS, SAMPLES_IN_COLUMN, STRETCH = 512, 4, 3
HALO = 11  # columns
FAR_COST, WORST_SOURCE = 0.5, 2.0
MAX_SHIFT, FADE = 0.09, 0.06
STRONG_EDGE = 0.3  # as a share of the strongest
ALIKE = 0.45  # the correlation of two profiles' edges, above which they show the same board
SAME_SURROUNDINGS = 0.45


def on_skirting(planes: RoomPlanes, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """Pixels that are neither plain wall nor plain floor."""
    lowest, highest = (_rows(planes, np.arange(planes.width), np.float32(height)) for height in BOARD)
    columns = np.rint(u).astype(np.int32) % planes.width
    return (v < lowest[columns]) & (v > highest[columns])


def _slopes(planes: RoomPlanes, columns: np.ndarray) -> np.ndarray:
    return np.tan(sphere.latitude(planes.boundaries[0, columns % planes.width], planes.width // 2)).astype(np.float32)


def _rows(planes: RoomPlanes, columns: np.ndarray, heights: np.ndarray) -> np.ndarray:
    return sphere.row_of(np.arctan(_slopes(planes, columns) * (1 - heights)), planes.width // 2).astype(np.float32)


@dataclass(frozen=True, eq=False)
class _Strip:
    """(heights, COLUMNS) grids: the mean colours, how much they vary along the wall, and where the hole is."""

    heights: np.ndarray
    colours: np.ndarray
    spread: np.ndarray
    hidden: np.ndarray

    @staticmethod
    def of(pixels: np.ndarray, photo: Photo) -> _Strip:
        width = photo.width
        heights = np.linspace(*STRIP, int(np.clip(width / 11, 96, 512)), dtype=np.float32)
        columns = ((np.arange(COLUMNS * SAMPLES_IN_COLUMN) + 0.5) * width / COLUMNS / SAMPLES_IN_COLUMN).astype(int)
        u, v = np.broadcast_arrays(columns.astype(np.float32), _rows(photo.planes, columns, heights[:, None]))
        fine = to_logarithms(sphere.sample(pixels, u, v, cv2.INTER_CUBIC))
        spread = largest_channel(fine - cv2.blur(fine, (STRETCH * SAMPLES_IN_COLUMN + 1, 1)))
        hidden = sphere.sample(photo.hidden, u, v)
        return _Strip(heights, _narrowed(fine), np.sqrt(_narrowed(spread**2)), _narrowed(hidden) > 0)

    def ends(self) -> np.ndarray:
        """(2, COLUMNS, 3): the colours of the floor below and the wall above."""
        count = len(self.heights) // 8
        return np.array([self.colours[count : 2 * count].mean(axis=0), self.colours[-2 * count : -count].mean(axis=0)])


def _narrowed(fine: np.ndarray) -> np.ndarray:
    return cv2.resize(fine, (COLUMNS, len(fine)), interpolation=cv2.INTER_AREA)


def _along(values: np.ndarray, size: int = STRETCH) -> np.ndarray:
    return ndimage.uniform_filter1d(values, size, axis=1, mode="wrap")


def _edges(profiles: np.ndarray, softness: float = 1) -> np.ndarray:
    return ndimage.gaussian_filter1d(profiles, softness * len(profiles) / 90, axis=0, order=1)


def draw_skirting(photo: Photo, pixels: np.ndarray, region: Region) -> None:
    """`pixels` is the whole panorama with its hole filled, and is changed within the hole."""
    strip = _Strip.of(pixels, photo)
    board = (strip.heights > BOARD[0] - FADE) & (strip.heights < BOARD[1])
    blocked = ndimage.maximum_filter1d(strip.hidden[board].any(axis=0), STRETCH, mode="wrap")
    if blocked.all() or not blocked.any():
        return
    profiles, spreads, ends = _along(strip.colours), _along(strip.spread), _along(strip.ends())
    costs = np.where(blocked, np.inf, _unfitness(photo, strip, board))
    wanted, spread, trust = profiles.copy(), spreads.copy(), np.zeros(COLUMNS, np.float32)
    first = int(blocked.argmin())
    for (run,) in ndimage.find_objects(ndimage.label(np.roll(blocked, -first))[0]):
        gap = np.arange(run.start, run.stop) + first
        sources = [_source(costs, ends, edge, way) for edge, way in ((gap[0], -1), (gap[-1], 1))]
        own = gap % COLUMNS
        wanted[:, own], spread[:, own], trust[own] = _carried(profiles, spreads, ends, sources, costs, gap)
    _paint(photo, pixels, region, strip, wanted, spread, trust)


def _unfitness(photo: Photo, strip: _Strip, board: np.ndarray) -> np.ndarray:
    """For each column: how unlike the foot of a wall it is. That is level, and is neither furniture nor a door."""
    edges = _edges(strip.colours, 2)[board]
    across = np.abs(_along(edges)).sum(axis=(0, 2))
    along = _along(np.abs(edges - np.roll(edges, 1, axis=1)).sum(axis=(0, 2))[None], STRETCH + 1)[0]
    columns = (np.arange(COLUMNS) + 0.5) * photo.width / COLUMNS
    v = _rows(photo.planes, columns.astype(int), np.float32([[0.0], [0.06], [0.12]]))
    things = photo.coarse_at(photo.things, *np.broadcast_arrays(columns.astype(np.float32), v)).mean(axis=0)
    # The odds of what is removed spill over its edge.
    furniture = np.where(strip.hidden.any(axis=0), 1, things[:, 0])
    return (
        1.5 * along / (across + 0.1) + 2 * ndimage.minimum_filter1d(furniture, HALO, mode="wrap") + 0.8 * things[:, 1]
    )


def _unlikeness(ends: np.ndarray, columns: np.ndarray, column: int) -> np.ndarray:
    """Of the floor and the wall beside the foot. Light changes their brightness more than their tint."""
    apart = ends[:, columns % COLUMNS] - ends[:, [column % COLUMNS]]
    light = brightness(apart)
    return (0.5 * np.abs(light) + 1.5 * largest_channel(apart - light[..., None])).mean(axis=0)


def _source(costs: np.ndarray, ends: np.ndarray, edge: int, way: int) -> int:
    """The column to take the profile from, on one side of a gap. It may count on across the seam."""
    steps = np.arange(1, COLUMNS // 2)
    columns = edge + way * steps
    total = costs[columns % COLUMNS] + 4 * _unlikeness(ends, columns, edge - 2 * way) + FAR_COST * np.log1p(steps / 2)
    return int(columns[total.argmin()])


def _carried(
    profiles: np.ndarray, spreads: np.ndarray, ends: np.ndarray, sources: list[int], costs: np.ndarray, gap: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Over a gap: the profile, its spread, and the trust in it. One board is morphed from end to end."""
    left, right = (np.column_stack([profiles[:, c % COLUMNS], spreads[:, c % COLUMNS]]) for c in sources)
    shift, correlation = _alignment(left[:, :3], right[:, :3])
    share = ((gap - sources[0]) / (sources[1] - sources[0])).astype(np.float32)
    unlike = np.array([_unlikeness(ends, gap, source) for source in sources])
    unfit = costs[np.mod(sources, COLUMNS)] + FAR_COST / 3 * np.log1p(np.abs(np.subtract(sources, gap[[0, -1]])) / 4)
    if correlation < ALIKE:  # one gives way to the other, where that suits their surroundings best
        doubts = np.pad(np.cumsum(np.subtract(*(4 * unlike + unfit[:, None]))), (1, 0))
        doubts[1:-1] += 0.1 * len(gap)
        shift, share = 0.0, (np.arange(len(gap)) >= doubts.argmin()).astype(np.float32)
    rows = np.arange(len(left), dtype=np.float32)[:, None]
    mixed = sum(
        weight[:, None] * cv2.remap(
            np.float32(profile[:, None]), np.zeros((len(rows), len(gap)), np.float32), rows + moved, cv2.INTER_CUBIC,
            borderMode=cv2.BORDER_REPLICATE,
        )
        for profile, weight, moved in ((left, 1 - share, -share * shift), (right, share, (1 - share) * shift))
    )  # fmt: skip
    trusts = np.clip(2 * (WORST_SOURCE - unfit[:, None]), 0, 1) * np.clip(3 - 3 * unlike / SAME_SURROUNDINGS, 0, 1)
    return mixed[..., :3], mixed[..., 3], (trusts * [share < 1, share > 0]).max(axis=0)


def _alignment(one: np.ndarray, other: np.ndarray) -> tuple[float, float]:
    """By how many rows the other profile lies higher, since the layout is not exact, and how alike they are then."""
    edges = [_edges(profile) * np.hanning(len(one)).astype(np.float32)[:, None] for profile in (one, other)]
    reach = round(len(one) * MAX_SHIFT / (STRIP[1] - STRIP[0]))
    scores = cv2.matchTemplate(np.pad(edges[1], ((reach, reach), (0, 0))), edges[0], cv2.TM_CCORR)[:, 0]
    scores = cv2.resize(scores[None], None, fx=5, fy=1, interpolation=cv2.INTER_CUBIC)[0]
    shifts = (np.arange(len(scores)) - 2) / 5 - reach
    best = (scores * (1 - 0.3 * (shifts / reach) ** 2)).argmax()
    return float(shifts[best]), float(scores[best] / (np.linalg.norm(edges[0]) * np.linalg.norm(edges[1]) + 1e-9))


def _paint(
    photo: Photo, pixels: np.ndarray, region: Region, strip: _Strip, wanted: np.ndarray, spread: np.ndarray,
    trust: np.ndarray,
) -> None:  # fmt: skip
    """The fill keeps its texture, as far as the wall's foot has any, and takes the profile for its mean."""
    heights, width = strip.heights, photo.width
    have = _along(strip.colours)
    broad = ndimage.gaussian_filter1d(wanted, len(heights) / 40, axis=0)
    strength = ndimage.maximum_filter1d(largest_channel(wanted - broad), len(heights) // 30, axis=0) ** 2
    noise = ndimage.median_filter(spread, (len(heights) // 5, 1))
    wanted = broad + (wanted - broad) * (strength / (strength + 0.6 * noise**2 + 1e-9))[..., None]
    edges = largest_channel(_edges(wanted)) * np.interp(heights, (-0.2, -0.12, 0.15, 0.24), (0, 1, 1, 0))[:, None]
    is_strong = edges >= np.minimum(STRONG_EDGE * edges.max(axis=0), (0.006 + 0.3 * noise) * 96 / len(heights))
    lowest = np.minimum(_along(heights[is_strong.argmax(axis=0)][None], 9), -0.01)
    highest = np.maximum(_along(heights[::-1][is_strong[::-1].argmax(axis=0)][None], 9), 0.01)
    beyond = np.maximum(lowest - heights[:, None], heights[:, None] - highest) / FADE
    # A profile without a clear edge must not wipe out the fill's.
    sharpness = np.divide(*(largest_channel(_edges(own, 2)).max(axis=0) + 1e-3 for own in (wanted, have)))
    weights = np.clip(1 - beyond, 0, 1) * trust * np.clip(4 * _along(sharpness[None], 9) - 1.2, 0, 1)
    # Beyond the board the fill's own light holds, and the profile is brought to it.
    change, rims = wanted - have, (np.abs(beyond - 0.8) < 0.5).astype(np.float32)
    below, above = (
        _along(np.einsum("zu,zuc->uc", side / (side.sum(axis=0) + 1e-6), change)[None], 9)
        for side in (rims * (heights < 0)[:, None], rims * (heights > 0)[:, None])
    )
    rise = np.clip((heights[:, None] - lowest) / (highest - lowest), 0, 1)[..., None]
    kept = np.minimum((_along(spread, 9) + 0.002) / (_along(strip.spread, 9) + 0.002), 1)
    grid = np.dstack([wanted - below * (1 - rise) - above * rise - kept[..., None] * have, kept])

    columns = region.columns[trust[region.columns % width * COLUMNS // width] > 0] % width
    if not len(columns):
        return
    limits = _rows(photo.planes, columns, np.float32(STRIP)[::-1, None])
    rows = np.floor(limits[0]).astype(int) + np.arange(int(np.ptp(limits, axis=0).max()) + 2)[:, None]
    rows = np.minimum(rows, width // 2 - 1)
    seen = 1 - np.tan(sphere.latitude(rows, width // 2)) / _slopes(photo.planes, columns)
    x, y = np.broadcast_arrays((columns + 0.5) * COLUMNS / width + 0.5, (seen - heights[0]) / (heights[1] - heights[0]))
    drawn, weight = (
        cv2.remap(
            cv2.copyMakeBorder(image, 0, 0, 1, 1, cv2.BORDER_WRAP), np.float32(x), np.float32(y), cv2.INTER_LINEAR
        )
        for image in (grid, weights)
    )
    old = to_logarithms(pixels[rows, columns])
    new = old + weight[..., None] * (drawn[..., :3] + (drawn[..., 3:] - 1) * old)
    is_drawn = (photo.hidden[rows, columns] > 0) & (weight > 0)
    pixels[rows, columns] = np.where(is_drawn[..., None], from_logarithms(new, pixels.dtype), pixels[rows, columns])

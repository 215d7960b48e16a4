"""Straight lines that run through a hole: the joints of tiles and boards, a rail, the edge of a rug.

A line is believed as far as samples of it agree, two on either side of the hole. Each width of line is judged apart.
"""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np
from scipy import ndimage

from roomwright.inference.removal.logarithms import brightness
from roomwright.inference.removal.smooth import resize, within

MAX_ROWS, MAX_COLUMNS, SAMPLES_IN_COLUMN = 448, 72, 4
STRETCH = 0.2  # the length of a sample, as a share of a patch
WIDTHS = (1 / 50, 1 / 16, 1 / 5)  # likewise
SLOPES = np.linspace(-0.024, 0.024, 13, dtype=np.float32)
NOISE = 0.004
LONG_SHARE, STRAY = 0.5, 1.3  # of what lies in lines that run through; times the strongest sample
SPECTRUM, RIDGE = 192, 1.7


def joint_angles(detail: np.ndarray, known: np.ndarray) -> list[float]:
    """The sheet's own axes, and the other directions in which long lines run. Each is a ridge in the spectrum."""
    shape = tuple(max(round(side * min(SPECTRUM / max(known.shape), 1)), 2) for side in known.shape)
    weights = cv2.GaussianBlur(cv2.erode(resize(known.astype(np.float32), shape), np.ones((5, 5))), (0, 0), 1.5)
    picture = resize(cv2.extractChannel(detail, 1), shape) * weights * np.outer(*map(np.hanning, shape)) ** 0.5
    power = np.abs(np.fft.fftshift(np.fft.fft2(picture, (2 * SPECTRUM,) * 2))).astype(np.float32)
    rays = cv2.warpPolar(power, (96, 720), (SPECTRUM, SPECTRUM), 0.7 * SPECTRUM, cv2.INTER_LINEAR)[:360, 12:]
    strength = rays @ np.linspace(0.3, 1, rays.shape[1])
    ridges = strength / (ndimage.median_filter(strength, 31, mode="wrap") + 1e-9)
    peaks = np.flatnonzero((ridges > RIDGE) & (ridges == ndimage.maximum_filter1d(ridges, 21, mode="wrap")))
    found = peaks[np.argsort(-ridges[peaks])[:2]]
    axes = [axis for axis in (0, 180) if all(abs((axis - peak + 180) % 360 - 180) > 8 for peak in found)]
    return [float(np.radians(index / 2 + 90)) for index in (*found, *axes)]


class Joints:
    """The lines of one direction, on a grid whose rows run along them.

    `known` pixels are sampled. A line that is seen on one side alone runs on only if its pixels are `bare`.
    """

    def __init__(
        self, colours: np.ndarray, hole: np.ndarray, known: np.ndarray, bare: np.ndarray, angle: float, patch: float
    ) -> None:
        self._shape = hole.shape
        axes = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
        outline = np.vstack(cv2.findContours(hole.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
        spots, margin = outline[:, 0] @ axes.T, np.array([3.6 * STRETCH, 0.2]) * patch
        low, size = np.floor(spots.min(axis=0) - margin), np.ptp(spots, axis=0) + 2 * margin
        self._cell = np.maximum(size / (MAX_COLUMNS, MAX_ROWS), (STRETCH * patch / 5, 1))
        self._size = tuple(np.ceil(size / self._cell).astype(int) + 1)
        self._to_sheet = axes.T @ np.column_stack([np.diag(self._cell), low])
        self._sigmas = [max(width * patch / self._cell[1], 1.3 * 2**index) for index, width in enumerate(WIDTHS)]

        self._stretch = stretch = max(round(STRETCH * patch / self._cell[0]), 1) | 1
        seen, plain, gap = (self._gathered(mask.view(np.uint8)).astype(np.float32) for mask in (known, bare, hole))
        weights = cv2.blur(seen, (stretch, 1), borderType=cv2.BORDER_CONSTANT)
        sums = cv2.blur(self._gathered(colours, known), (stretch, 1), borderType=cv2.BORDER_CONSTANT)
        bands = list(self._bands(sums, weights))
        self._columns = _sample_columns(cv2.dilate(gap, np.ones((5, 3))) > 0, stretch)
        self._rows, self._places = np.indices(gap.shape, np.float32)
        valid = (weights > 0.45).astype(np.float32)
        slopes = self._best_slopes(brightness(bands[0] + bands[1]) * valid)
        counts, plain = (self._sampled(mask, slopes) for mask in (valid, cv2.blur(plain, (stretch, 1))))
        counts = (counts > 0.9).astype(np.float32)
        is_bridged = counts[:2].max(axis=0) * counts[2:].max(axis=0)
        allowed = np.maximum(is_bridged, (plain * counts).sum(axis=0) > 0.8 * counts.sum(axis=0))
        shares = counts / (np.abs(self._columns - self._places) + 0.1) * np.float32([0.2, 1, 1, 0.2])[:, None, None]
        shares /= shares.sum(axis=0) + 1e-9
        self._beliefs, self._usual, self._lines = [], [], np.zeros_like(sums)
        for band, sigma in zip(bands, self._sigmas, strict=True):
            samples = self._sampled(band, slopes)
            grey = samples.sum(axis=-1) / 3 * counts
            belief, energy = _belief(grey, counts, 2.2 * sigma) * allowed, (grey**2).max(axis=0)
            are_long = (belief * energy * gap).sum() > LONG_SHARE * (energy * gap).sum()
            usual = STRAY * np.sqrt(_across(energy, sigma)) + NOISE
            self._usual.append(np.where(are_long & (counts.sum(axis=0) > 1), usual, np.inf))
            self._beliefs.append(cv2.GaussianBlur(belief, (3, 0), 1, sigmaY=0.7 * sigma)[..., None])
            self._lines += self._beliefs[-1] * np.einsum("nyxc,nyx->yxc", samples, shares)

    @property
    def are_found(self) -> bool:
        return bool(np.abs(self._lines).max() > 2 * NOISE)

    def expected(self) -> np.ndarray:
        """Over the sheet: the lines' colours, and the belief in the finest."""
        return self._spread(np.dstack([self._lines, np.maximum(*self._beliefs[:2])]))

    def lacking(self, filled: np.ndarray) -> np.ndarray:
        """What to add to a fill, so that it has these lines in place of its own."""
        own = cv2.blur(self._gathered(filled), (self._stretch, 1))
        bands, lacking = self._bands(own, np.ones(own.shape[:2], np.float32)), self._lines.copy()
        for band, belief, sigma, usual in zip(bands, self._beliefs, self._sigmas, self._usual, strict=True):
            # Among long joints, one that neither side of the hole shows is a stray.
            stray = np.clip(1 - usual / (np.sqrt(_across(brightness(band) ** 2, sigma)) + 1e-6), 0, 1)
            lacking -= np.maximum(belief, stray[..., None]) * band
        return self._spread(lacking)

    def _gathered(self, image: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
        """From the sheet to the grid."""
        finer = np.array([SAMPLES_IN_COLUMN, min(int(np.ceil(self._cell[1])), 2)])
        matrix = self._to_sheet @ np.vstack([np.column_stack([np.diag(1 / finer), 0.5 / finer - 0.5]), (0, 0, 1)])
        size = (self._size * finer).tolist()
        way = cv2.WARP_INVERSE_MAP | (cv2.INTER_NEAREST if image.dtype == np.uint8 else cv2.INTER_LINEAR)
        border = cv2.BORDER_CONSTANT if image.dtype == np.uint8 else cv2.BORDER_REPLICATE
        fine = cv2.warpAffine(image, matrix, size, flags=way, borderMode=border).astype(np.float32, copy=False)
        if mask is not None:
            fine = within(fine, cv2.warpAffine(mask.view(np.uint8), matrix, size, flags=cv2.WARP_INVERSE_MAP))
        return cv2.resize(fine, self._size, interpolation=cv2.INTER_AREA)

    def _spread(self, grid: np.ndarray) -> np.ndarray:
        return cv2.warpAffine(grid, self._to_sheet, self._shape[::-1])

    def _bands(self, sums: np.ndarray, weights: np.ndarray) -> Iterator[np.ndarray]:
        """The colours across the rows, from the thinnest lines to the broadest."""
        levels = [sums / (weights[..., None] + 1e-6)]
        for sigma in self._sigmas:
            levels.append(_across(sums, sigma) / (_across(weights, sigma)[..., None] + 1e-6))
        return (finer - coarser for finer, coarser in pairwise(levels))

    def _sampled(self, grid: np.ndarray, slopes: np.ndarray | float) -> np.ndarray:
        rows = self._rows + (self._columns - self._places) * (slopes * np.float32(self._cell[0] / self._cell[1]))
        flat = cv2.remap(grid, np.vstack(self._columns), np.vstack(rows), cv2.INTER_LINEAR)
        return flat.reshape(4, *grid.shape)

    def _best_slopes(self, grey: np.ndarray) -> np.ndarray:
        """Neither the layout nor the tiler is exact, so each line may lean a little."""
        scores = np.array(
            [_across(self._sampled(grey, slope).sum(axis=0) ** 2, 3 * self._sigmas[0]) for slope in SLOPES]
        )
        scores = scores / (scores.max(axis=0) + NOISE**2) - 0.03 * np.abs(SLOPES / SLOPES[-1])[:, None, None]
        odds = np.exp(40 * (scores - scores.max(axis=0)))
        return np.tensordot(SLOPES, odds, 1) / odds.sum(axis=0)


def _across(grid: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(grid, (1, 0), 0.1, sigmaY=sigma)


def _sample_columns(gap: np.ndarray, stretch: int) -> np.ndarray:
    """(4, rows, columns): far and near on the left of each cell's gap, then near and far on its right."""
    places = np.arange(gap.shape[1])
    left = np.maximum.accumulate(np.where(gap, -1, places), axis=1)
    right = np.minimum.accumulate(np.where(gap, len(places), places)[:, ::-1], axis=1)[:, ::-1]
    near, far = stretch // 2 - 1, 5 * stretch // 2
    return np.array([left - far, left - near, right + near, right + far], np.float32)


def _belief(samples: np.ndarray, counts: np.ndarray, sigma: float) -> np.ndarray:
    """From the samples' mean correlation. The fewer they are, the better they must agree."""
    squares, number = (samples**2).sum(axis=0), counts.sum(axis=0)
    shared, pairs = samples.sum(axis=0) ** 2 - squares, np.maximum(number - 1, 0)
    correlation = _across(shared, sigma) / (_across(pairs * squares, sigma) + 12 * NOISE**2)
    least = np.interp(number, (1, 2, 3, 4), (1, 0.7, 0.5, 0.42)).astype(np.float32)
    return np.clip((correlation - least) / (0.55 * (1.01 - least)), 0, 1)

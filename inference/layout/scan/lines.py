"""Lines in plan along which a cloud's points gather."""

import cv2
import numpy as np
from scipy import ndimage, signal

from roomwright.inference.layout.evidence import Line
from roomwright.inference.layout.scan.cloud import Cloud, merged

ACROSS, ALONG = 0.01, 0.08
MAX_SLANTED = 24
OVERRUN = 2.0


def unit(angle: float) -> np.ndarray:
    return np.array([np.cos(angle), np.sin(angle)])


def wall_marks(cloud: Cloud) -> tuple[np.ndarray, np.ndarray]:
    """Spots in plan and their weights. What is high up counts most, since furniture is not."""
    spots, weights = cloud.points[cloud.upright, :2], (cloud.weights * (0.06 + cloud.lofty))[cloud.upright]
    cells = np.floor((spots - spots.min(axis=0)) / 0.025).astype(np.int64)
    spots, totals = merged(spots, weights, cells[:, 0] * 2**24 + cells[:, 1])
    return spots, np.minimum(totals, 2)


def _sharpness(spots: np.ndarray, weights: np.ndarray, angle: float, width: float) -> float:
    offsets = spots @ unit(angle + np.pi / 2)
    counts = ndimage.gaussian_filter1d(np.bincount(((offsets - offsets.min()) * 2 / width).astype(int), weights), 1)
    return float(np.sum((counts - ndimage.uniform_filter1d(counts, 15)) ** 2))


def main_direction(spots: np.ndarray, weights: np.ndarray) -> float:
    """The angle along and across which the most points line up."""
    best = 0.0
    for reach, step, width in ((45, 1.0, 0.06), (1.2, 0.1, 0.025), (0.12, 0.02, 0.02)):
        angles = best + np.radians(np.arange(-reach, reach, step))
        best = max(angles, key=lambda a: sum(_sharpness(spots, weights, a + turn, width) for turn in (0, np.pi / 2)))
    return best


def wall_noise(spots: np.ndarray, weights: np.ndarray, angle: float) -> float:
    """How far points scatter about the strongest walls: one standard deviation, in metres."""
    widths = []
    for turn in (0, np.pi / 2):
        offsets = spots @ unit(angle + turn)
        counts = ndimage.gaussian_filter1d(np.bincount(((offsets - offsets.min()) / 0.005).astype(int), weights), 1.5)
        peaks = signal.find_peaks(np.pad(counts, 1), prominence=0.4 * counts.max())[0]
        widths += (signal.peak_widths(np.pad(counts, 1), peaks)[0] * 0.005 / 2.355).tolist()
    return float(np.clip(np.median(widths), 0.012, 0.045))


def _ridges(
    spots: np.ndarray, weights: np.ndarray, angle: float, noise: float, span: int, finest: float = ACROSS
) -> list[tuple[float, Line]]:
    """Lines at one angle, each with its strength: how fully points cover its best `span` cells."""
    base = Line(spots.min(axis=0), unit(angle))
    along, across = base.along(spots), base.across(spots)
    start, side, step = along.min(), across.min() - 0.1, max(finest, noise / 2)
    columns, rows = ((along - start) / ALONG).astype(int), ((across - side) / step).astype(int)
    shape = rows.max() + 10, columns.max() + 1
    counts = np.bincount(rows * shape[1] + columns, weights, shape[0] * shape[1]).reshape(shape).astype(np.float32)
    density: np.ndarray = cv2.GaussianBlur(counts, (1, 0), 0, sigmaY=noise / step) * (2.5 * noise / step)
    density -= cv2.blur(np.minimum(density, 0.4), (9, int(0.5 / step) | 1))
    # A wall that crosses fills one or two cells of every row; one that runs along fills many in its own.
    steady = cv2.erode(density, np.ones((1, 3), np.uint8)) + 0.15 * np.minimum(density, 1)
    cover = cv2.blur(np.sqrt(np.clip(steady / 2, 0, 1)), (span, 1), borderType=cv2.BORDER_CONSTANT)
    smooth = cv2.blur(density, (max(span, 9), 1), borderType=cv2.BORDER_CONSTANT)
    crest = (smooth >= cv2.dilate(smooth, np.ones((int(2.2 * noise / step) * 2 + 1, 1), np.uint8))) & (cover > 0.3)
    length = ndimage.gaussian_filter1d((cover * crest).sum(axis=1), 0.7)
    found = []
    for row in signal.find_peaks(length, height=0.35, distance=max(2.5 * noise / step, 1))[0]:
        near = np.flatnonzero(crest[max(row - 1, 0) : row + 2].any(axis=0))
        if len(near):
            reach = near[0] * ALONG - OVERRUN, near[-1] * ALONG + OVERRUN
            line = Line(base.at(start) + base.normal * (side + (row + 0.5) * step), base.direction, reach)
            found.append((float(length[row]), line))
    return found


def square_lines(spots: np.ndarray, weights: np.ndarray, angle: float, noise: float) -> list[Line]:
    """Lines along and across the main direction. They run on without end, since walls line up across a home."""
    ridges = [ridge for turn in (0, np.pi / 2) for ridge in _ridges(spots, weights, angle + turn, noise, 3)]
    return [Line(line.origin, line.direction) for _, line in ridges]


def slanted_lines(spots: np.ndarray, weights: np.ndarray, angle: float, noise: float) -> list[Line]:
    """Lines at other angles, through spots that no square wall explains."""
    if len(spots) < 20:
        return []
    turns = [turn for turn in np.arange(0, 180, 2.0) if 3 < turn % 90 < 87]
    ridges = [
        ridge
        for turn in turns
        for ridge in _ridges(spots, weights, angle + np.radians(turn), max(noise, 0.02), 7, 2 * ACROSS)
    ]
    lines, unused = list[Line](), weights.copy()
    for _, line in sorted(ridges, key=lambda ridge: -ridge[0])[: 20 * MAX_SLANTED]:
        along, across = line.along(spots), np.abs(line.across(spots))
        within = (along > line.reach[0] + OVERRUN - 0.3) & (along < line.reach[1] - OVERRUN + 0.3)
        own = within & (across < 2 * noise + 0.01)
        if unused[own].sum() > max(4, 0.6 * weights[own].sum()) and len(lines) < MAX_SLANTED:
            lines.append(line)
            unused[within & (across < 3 * noise + 0.03)] = 0
    return lines

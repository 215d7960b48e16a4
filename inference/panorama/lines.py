"""The straight lines of a photograph, and what they say of which way is up and how the walls run."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from scipy import ndimage

from roomwright.scene import sphere
from roomwright.scene.layout import UP, rotation_z
from roomwright.scene.levelling import turn_to_level

FACE = 640
MAX_TILT = np.radians(35)
LEAST_TILT = np.radians(0.5)
LEAST_UPRIGHTS = 0.5


def find_lines(rgb: np.ndarray, covered: np.ndarray | None = None) -> np.ndarray:
    """(n, 3): the normal of the plane through the camera and each line, as long as the line's angle."""
    grey = sphere.resized(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), min(rgb.shape[1], 2048))
    x, y = np.meshgrid(*[(np.arange(FACE, dtype=np.float32) + 0.5) * 2 / FACE - 1] * 2)

    def on_face(forward: np.ndarray) -> np.ndarray:
        axes = np.array([np.roll(forward, 1), np.roll(forward, 2), forward], np.float32)
        face = sphere.look_at(grey, cv2.transform(np.dstack([x, y, np.ones_like(x)]), axes.T))
        segments = cv2.createLineSegmentDetector().detect(face)[0]
        ends = np.empty((0, 2, 2)) if segments is None else (segments.reshape(-1, 2, 2) + 0.5) * 2 / FACE - 1
        return np.concatenate([ends, np.ones((len(ends), 2, 1))], axis=-1) @ axes

    with ThreadPoolExecutor(3) as pool:
        ends = np.concatenate(list(pool.map(on_face, np.vstack([np.eye(3), -np.eye(3)]))))
    if covered is not None and len(ends):
        ends = ends[sphere.look_at(covered.view(np.uint8), ends.mean(axis=1)[:, None])[:, 0] > 0]
    return np.cross(*(ends / np.linalg.norm(ends, axis=-1, keepdims=True)).transpose(1, 0, 2))


def find_up(lines: np.ndarray, recorded: np.ndarray) -> np.ndarray:
    """Where the upright lines meet. Without enough of them, the direction that the camera `recorded` stands."""
    length = np.linalg.norm(lines, axis=1)
    normals, weights = lines[length > 0.025] / length[length > 0.025, None], length[length > 0.025]

    def votes(ups: np.ndarray, width: float) -> np.ndarray:
        misses = ups.astype(np.float32) @ (normals.T / width).astype(np.float32)
        # An exponential that underflows takes many times as long.
        return np.exp(-0.5 * np.minimum(misses * misses, 40)) @ weights.astype(np.float32)

    def best_near(centre: np.ndarray, reach: float) -> tuple[np.ndarray, float]:
        x, y = (axis.ravel() for axis in np.meshgrid(*[np.arange(-reach, reach, np.radians(1.2))] * 2))
        away = np.hypot(x, y)
        ups = np.column_stack([x, y, np.sqrt(np.maximum(1 - away**2, 0))])[away < reach] @ turn_to_level(centre)
        # Uprights on one side of the room agree with a whole arc of directions, so the nearer one is preferred.
        up = _settled(normals, weights, ups[(votes(ups, 0.015) * (1 - 0.3 * away[away < reach])).argmax()])
        return up, float(votes(up, 0.006))

    up, found = best_near(UP, MAX_TILT)
    if found >= LEAST_UPRIGHTS and (up[2] > np.cos(LEAST_TILT) or found < 1.15 * votes(UP, 0.006)):
        return UP
    # Beyond MAX_TILT a wall's direction looks like up, and only the recorded pose tells them apart.
    if recorded[2] < np.cos(MAX_TILT):
        up, found = best_near(recorded, np.radians(8))
    return up if found >= LEAST_UPRIGHTS else recorded


def _settled(normals: np.ndarray, weights: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Refined on the uprights, and then together with the two directions that most level lines take."""

    def turned_to_fit(axes: np.ndarray, widths: tuple[float, ...]) -> np.ndarray:
        for width in widths:
            errors, slopes = (axes @ normals.T).ravel(), np.cross(axes[:, None], normals).reshape(-1, 3)
            pull = slopes.T * np.tile(weights**2, len(axes)) * np.exp(-0.5 * (errors / width) ** 2)
            axes = axes @ cv2.Rodrigues(np.linalg.solve(pull @ slopes + 1e-5 * np.eye(3), -pull @ errors))[0].T
        return axes

    axes = turn_to_level(turned_to_fit(up[None], (0.02, 0.012))[0])
    heading = wall_direction(normals * weights[:, None] @ axes.T, 0.0, doubt=45)
    return turned_to_fit(rotation_z(-heading) @ axes, (0.012, 0.008, 0.006, 0.006))[2]


def wall_direction(lines: np.ndarray, guess: float, doubt: float = 4) -> float:
    """The angle in plan, some `doubt` degrees from `guess`, that a level picture's lines run along or across."""
    length = np.linalg.norm(lines, axis=1)
    # A line near the horizon says little about its direction, and an upright one nothing.
    tilt = np.abs(lines[:, 2]) / length
    offsets = (np.arctan2(lines[:, 1], lines[:, 0]) - guess + np.pi / 4) % (np.pi / 2) - np.pi / 4
    weights = length**1.5 * (tilt > 0.1) * np.sqrt(np.maximum(1 - tilt**2, 0))
    bins = np.radians(np.arange(-45, 45.01, 0.05))
    votes = ndimage.gaussian_filter1d(np.histogram(offsets, bins, weights=weights)[0].astype(float), 8) + 1e-9
    middles = (bins[1:] + bins[:-1]) / 2
    return guess + float(middles[(votes * np.exp(-0.5 * (middles / np.radians(doubt)) ** 2)).argmax()])

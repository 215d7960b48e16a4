"""What the photograph's own edges add to the network's coarse boundaries."""

import cv2
import numpy as np
from scipy import ndimage

from roomwright.inference.layout.evidence import Line
from roomwright.scene import sphere

WORKING_WIDTH = 4096
FACE = 640
SAMPLES_ALONG = 96
# The factors by which a wall's distance is tried, evenly spaced on a logarithmic scale.
SCALE_STEP = 0.001
LOG_SCALES = np.arange(-150, 151) * SCALE_STEP


class Edges:
    def __init__(self, rgb: np.ndarray) -> None:
        while rgb.shape[1] > WORKING_WIDTH:
            rgb = sphere.resized(rgb, rgb.shape[1] // 2)
        self._rgb = rgb

    def direction(self, guess: float) -> float:
        """The angle in plan near `guess`, or square to it, that the picture's level lines point along."""
        grey = sphere.resized(cv2.cvtColor(self._rgb, cv2.COLOR_RGB2GRAY), min(self._rgb.shape[1], 2048))
        x, y = np.meshgrid(*[(np.arange(FACE) + 0.5) * 2 / FACE - 1] * 2)
        offsets, weights = [np.zeros(1)], [np.full(1, 1e-3)]
        for forward in np.vstack([np.eye(3), -np.eye(3)]):
            axes = np.array([np.roll(forward, 1), np.roll(forward, 2), forward])
            face = sphere.look_at(grey, np.dstack([x, y, np.ones_like(x)]) @ axes)
            if (segments := cv2.createLineSegmentDetector().detect(face)[0]) is None:
                continue
            ends = (segments.reshape(-1, 2, 2) + 0.5) * 2 / FACE - 1
            ends = np.concatenate([ends, np.ones((len(ends), 2, 1))], axis=-1) @ axes
            normals = np.cross(*(ends / np.linalg.norm(ends, axis=-1, keepdims=True)).transpose(1, 0, 2))
            length = np.linalg.norm(normals, axis=1)
            # A line near the horizon says little about its direction, and an upright one nothing.
            tilt = np.abs(normals[:, 2]) / length
            offsets.append((np.arctan2(normals[:, 1], normals[:, 0]) - guess + np.pi / 4) % (np.pi / 2) - np.pi / 4)
            weights.append(length**1.5 * (tilt > 0.1) * np.sqrt(np.maximum(1 - tilt**2, 0)))
        bins = np.radians(np.arange(-10, 10.01, 0.05))
        votes = ndimage.gaussian_filter1d(
            np.histogram(np.concatenate(offsets), bins, weights=np.concatenate(weights))[0], 8
        )
        middles = (bins[1:] + bins[:-1]) / 2
        return guess + float(middles[(votes * np.exp(-0.5 * (middles / np.radians(4)) ** 2)).argmax()])

    def strength(self, a: np.ndarray, b: np.ndarray, level: float) -> np.ndarray:
        """For each of LOG_SCALES: how clear an edge runs at height `level`, were the wall that much further off."""
        line, length = Line.through(a, b), float(np.linalg.norm(b - a))
        spots = line.at(np.linspace(0.04, 0.96, SAMPLES_ALONG) * length)
        u, v = sphere.project(spots[:, 0], spots[:, 1], level * np.exp(-LOG_SCALES)[:, None], self._rgb.shape[1])
        u = np.broadcast_to(u, v.shape)
        above, below = (np.log(sphere.sample(self._rgb, u, v + shift) + np.float32(8)) for shift in (-1, 1))
        # Signed contrast is averaged over short pieces, so that texture cancels and a true edge does not.
        pieces = (above - below).reshape(len(LOG_SCALES), 12, -1, 3).mean(axis=2)
        contrast = np.abs(pieces).mean(axis=-1)
        return ndimage.gaussian_filter1d(np.log1p(np.minimum(contrast, 0.25) / 0.015).mean(axis=1), 1.0)

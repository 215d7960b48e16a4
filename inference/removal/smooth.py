"""Smooth fields from scattered pixels."""

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

TENSION = 0.15


def resize(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    interpolation = cv2.INTER_AREA if shape[0] < image.shape[0] else cv2.INTER_LINEAR
    return cv2.resize(image, (shape[1], shape[0]), interpolation=interpolation)


def distance_from(mask: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 3)


def box_round(mask: np.ndarray, margin: int) -> tuple[slice, slice]:
    left, top, wide, high = cv2.boundingRect(mask.view(np.uint8))
    return np.s_[max(top - margin, 0) : top + high + margin, max(left - margin, 0) : left + wide + margin]


def within(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Zero elsewhere."""
    return cv2.copyTo(values, mask.view(np.uint8))


def membrane(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Values (h, w, channels) kept where `known`, and stretched smoothly between, coarse to fine."""
    return _membrane(values * known[..., None], known.astype(np.float32))


def _membrane(sums: np.ndarray, weights: np.ndarray) -> np.ndarray:
    height, width = weights.shape
    if max(height, width) <= 2:
        return np.broadcast_to(sums.sum(axis=(0, 1)) / max(weights.sum(), 1e-12), sums.shape).astype(np.float32)
    half = (height + 1) // 2, (width + 1) // 2
    field = resize(
        _membrane(*(cv2.resize(v, half[::-1], interpolation=cv2.INTER_AREA) for v in (sums, weights))), weights.shape
    )
    hold = np.minimum(2 * weights, 1)[..., None]
    held, loose = sums * (hold / np.maximum(weights, 1e-12)[..., None]), np.repeat(1 - hold, sums.shape[2], axis=2)
    field = field * loose + held
    for _ in range(int(np.clip(4e5 / weights.size, 1, 24))):
        field = cv2.blur(field, (3, 3), borderType=cv2.BORDER_REPLICATE) * loose + held
    return field


def spline(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A thin plate under tension through a small image of weighted values. Unlike a membrane, it keeps slopes."""
    height, width = weights.shape

    def steps(count: int) -> sparse.sparray:
        difference = sparse.eye_array(count - 1, count, k=1) - sparse.eye_array(count - 1, count)
        return difference.T @ difference

    laplacian = sparse.kronsum(steps(width), steps(height))
    system = sparse.diags_array(4 * weights.ravel() + 1e-9) + TENSION * laplacian + laplacian @ laplacian
    solver = splu(system.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    return (
        solver.solve(4.0 * (weights[..., None] * values).reshape(weights.size, -1)).astype("f4").reshape(values.shape)
    )


def low_pass(values: np.ndarray, known: np.ndarray, sigma: float) -> np.ndarray:
    """The known values, blurred among themselves and carried across the rest."""
    weights = known.astype(np.float32)
    shape = tuple(max(2, round(side / max(sigma / 2.5, 1))) for side in known.shape)
    sums, weights = resize(within(values, known), shape), resize(weights, shape)
    near = sigma * shape[0] / known.shape[0]
    means = cv2.GaussianBlur(sums, (0, 0), near) / (cv2.GaussianBlur(weights, (0, 0), near)[..., None] + 1e-12)
    field = membrane(means, weights > 0.3 * weights.max())
    return cv2.resize(cv2.GaussianBlur(field, (0, 0), 0.6), known.shape[::-1], interpolation=cv2.INTER_CUBIC)

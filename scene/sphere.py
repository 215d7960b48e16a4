"""Pixels of a level equirectangular image, and the directions that they look along."""

import cv2
import numpy as np


def longitude(u: np.ndarray, width: int) -> np.ndarray:
    return ((u + 0.5) / width - 0.5) * (2 * np.pi)


def latitude(v: np.ndarray, height: int) -> np.ndarray:
    return (0.5 - (v + 0.5) / height) * np.pi


def row_of(lat: np.ndarray, height: int) -> np.ndarray:
    return (0.5 - lat / np.pi) * height - 0.5


def headings(width: int) -> np.ndarray:
    """(width, 2): the unit vector in plan of each column."""
    lon = longitude(np.arange(width), width)
    return np.stack([np.sin(lon), np.cos(lon)], axis=-1)


def directions(u: np.ndarray, v: np.ndarray, width: int) -> np.ndarray:
    """(..., 3) unit vectors of pixels (u, v), which broadcast."""
    lon, lat = longitude(u, width), latitude(v, width // 2)
    return np.stack(np.broadcast_arrays(np.cos(lat) * np.sin(lon), np.cos(lat) * np.cos(lon), np.sin(lat)), axis=-1)


def all_directions(width: int) -> np.ndarray:
    """(width / 2, width, 3)"""
    return directions(np.arange(width)[None], np.arange(width // 2)[:, None], width)


def project(x: np.ndarray, y: np.ndarray, z: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The pixel (u, v) at which a point is seen from the origin."""
    u = (np.arctan2(x, y) / (2 * np.pi) + 0.5) * width - 0.5
    return u, row_of(np.arctan2(z, np.sqrt(x * x + y * y)), width // 2)


def place_rays(places: np.ndarray) -> np.ndarray:
    """The directions of places (..., 2), which are in widths of the panorama from its top left corner."""
    return directions(2 * places[..., 0] - 0.5, 2 * places[..., 1] - 0.5, 2)


def ray_places(rays: np.ndarray) -> np.ndarray:
    """The inverse of `place_rays`."""
    return (np.stack(project(rays[..., 0], rays[..., 1], rays[..., 2], 2), axis=-1) + 0.5) / 2


def sample(image: np.ndarray, u: np.ndarray, v: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
    """The image at 2D arrays of pixels, wrapping at the seam."""
    rows = np.clip(v, 0, image.shape[0] - 1).astype(np.float32, copy=False)
    return cv2.remap(image, u.astype(np.float32, copy=False), rows, interpolation, borderMode=cv2.BORDER_WRAP)


def look_at(image: np.ndarray, points: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
    """What the panorama shows towards points (rows, columns, 3)."""
    return sample(image, *project(points[..., 0], points[..., 1], points[..., 2], image.shape[1]), interpolation)


def resized(image: np.ndarray, width: int) -> np.ndarray:
    while image.shape[1] >= 4 * width and image.shape[1] % 4 == 0:  # OpenCV halves several times as fast
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[1] // 4), interpolation=cv2.INTER_AREA)
    interpolation = cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(image, (width, width // 2), interpolation=interpolation)

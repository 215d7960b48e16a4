"""The glasses' cameras, in Aria's Fisheye624 model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import polynomial


def rotation_matrices(quaternions: np.ndarray) -> np.ndarray:
    """(..., 3, 3) of quaternions (..., 4) with w last."""
    # Imported here, since SciPy would double the time that a recording takes to open.
    from scipy.spatial.transform import Rotation

    return Rotation.from_quat(quaternions).as_matrix()


@dataclass(frozen=True)
class Lens:
    """Looks along its z, with x right and y down. `quaternion` (w last) and `offset` place it on the device."""

    size: tuple[int, int]
    focal_length: float
    centre: tuple[float, float]
    valid_radius: float
    radial: tuple[float, ...] = (0.0,) * 6
    tangential: tuple[float, float] = (0.0, 0.0)
    quaternion: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)
    prism: tuple[float, ...] = (0.0,) * 4

    @staticmethod
    def of(values: dict) -> Lens:
        """From its fields as JSON holds them."""
        fields: dict = {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}
        return Lens(**fields)

    @cached_property
    def rotation(self) -> np.ndarray:
        return rotation_matrices(np.array(self.quaternion))

    def _radius(self, angles: np.ndarray) -> np.ndarray:
        return angles * polynomial.polyval(angles**2, (1, *self.radial))

    def _shift(self, spots: np.ndarray) -> np.ndarray:
        square, prism = (spots**2).sum(axis=-1, keepdims=True), np.reshape(self.prism, (2, 2))
        tangential = 2 * (spots @ self.tangential)[..., None] * spots + square * self.tangential
        return tangential + square * prism[:, 0] + square**2 * prism[:, 1]

    def pixels(self, rays: np.ndarray) -> np.ndarray:
        """(..., 2): where rays (..., 3) in the lens's own frame land."""
        aside = np.maximum(np.linalg.norm(rays[..., :2], axis=-1, keepdims=True), 1e-12)
        spots = rays[..., :2] / aside * self._radius(np.arctan2(aside, rays[..., 2:]))
        return (spots + self._shift(spots)) * self.focal_length + self.centre

    @cached_property
    def _from_centre(self) -> np.ndarray:
        return np.dstack(np.meshgrid(*(np.arange(side) for side in self.size))) - np.array(self.centre)

    @cached_property
    def valid(self) -> np.ndarray:
        """(height, width): the pixels that light reaches."""
        return np.linalg.norm(self._from_centre, axis=-1) <= self.valid_radius

    @cached_property
    def rays(self) -> np.ndarray:
        """(height, width, 3): the unit direction of each pixel, in the device's frame."""
        spots = seen = self._from_centre / self.focal_length
        for _ in range(3):
            spots = seen - self._shift(spots)
        radius, angles = np.linalg.norm(spots, axis=-1, keepdims=True), np.linspace(0, np.pi / 2, 4000)
        angle = np.interp(radius, self._radius(angles), angles)
        rays = np.dstack([spots * np.sin(angle) / np.maximum(radius, 1e-12), np.cos(angle)])
        return rays @ self.rotation.T


# The calibration of Aria Synthetic Environments, as projectaria_tools' `get_ase_rgb_calibration` gives it.
COLOUR_LENS = Lens(
    size=(704, 704),
    focal_length=297.637538,
    centre=(357.659920, 349.192250),
    valid_radius=353.75,
    radial=(0.36508904, -0.17380824, -0.75349455, 2.43478888, -2.57786220, 0.87884835),
    tangential=(0.00080052, -0.00029424),
    quaternion=(0.32640934, 0.02927499, 0.03336106, 0.94418587),
    offset=(-0.0075301, -0.0109085, -0.0035981),
)
# An ideal left tracking camera, whose frame is the device's own.
GREY_LENS = Lens(size=(640, 480), focal_length=241.0, centre=(319.5, 239.5), valid_radius=330.0)

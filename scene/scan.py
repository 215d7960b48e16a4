"""A point cloud, and the walk that it was seen from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Pose:
    """Where someone stands, and their heading in degrees counter-clockwise from +x."""

    x: float
    y: float
    z: float
    yaw: float

    @property
    def position(self) -> np.ndarray:
        return np.array([self.x, self.y, self.z])

    @property
    def heading(self) -> np.ndarray:
        return np.array([np.cos(np.radians(self.yaw)), np.sin(np.radians(self.yaw))])

    @staticmethod
    def facing(position: np.ndarray, target: np.ndarray) -> Pose:
        yaw = np.degrees(np.arctan2(target[1] - position[1], target[0] - position[0]))
        return Pose(float(position[0]), float(position[1]), float(position[2]), float(yaw))


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Device poses: `times` (n,) in microseconds, `positions` (n, 3), and `quaternions` (n, 4) with w last."""

    times: np.ndarray
    positions: np.ndarray
    quaternions: np.ndarray

    def every(self, step: int) -> Trajectory:
        return Trajectory(self.times[::step], self.positions[::step], self.quaternions[::step])


@dataclass(frozen=True, eq=False)
class Scan:
    """`points` (n, 3) are those that passed the confidence filter, in metres with z up.

    `deviations` (n,) is each point's standard deviation in metres. `notes` say what was left out on reading.
    """

    points: np.ndarray
    deviations: np.ndarray
    trajectory: Trajectory | None = None
    rows_read: int = 0
    path: Path | None = None
    notes: tuple[str, ...] = ()

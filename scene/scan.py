"""A point cloud, and the walk that it was seen from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.film import Eye, Film
from roomwright.scene.lenses import rotation_matrices

MAX_POINTS, SAMPLE_POINTS = 100_000_000, 1_000_000
MAX_DEVIATION = 0.05
SECOND = 1_000_000
UNIT_NAMES = {"m": "metres", "mm": "millimetres", "cm": "centimetres", "ft": "feet", "in": "inches"}
UP_NAMES = ("z", "y", "x", "-z", "-y", "-x")
# Where the wearer looks and which way their head is up, in the device's frame: Gen 1, then Gen 2.
HEADS = np.array([[(0.09, -0.62, 0.78), (-1.0, 0.0, -0.05)], [(0.33, -0.27, 0.90), (0.02, -0.92, -0.39)]])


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

    def then(self, later: Trajectory) -> Trajectory:
        """Recordings' clocks are unrelated, so the later one is set to start a second after this ends."""
        return Trajectory(
            np.append(self.times, later.times - later.times[0] + self.times[-1] + SECOND),
            np.vstack([self.positions, later.positions]),
            np.vstack([self.quaternions, later.quaternions]),
        )

    @cached_property
    def _head(self) -> np.ndarray:
        """The file doesn't name the generation, but only one of the two has the wearer upright."""
        up = rotation_matrices(self.quaternions[:: len(self.times) // 500 + 1])[:, 2].mean(axis=0)
        return HEADS[(HEADS[:, 1] @ up).argmax()]

    def device_at(self, time: int) -> tuple[np.ndarray, np.ndarray] | None:
        """The position and the rotation (3, 3) of the nearest pose. None where tracking has none."""
        index = nearest(self.times, time)
        if abs(self.times[index] - time) > SECOND / 5:
            return None
        return self.positions[index], rotation_matrices(self.quaternions[index])

    def wearer_at(self, time: int) -> Eye:
        index = nearest(self.times, time)
        return Eye.looking(self.positions[index], *self._head @ rotation_matrices(self.quaternions[index]).T)


def nearest(times: np.ndarray, time: int) -> int:
    """The index in ascending `times`."""
    after = min(int(np.searchsorted(times, time)), len(times) - 1)
    return after - int(after > 0 and time - times[after - 1] < times[after] - time)


@dataclass(frozen=True)
class ScanOptions:
    """How a scan's file is read. A cloud's `unit` and `up` axis are worked out unless they are given.

    A recording's points are kept if their standard deviation is at most `max_deviation` metres.
    """

    unit: str | None = None
    up: str | None = None
    max_deviation: float = MAX_DEVIATION


@dataclass(frozen=True, eq=False)
class Scan:
    """`points` (n, 3) are those that passed the confidence filter, in metres with z up.

    `deviations` (n,) is each point's standard deviation in metres. `notes` say what was assumed or left out on reading.
    `frame` is a recording's `graph_uid`. `options` has the unit and the up axis that a cloud was read with.
    """

    points: np.ndarray
    deviations: np.ndarray
    trajectory: Trajectory | None = None
    rows_read: int = 0
    path: Path | None = None
    notes: tuple[str, ...] = ()
    frame: str = ""
    film: Film | None = None
    options: ScanOptions = field(default_factory=ScanOptions)

    @cached_property
    def sample(self) -> np.ndarray:
        """(4, n): x, y, z and deviation of as many points as a screen has use for, in no order."""
        chosen = np.random.default_rng(0).permutation(min(len(self.points), SAMPLE_POINTS))
        chosen = chosen * len(self.points) // max(len(chosen), 1)
        return np.vstack([self.points.take(chosen, axis=0).T.copy(), self.deviations[chosen]])

    def joined(self, later: Scan) -> Scan:
        """With the points and the walk of another scan in the same frame."""
        if self.frame and later.frame and self.frame != later.frame:
            raise RoomwrightError(
                f"Its points lie in another world frame (graph_uid {later.frame[:40]}), so they would not line up. "
                "Have MPS process the recordings together, as one multi-sequence job."
            )
        walks = self.trajectory, later.trajectory
        return replace(
            self,
            points=np.vstack([self.points, later.points]),
            deviations=np.append(self.deviations, later.deviations),
            trajectory=walks[0].then(walks[1]) if walks[0] and walks[1] else walks[0] or walks[1],
            rows_read=self.rows_read + later.rows_read,
            frame=self.frame or later.frame,
        )

    def frame_eye(self, index: int) -> Eye | None:
        """The camera of one of the film's frames, in the scan's frame. None where the walk has no pose for it."""
        device = self.film and self.trajectory and self.trajectory.device_at(self.film.times[index])
        return self.film.eye(*device) if self.film and device else None


def require_within_limit(count: int) -> None:
    if count > MAX_POINTS:
        raise RoomwrightError(f"It has more than the limit of {MAX_POINTS:,} points.")

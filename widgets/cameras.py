"""The 3D view's camera, which orbits the scene or stands in it."""

from typing import Any

import numpy as np
from vispy import scene

from roomwright.scene import Pose

ORBIT_FIELD, ORBIT_ELEVATION, STANDING_FIELD = 40, 52, 75
DEGREES_PER_PIXEL = 0.2


class Camera(scene.TurntableCamera):
    """Left drag orbits or looks round; right or middle drag pans, where the stock camera zooms."""

    center: tuple[float, ...]
    azimuth: float
    elevation: float
    distance: float | None

    def __init__(self) -> None:
        super().__init__(fov=ORBIT_FIELD, elevation=ORBIT_ELEVATION, azimuth=20)
        self.depth_value, self.panning = 1000, False

    @property
    def stands(self) -> bool:
        return self.distance is not None

    @property
    def ahead(self) -> np.ndarray:
        yaw, pitch = np.radians([self.azimuth + 90, -self.elevation])
        return np.array([np.cos(pitch) * np.cos(yaw), np.cos(pitch) * np.sin(yaw), np.sin(pitch)])

    @property
    def pose(self) -> Pose:
        """While it stands."""
        return Pose.facing(np.array(self.center) - self.ahead, np.array(self.center))

    def stand(self, position: np.ndarray, yaw: float, pitch: float) -> None:
        """Angles are in degrees. It turns about a point a metre ahead, which is then put back there."""
        self.distance, self.fov, self.azimuth, self.elevation = 1.0, STANDING_FIELD, yaw - 90, np.clip(-pitch, -85, 85)
        self.center = tuple(position + self.ahead)

    def walk(self, forward: float = 0, right: float = 0, turn: float = 0, tilt: float = 0) -> None:
        pose = self.pose
        step = forward * pose.heading + right * pose.heading[::-1] * (1, -1)
        self.stand(pose.position + np.append(step, 0), pose.yaw + turn, tilt - self.elevation)

    def start_orbit(self) -> None:
        self.distance, self.fov, self.elevation = None, ORBIT_FIELD, ORBIT_ELEVATION

    def viewbox_mouse_event(self, event: Any) -> None:
        is_drag = event.type == "mouse_move" and event.press_event is not None and event.last_event is not None
        across, down = np.subtract(event.pos, event.last_event.pos)[:2] if is_drag else (0, 0)
        if self.stands:
            notches = event.delta[1] if event.type == "mouse_wheel" else 0
            self.walk(forward=0.3 * notches, turn=DEGREES_PER_PIXEL * across, tilt=DEGREES_PER_PIXEL * down)
            event.handled = True
        elif is_drag and (self.panning or {2, 3} & set(event.buttons)):
            right, up = self.transform.matrix[:2, :3] * self.scale_factor / min(self.viewbox.size)
            self.center = tuple(np.array(self.center) - across * right + down * up)
            event.handled = True
        else:
            super().viewbox_mouse_event(event)

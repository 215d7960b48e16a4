"""The 3D view: a scan's points and walk, or a panorama's textured room, with the layout."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget
from vispy import scene
from vispy.color import Color
from vispy.util import keys

from roomwright.scene import Layout, Scan
from roomwright.scene.rooms import facing_walls, rooms, triangles
from roomwright.widgets import style
from roomwright.widgets.tools import CLICK_SLOP, Aim
from roomwright.widgets.visuals import Points, Room

MAX_POINTS = 600_000
MAX_WALK_POINTS = 5000
FIELD_OF_VIEW, ORBIT_ELEVATION = 40, 52
EDGES, FACES = [0, 1, 1, 2, 2, 3, 3, 0], [0, 2, 1, 0, 3, 2]


class OrbitCamera(scene.TurntableCamera):
    """Left drag orbits; right or middle drag pans, where the stock camera zooms."""

    center: tuple[float, ...]

    def viewbox_mouse_event(self, event: Any) -> None:
        if event.type == "mouse_move" and event.press_event is not None and {2, 3} & set(event.buttons):
            across, down = np.subtract(event.pos, event.last_event.pos)[:2] * self.scale_factor / min(self.viewbox.size)
            right, up = self.transform.matrix[:2, :3]
            self.center = tuple(np.array(self.center) - across * right + down * up)
            event.handled = True
        else:
            super().viewbox_mouse_event(event)


class SceneView(QWidget):
    pointed = Signal(object)  # Aim, or None on leaving
    clicked = Signal(object)  # Aim
    dragged = Signal(object, object, bool)  # with Ctrl: the Aim at the press, the Aim now, and whether it is let go

    def __init__(self) -> None:
        super().__init__()
        self.canvas = scene.SceneCanvas(app="pyside6", bgcolor=style.BACKGROUND, keys=None)
        self._view = self.canvas.central_widget.add_view()
        self._view.camera = OrbitCamera(fov=FIELD_OF_VIEW, elevation=ORBIT_ELEVATION, azimuth=20)
        root = self._view.scene
        self.room, self.points = Room(parent=root), Points(parent=root)
        self._walk = scene.Line(parent=root, color=style.WALK, width=2)
        self.outlines = scene.Node(parent=root)
        self._edges = scene.Line(parent=self.outlines, connect="segments", width=2)
        self._faces = scene.Mesh(parent=self.outlines)
        self._faces.set_gl_state("translucent", depth_test=False, cull_face=False)
        self._edges.set_gl_state("translucent", depth_test=False, cull_face=False)
        self._walk.set_gl_state(depth_test=True, cull_face=False)
        for order, node in enumerate((self.room, self.points, self._walk, self.outlines)):
            node.order = order
        self._layout, self._highlights = Layout(), dict[int, str]()
        self._scan: Scan | None = None
        self._pressed_at: np.ndarray | None = None
        self._held: Aim | None = None
        self._replaced = np.empty((0, 4, 3))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.canvas.native)
        for name in ("mouse_press", "mouse_release", "mouse_move"):
            self.canvas.events[name].connect(self._on_mouse)
        self.show_scan(None)

    def show_scan(self, scan: Scan | None) -> None:
        """Without a scan, the room is shown."""
        self._scan, self.room.visible = scan, scan is None
        self.points.show_points(
            np.empty((0, 3)) if scan is None else scan.points[:: len(scan.points) // MAX_POINTS + 1]
        )
        self._walk.visible = scan is not None and scan.trajectory is not None
        if scan is not None and scan.trajectory is not None:
            self._walk.set_data(scan.trajectory.positions[:: len(scan.trajectory.positions) // MAX_WALK_POINTS + 1])
        self.show_layout(Layout())
        self.fit()

    def show_layout(self, layout: Layout) -> None:
        is_first, self._layout = not self._layout.walls, layout
        surfaces = [layout.corners(wall)[FACES] for wall in facing_walls(layout).values()]
        for room in rooms(layout):
            plan = triangles(room.polygon).reshape(-1, 2)
            surfaces += [np.insert(plan, 2, room.floor, axis=1), np.insert(plan[::-1], 2, room.ceiling, axis=1)]
        self.room.show_triangles(np.vstack([np.empty((0, 3)), *surfaces]))
        self._draw_outlines()
        if is_first:
            self.fit()

    def highlight(self, colours: dict[int, str]) -> None:
        self._highlights = colours
        self._draw_outlines()

    def show_replaced(self, outlines: np.ndarray) -> None:
        """(n, 4, 3)"""
        self._replaced = outlines
        self._draw_outlines()

    def fly_to(self, corners: np.ndarray) -> None:
        """To the front of an entity."""
        x, y, _ = corners[1] - corners[0]
        camera = self._view.camera
        camera.center, camera.scale_factor = tuple(corners.mean(axis=0)), 1.3 * float(np.hypot(x, y)) + 4
        camera.azimuth = camera.azimuth if camera.elevation == 90 else float(np.degrees(np.arctan2(-y, -x)))

    def _draw_outlines(self) -> None:
        entities = sorted(self._layout, key=lambda entity: entity.id in self._highlights)
        self._edges.visible = self._faces.visible = bool(entities)
        if not entities:
            return
        corners = np.array([self._layout.corners(entity) for entity in entities], np.float32)
        colours = np.array([Color(self._highlights.get(e.id, style.ENTITY_COLOURS[e.kind])).rgba for e in entities])
        inks = np.vstack([np.tile(Color(style.REPLACED).rgba, (len(self._replaced), 1)), colours])
        edges = np.vstack([self._replaced, corners], dtype=np.float32)[:, EDGES]
        self._edges.set_data(edges.reshape(-1, 3), np.repeat(inks, len(EDGES), axis=0))
        tints = {"wall": 0.04, "door": 0.22, "window": 0.22} if self._scan else {}
        colours[:, 3] = [0.28 if entity.id in self._highlights else tints.get(entity.kind, 0) for entity in entities]
        self._faces.set_data(
            corners[:, FACES].reshape(-1, 3, 3), vertex_colors=np.repeat(colours, 6, axis=0).reshape(-1, 3, 4)
        )

    def fit(self) -> None:
        if self._layout.walls:
            corners = np.vstack([self._layout.corners(wall) for wall in self._layout.walls])
        elif self._scan is not None:
            corners = np.percentile(self._scan.points[:: len(self._scan.points) // 10_000 + 1], [3, 97], axis=0)
        else:
            return
        centre = (corners.min(axis=0) + corners.max(axis=0)) / 2
        self._view.camera.center = tuple(centre)
        self._view.camera.scale_factor = 2.15 * float(np.linalg.norm(corners - centre, axis=1).max()) + 0.1
        self._view.camera.depth_value = 1000

    def show_from_above(self, above: bool) -> None:
        """Perspective stays, so that walls still have a face to click."""
        self._view.camera.elevation, self._view.camera.fov = (90, 25) if above else (ORBIT_ELEVATION, FIELD_OF_VIEW)
        self.fit()

    def position_of(self, point: np.ndarray) -> QPoint:
        """Where a point of the scene is in the widget."""
        x, y, _, w = self._view.scene.transform.map(point)
        return QPoint(round(x / w), round(y / w))

    def _aim(self, event: Any) -> Aim:
        eye = self._view.camera.transform.map([0, 0, 0])[:3]
        seen = self._view.scene.transform.imap([*event.pos[:2], 0.5, 1])
        ray = seen[:3] / seen[3] - eye
        return Aim(
            eye, ray / np.linalg.norm(ray), keys.SHIFT in event.modifiers, snaps=keys.CONTROL not in event.modifiers
        )

    def _on_mouse(self, event: Any) -> None:
        if event.type == "mouse_press" and event.button == 1 and keys.CONTROL in event.modifiers:
            self._held = self._aim(event)
        elif held := self._held:
            self._held = None if event.type == "mouse_release" else held
            self.dragged.emit(held, self._aim(event), self._held is None)
        elif event.type == "mouse_press":
            self._pressed_at = np.array(event.pos) if event.button == 1 else None
        elif self._pressed_at is not None and np.abs(event.pos - self._pressed_at).max() > CLICK_SLOP:
            self._pressed_at = None
        elif event.type == "mouse_release" and self._pressed_at is not None:
            self._pressed_at = None
            self.clicked.emit(self._aim(event))
        elif not event.buttons:
            self.pointed.emit(self._aim(event))

    def leaveEvent(self, event: Any) -> None:
        self.pointed.emit(None)

"""The 3D view: a scan's points and walk, or a panorama's textured room, with the layout."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QCoreApplication, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QOpenGLContext
from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget
from vispy import scene
from vispy.color import Color

from roomwright.scene import Layout, Scan
from roomwright.scene.film import Eye
from roomwright.scene.rooms import facing_walls, rooms, triangles
from roomwright.widgets import splats, style
from roomwright.widgets.cameras import Camera
from roomwright.widgets.overlay import Shown
from roomwright.widgets.tools import CLICK_SLOP, Aim, keys_of
from roomwright.widgets.visuals import Backdrop, Ink, Room

MOVING_POINTS = 120_000
MAX_WALK_POINTS = 5000
REST_MILLISECONDS = 250
EDGES, FACES = [0, 1, 1, 2, 2, 3, 3, 0], [0, 2, 1, 0, 3, 2]
# The wearer, as a pyramid whose tip is their eye: right, ahead and up.
WEARER = (
    np.array([(0, 0, 0), (-3, 5, -2), (3, 5, -2), (3, 5, 2), (-3, 5, 2)])[[0, 1, 0, 2, 0, 3, 0, 4, *np.add(EDGES, 1)]]
    / 10
)
NO_OPENGL = "The 3D view needs OpenGL, which this display lacks.\nEverything else works. Press P for the plan."

# Or Qt gives a view that was hidden a new context, without vispy's programs. It must precede the application.
QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)


class SceneView(QWidget):
    pointed = Signal(object)  # Aim, or None on leaving
    clicked = Signal(object)  # Aim
    dragged = Signal(object, object, bool)  # with Ctrl: the Aim at the press, the Aim now, and whether it is let go

    def __init__(self, shown: Shown) -> None:
        super().__init__()
        self.canvas = scene.SceneCanvas(app="pyside6", bgcolor=style.BACKGROUND, keys=None, autoswap=False)
        self._view, self._shown = self.canvas.central_widget.add_view(), shown
        self._view.camera = self.camera = Camera()
        root = self._view.scene
        self.room, self._backdrop = Room(parent=root), Backdrop(parent=root)
        self._walk, self._wearer = Ink("line_strip", parent=root), Ink("lines", parent=root)
        self._edges, self._faces = Ink("lines", parent=root), Ink("triangles", parent=root)
        for order, node in enumerate((self._backdrop, self.room, self._walk, self._faces, self._edges, self._wearer)):
            node.order = order
        # OpenGL has 32 bits, too few for map coordinates, so everything is drawn from an origin nearby.
        self._origin, self._bounds, self._layout = np.zeros(3), np.array([[-1.0] * 3, [1.0] * 3]), Layout()
        self._pressed_at: np.ndarray | None = None
        self._held: Aim | None = None
        self._rest = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self._rest.timeout.connect(self.canvas.update)
        self._top, self._by_doubt, self._drawn = np.inf, False, dict[str, object]()
        # In a window of its own, OpenGL spares the other views a slow copy of every frame.
        self.canvas.native.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)
        self.has_opengl, column = QOpenGLContext().create(), QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        notice = QLabel(NO_OPENGL, alignment=Qt.AlignmentFlag.AlignCenter, wordWrap=True)
        column.addWidget(self.canvas.native if self.has_opengl else notice)
        for name in ("mouse_press", "mouse_release", "mouse_move"):
            self.canvas.events[name].connect(self._on_mouse)
        self.canvas.events.draw.connect(self._draw_points, position="first")
        self.show_scan(None)

    def show_scan(self, scan: Scan | None) -> None:
        """Without a scan, the room is shown."""
        self.room.visible, sample = scan is None, np.empty((4, 0)) if scan is None else scan.sample
        if sample.size:
            self._bounds = np.percentile(sample[:3, :10_000], [2, 98], axis=1)
        self._origin = self._bounds[0].round(-3) * bool(sample.size)
        self._points = np.subtract(sample[:3], self._origin[:, None], out=np.empty(sample[:3].shape, np.float32))
        self._doubts = sample[3].astype(np.float32) / (scan.options.max_deviation if scan else 1)
        self._choose_points()
        self._walk.visible = self._wearer.visible = False
        if scan is not None and (walk := scan.trajectory):
            path = walk.positions[None, :: len(walk.positions) // MAX_WALK_POINTS + 1] - self._origin
            self._walk.show_shapes(path, Color(style.WALK).rgba[None])
            self._walk.visible = True

    def clip(self, share: float) -> None:
        """Of the scan's height."""
        self._top = np.interp(share, (0, 1), self._bounds[:, 2] - self._origin[2]) if share < 1 else np.inf
        self._choose_points()

    def colour_by_confidence(self, wanted: bool) -> None:
        self._by_doubt = wanted
        self._choose_points()

    def _choose_points(self) -> None:
        self._chosen: tuple[np.ndarray, np.ndarray] | None = None
        self._drawn = {}
        self._show_backdrop()

    def _shaded_points(self) -> tuple[np.ndarray, np.ndarray]:
        if self._chosen is None:
            heights, (low, high) = self._points[2], (self._bounds[:, 2] - self._origin[2]).tolist()
            shades = np.sqrt(self._doubts) if self._by_doubt else (heights - low) / (high - low + 1e-3)
            shades, kept = (
                (shades.clip(0, 1) * (splats.SHADES - 1)).astype(np.uint8),
                np.flatnonzero(heights < self._top),
            )
            self._chosen = self._points.take(kept, axis=1), shades.take(kept)
        return self._chosen

    def _show_backdrop(self) -> None:
        self._backdrop.visible = self._shown.points and bool(self._points.size)
        self.canvas.update()

    def show_wearer(self, eye: Eye, through_their_eyes: bool) -> None:
        self._wearer.show_shapes((WEARER @ eye.axes + eye.position - self._origin)[None], np.ones((1, 4)))
        self._wearer.visible = not through_their_eyes
        if through_their_eyes:
            self.stand(eye)

    def stand(self, eye: Eye) -> None:
        yaw, pitch = np.degrees([np.arctan2(eye.ahead[1], eye.ahead[0]), np.arcsin(eye.ahead[2])])
        self.camera.stand(eye.position - self._origin, yaw, pitch)

    def redraw(self) -> None:
        layout, is_first = self._shown.layout, not self._layout.walls
        if layout is not self._layout:
            self._layout = layout
            surfaces = [layout.corners(wall)[FACES] for wall in facing_walls(layout).values() if self.room.visible]
            for room in rooms(layout) if self.room.visible else ():
                plan = triangles(room.polygon).reshape(-1, 2)
                surfaces += [np.insert(plan, 2, room.floor, axis=1), np.insert(plan[::-1], 2, room.ceiling, axis=1)]
            self.room.show_triangles(np.vstack([np.empty((0, 3)), *surfaces]))
            self._corners = np.array([layout.corners(entity) for entity in layout]).reshape(-1, 4, 3)
            if is_first:
                self.fit()
        self.camera.panning = self._shown.panning
        self._show_backdrop()
        self._draw_outlines()

    def _draw_points(self, _: Any) -> None:
        """Only when the camera has moved, and most of them only once it has come to rest."""
        if not self._backdrop.visible:
            return
        matrix, size = self._view.scene.transform.map(np.eye(4)), self.canvas.size
        if self._drawn.get("view", view := (matrix.tobytes(), size)) != view:
            self._rest.start()
        points, shades = self._shaded_points()
        count = min(MOVING_POINTS, len(shades)) if self._rest.isActive() else len(shades)
        if self._drawn != (wanted := {"view": view, "count": count}):
            ramp = splats.BY_DOUBT if self._by_doubt else splats.BY_HEIGHT
            self._backdrop.texture.set_data(splats.splat(points[:, :count], shades[:count], matrix, size, ramp))
            self._drawn = wanted

    def picture(self) -> np.ndarray:
        """RGB, as it is drawn."""
        self._draw_points(None)
        return self.canvas.render(alpha=False)

    def fly_to(self, corners: np.ndarray) -> None:
        """To the front of an entity."""
        (x, y, _), camera = corners[1] - corners[0], self.camera
        if not camera.stands:
            camera.center, camera.scale_factor = tuple(corners.mean(axis=0) - self._origin), 1.3 * np.hypot(x, y) + 4
            camera.azimuth = float(np.degrees(np.arctan2(-y, -x)))

    def _draw_outlines(self) -> None:
        entities, lit, marks = list(self._layout), self._shown.highlights, self._shown.marks
        self._edges.visible = self._faces.visible = self._shown.outlines
        order = np.argsort([entity.id in lit for entity in entities], kind="stable")
        names = [lit.get(entity.id, style.ENTITY_COLOURS[entity.kind]) for entity in entities]
        rgba = {name: Color(name).rgba for name in {*names, *marks}}
        corners, colours = (
            self._corners[order] - self._origin,
            np.reshape([rgba[name] for name in names], (-1, 4))[order],
        )
        inks = np.vstack([*(np.tile(rgba[name], (len(own), 1)) for name, own in marks.items()), colours])
        self._edges.show_shapes(np.vstack([*(own - self._origin for own in marks.values()), corners])[:, EDGES], inks)
        tints = {} if self.room.visible else {"door": 0.22, "window": 0.22}
        colours[:, 3] = np.array([0.28 if each.id in lit else tints.get(each.kind, 0) for each in entities])[order]
        self._faces.show_shapes(corners[colours[:, 3] > 0][:, FACES], colours[colours[:, 3] > 0])

    def fit(self) -> None:
        if self.camera.stands:
            return
        corners = self._corners.reshape(-1, 3) if self._layout.walls else self._bounds
        centre = (corners.min(axis=0) + corners.max(axis=0)) / 2
        self.camera.center = tuple(centre - self._origin)
        self.camera.scale_factor = 2.15 * float(np.linalg.norm(corners - centre, axis=1).max()) + 0.1

    def position_of(self, point: np.ndarray) -> QPoint:
        """Where a point of the scene is in the widget."""
        x, y, _, w = self._view.scene.transform.map(point - self._origin)
        return QPoint(round(x / w), round(y / w))

    def _aim(self, event: Any) -> Aim:
        eye = self.camera.transform.map([0, 0, 0])[:3]
        seen = self._view.scene.transform.imap([*event.pos[:2], 0.5, 1])
        ray, (x, y, z) = seen[:3] / seen[3] - eye, (eye + self._origin).tolist()
        pose = replace(self.camera.pose, x=x, y=y, z=z) if self.camera.stands else None
        return Aim(eye + self._origin, ray / np.linalg.norm(ray), pose=pose, **keys_of(event.native))

    def _on_mouse(self, event: Any) -> None:
        if event.type == "mouse_press" and event.button == 1 and not self._aim(event).snaps:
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

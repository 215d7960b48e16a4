"""The window's cases of `speed.py`. They work the real widgets, and count a frame once it is drawn."""

import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from roomwright import resources
from roomwright.app.launch import open_window
from roomwright.scene.strokes import Stroke

Figures = Iterator[tuple[str, float]]
LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
FRAMES = 30


class Session:
    def __init__(self) -> None:
        self.application = QApplication([])
        self.window = open_window([resources.SAMPLE_PANORAMA])
        self.window.resize(1366, 740)
        self.document, self.views, self.stall = self.window.document, self.window.views, 0.0
        self.application.processEvents()

    def until(self, condition: Callable[[], object]) -> float:
        """Seconds of waiting. `stall` keeps the longest time for which the window answered nothing."""
        start = last = time.perf_counter()
        loop, timer = QEventLoop(), QTimer(interval=2)

        def look() -> None:
            nonlocal last
            self.stall, last = max(self.stall, time.perf_counter() - last), time.perf_counter()
            if condition():
                loop.quit()

        timer.timeout.connect(look)
        timer.start()
        loop.exec()
        timer.stop()
        return time.perf_counter() - start

    def wait(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def idle(self) -> float:
        return self.until(lambda: not (self.window.worker.busy or self.document.is_drawing))

    def open(self, *paths: Path) -> float:
        before = self.document.scene
        self.document.mark_saved(self.document.project, Path("unused"))
        self.window.open(*paths)
        return self.until(lambda: self.document.scene is not before)

    def rate(self, surface: QWidget, button: Qt.MouseButton | None, also: Callable[[int], object] = bool) -> float:
        """Frames a second, as the pointer moves."""
        middle, start = surface.rect().center(), time.perf_counter()
        if button:
            QTest.mousePress(surface, button, pos=middle)
        for step in range(FRAMES):
            QTest.mouseMove(surface, middle + QPoint(6 * step, 2 * step))
            also(step)
            surface.update()
            self.application.processEvents()
        rate = FRAMES / (time.perf_counter() - start)
        if button:
            QTest.mouseRelease(surface, button, pos=middle)
        return rate

    def do(self, action: str) -> None:
        self.window.menus.actions[action].trigger()


def designer(folder: Path, start: float) -> Figures:
    session = Session()
    yield "ready for input, s", time.perf_counter() - start
    import inputs

    session.idle()
    yield "longest stall while the models load, ms", 1000 * session.stall
    yield "8K on screen, s", session.open(inputs.panorama_file(folder, 8192))
    session.idle()
    flat, look = session.views.photo.flat, session.views.photo.look
    yield "brush, frames/s", session.rate(flat.surface, LEFT)
    yield "zoom, frames/s", session.rate(flat.surface, None, lambda _: flat.zoom(0.94, flat.rect().center().toPointF()))
    yield "pan, frames/s", session.rate(flat.surface, RIGHT)
    yield "look around, frames/s", session.rate(look, RIGHT)
    session.do("clear_mask")
    session.stall = 0
    session.window.painting.add_stroke(Stroke(np.array([(0.73, 0.366), (0.8, 0.366)]), 0.05))
    session.do("run")
    yield (
        "preview of an armchair, s",
        session.until(lambda: session.document.state.removals and not session.document.is_drawing),
    )
    yield "its detail, s", session.idle()
    session.do("undo")
    session.do("clear_mask")
    session.do("empty")
    yield "Empty the Room, s", session.idle()
    yield "longest stall during removals, ms", 1000 * session.stall
    session.do("variant")
    session.wait(3)
    session.do("cancel")
    session.window.drafting._draw_wall(np.zeros(2), np.array([0.3, 0]), -1.5, 2.5)
    count = session.document.history.index()
    yield "cancel frees the worker, s", session.until(lambda: session.document.history.index() > count)
    session.window.close_unasked()


def edits(folder: Path, _: float) -> Figures:
    import inputs

    session = Session()
    session.idle()
    session.open(inputs.panorama_file(folder, 2048))
    for count in range(1, 201):
        if count % 2:
            session.window.painting.add_stroke(Stroke(np.array([(count * 0.37 % 1, 0.4)]), 0.008))
        session.do("run" if count % 2 else "delete_removal")
        session.idle()
        if count % 50 == 0:
            yield (
                f"memory after {count} edits, GB",
                int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**30,
            )
    session.window.close_unasked()


def annotator(folder: Path, _: float) -> Figures:
    from vispy import scene

    import inputs
    from roomwright.scene import save

    session = Session()
    session.idle()
    save(inputs.grid_of_rooms(25), folder / "rooms.txt")
    yield "10 million points on screen, s", session.open(inputs.cloud_file(folder, 10**7, 25), folder / "rooms.txt")
    session.stall = 0
    session.idle()
    yield "longest stall while they are checked, ms", 1000 * session.stall
    space = session.views.space
    yield "orbit, frames/s", session.rate(space.canvas.native, LEFT)
    session.wait(0.5)  # for the view to come to rest, and fill in its points
    yield "hover in 3D, ms", 1000 / session.rate(space.canvas.native, None)
    yield "hover in the plan, ms", 1000 / session.rate(session.views.plan, None)
    scene.Markers(pos=session.document.scene.points[:1_000_000], size=1.5, edge_width=0, parent=space.room.parent)
    yield "orbit with a million of vispy's markers, frames/s", session.rate(space.canvas.native, LEFT)
    session.window.close_unasked()

"""Working the real window with mouse and keys."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox

from roomwright.app.launch import open_window
from roomwright.scene import Scan, sphere

LEFT, PLAIN, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


def _rgb(pixmap):
    image = pixmap.toImage()
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., 2::-1]


class User:
    def __init__(self, qtbot, *paths):
        self._qtbot, self.window = qtbot, open_window(list(paths))
        self.document = self.window.document
        qtbot.addWidget(self.window, before_close_func=lambda window: window.close_unasked())
        assert QTest.qWaitForWindowExposed(self.window)
        self.wait()

    def wait(self):
        self._qtbot.wait(1)
        self._qtbot.waitUntil(
            lambda: not (self.window.worker.busy or self.document.is_drawing),
            timeout=300_000,
        )

    def press(self, keys, wait=True):
        self.window.activateWindow()
        self._qtbot.waitUntil(self.window.isActiveWindow)
        QTest.keySequence(self.window, QKeySequence(keys))
        if wait:
            self.wait()

    def drag(self, path, view="flat", modifier=PLAIN, button=LEFT):
        """Through places in the panorama, in widths of it."""
        view = getattr(self.window.views.photo, view)
        spots = [view.position_of(np.array(place)) for place in path]
        QTest.mousePress(view.surface, button, modifier, spots[0])
        for spot in spots[1:]:
            QTest.mouseMove(view.surface, spot)
        QTest.mouseRelease(view.surface, button, modifier, spots[-1])

    def click(self, point, modifier=PLAIN, in_3d=False, wait=True):
        """On a point of the scene, in the panorama if there is one."""
        if self.window.views.plan.isVisible() and not in_3d:
            widget, spot = self.window.views.plan, self.window.views.plan.position_of(point)
        elif in_3d or isinstance(self.document.scene, Scan):
            widget, spot = self.window.views.space.canvas.native, self.window.views.space.position_of(point)
        else:
            view = self.window.views.photo.flat
            widget, spot = view.surface, view.position_of(sphere.ray_places(point))
        QTest.mouseMove(widget, spot + QPoint(1, 0))
        QTest.mouseClick(widget, LEFT, modifier, spot)
        if wait:
            self.wait()

    def pull(self, start, end, modifier=PLAIN):
        """From one spot of the plan to another."""
        plan = self.window.views.plan
        first, last = (plan.position_of(np.array(spot)) for spot in (start, end))
        QTest.mousePress(plan, LEFT, modifier, first)
        QTest.mouseMove(plan, last)
        QTest.mouseRelease(plan, LEFT, modifier, last)
        self.wait()

    def scribble(self, surface, dice, far):
        """A click or a drag anywhere, with any button and key."""
        keys = Qt.KeyboardModifier
        held = dice.choice([PLAIN, PLAIN, PLAIN, SHIFT, keys.ControlModifier, keys.AltModifier])
        button, spot = (
            dice.choice([LEFT] * 9 + [Qt.MouseButton.RightButton]),
            QPoint(dice.randrange(surface.width()), dice.randrange(surface.height())),
        )
        end = spot + QPoint(dice.randint(-90, 90), dice.randint(-90, 90)) * dice.choice([0, 1 if far else 0.1])
        QTest.mousePress(surface, button, held, spot)
        QTest.mouseMove(surface, end)
        QTest.mouseRelease(surface, button, held, end)

    def do(self, action):
        """Chooses it in its menu."""
        assert self.window.menus.actions[action].isEnabled()
        self.window.menus.actions[action].trigger()
        self.wait()

    def type_in(self, field, text):
        field.setFocus()
        field.selectAll()
        field.insert(text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.wait()

    def on(self, entity_id, up=0.5, along=0.5):
        """A point of an entity."""
        corners = self.document.layout.corners(self.document.layout[entity_id])
        return corners[0] + along * (corners[1] - corners[0]) + up * (corners[3] - corners[0])

    def shown(self, kind):
        return next((each for each in self.window.findChildren(kind) if each.isVisible()), None)

    def choose(self, path):
        """Types it into the open file dialog."""
        line = self.shown(QFileDialog).findChild(QLineEdit, "fileNameEdit")
        line.setText(str(path))
        QTest.keyClick(line, Qt.Key.Key_Return)
        self.wait()

    @property
    def message(self):
        box = self.shown(QMessageBox)
        return box and box.text()

    def answer(self, name):
        QTest.mouseClick(self.shown(QMessageBox).button(QMessageBox.StandardButton[name]), LEFT)
        self.wait()

    @property
    def status(self):
        return self.window.status.words.text()

    @property
    def picture(self):
        """The panorama, once its removals are drawn."""
        self.wait()
        return self.document.picture.current[0].copy()

    def sees(self, view):
        """What a view has drawn, as RGB."""
        if view is self.window.views.space:
            return view.picture()
        return _rgb(getattr(view, "surface", view).grab())

    def sees_on_screen(self, view):
        corner = view.mapToGlobal(view.rect().topLeft())
        return _rgb(view.screen().grabWindow(0, corner.x(), corner.y(), view.width(), view.height()))

"""What the pointer does, by the tool in hand and the view that it is in."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from roomwright.app.fixing import aimed_at
from roomwright.scene.dragging import with_walls_through
from roomwright.scene.strokes import Stroke
from roomwright.widgets.tools import Aim, Tool

if TYPE_CHECKING:
    from roomwright.app.window import MainWindow

MENU = ("run", "split", "merge", "convert", "name", "delete")


class Pointing:
    def __init__(self, window: MainWindow) -> None:
        self._window, self._document, views = window, window.document, window.views
        views.pointed.connect(self._point)
        views.clicked.connect(self._click)
        views.dragged.connect(self._drag)
        views.photo.gestures.stroked.connect(self._stroke)
        views.plan.double_clicked.connect(self._double_click)
        views.plan.asked.connect(self._show_menu)

    def _point(self, aim: Aim | None) -> None:
        window, selects = self._window, self._window.tool is Tool.SELECT
        window.tape.point(aim) if window.tool is Tool.MEASURE else window.fixing.point(aim)
        window.views.photo.gestures.show_cursor(movable=selects and bool(window.adjusting.handle(aim)))
        is_movable = selects and window.drafting.grip(aim)
        window.views.plan.setCursor(Qt.CursorShape.SizeAllCursor if is_movable else Qt.CursorShape.ArrowCursor)

    def _click(self, aim: Aim) -> None:
        window, tool = self._window, self._window.tool
        window.queueing.count_click()
        if tool is Tool.MEASURE:
            window.tape.click(aim)
        elif tool is Tool.OBJECT:
            if aim.in_panorama:
                window.painting.select_object(aim)
        elif aim.alters and (hit := aimed_at(self._document.layout, aim)):
            self._alter(aim, *hit)
        else:
            window.fixing.click(tool, aim)

    def _alter(self, aim: Aim, entity_id: int, spot: np.ndarray) -> None:
        layout = self._document.layout
        if aim.extends:
            corners = layout.corners(layout[getattr(layout[entity_id], "wall0", entity_id)])[:2]
            self._window.drafting.merge(corners[np.linalg.norm(corners - spot, axis=1).argmin()])
        else:
            self._window.drafting.split(entity_id, spot)

    def _double_click(self, aim: Aim) -> None:
        if aimed_at(self._document.layout, aim) is None and self._window.tool in (Tool.SELECT, Tool.FIX):
            self._window.views.plan.abandon()
            self._window.drafting.ask_name(aim)

    def _drag(self, start: Aim, now: Aim | None, finished: bool) -> None:
        window, tool = self._window, self._window.tool
        if tool is Tool.FIX and not start.snaps:
            hint, layout = window.fixing.hinted(start, now) if now else None, self._document.layout
            window.show_layout((hint and not finished and with_walls_through(layout, dict([hint]))) or layout)
            if hint and finished:
                window.fixing.hint(*hint)
        elif tool is Tool.MEASURE:
            window.tape.drag(start, now, finished)
        elif tool in (Tool.DRAW_WALL, Tool.DRAW_ROOM):
            window.drafting.draw(tool, start, now, finished)
        elif tool is Tool.SELECT and window.adjusting.handle(start):
            window.adjusting.drag(start, now, finished)
        elif tool is Tool.SELECT and window.drafting.grip(start):
            window.drafting.drag(start, now, finished)
        elif finished and now:  # a click made on the move is still a click
            self._click(start)
            return
        if finished and now:
            window.queueing.count_click()

    def _stroke(self, stroke: Stroke) -> None:
        window = self._window
        window.queueing.count_click()
        if window.tool is Tool.SOURCE:
            window.retouching.copy_from(stroke)
        elif window.tool.retouches:
            window.retouching.touch_up(stroke)
        else:
            window.painting.add_stroke(stroke)

    def _show_menu(self, aim: Aim, place: QPoint) -> None:
        document = self._document
        if (hit := aimed_at(document.layout, aim)) and hit[0] not in document.selection:
            document.highlight(frozenset([hit[0]]), hit[0])
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([self._window.menus.actions[name] for name in MENU])
        menu.popup(place)

"""The main window. It arranges the views, hands them the document's values, and routes what they emit."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QSplitter, QUndoView

from roomwright.app.actions import menus
from roomwright.app.adjusting import Adjusting
from roomwright.app.context import Context
from roomwright.app.document import Document
from roomwright.app.files import Files, message_box
from roomwright.app.fixing import Fixing
from roomwright.app.menus import Menus
from roomwright.app.painting import Painting
from roomwright.app.removals import relit_area
from roomwright.app.retouching import Retouching
from roomwright.app.reviewing import Reviewing
from roomwright.app.worker import Worker
from roomwright.scene import Layout, Panorama, Scan, sphere
from roomwright.scene.dragging import with_walls_through
from roomwright.scene.rooms import camera_room
from roomwright.scene.strokes import Stroke
from roomwright.widgets import style
from roomwright.widgets.entity_list import EntityList
from roomwright.widgets.photo_pane import PhotoPane
from roomwright.widgets.removal_list import Entry, RemovalList
from roomwright.widgets.scene_view import SceneView
from roomwright.widgets.status_line import StatusLine
from roomwright.widgets.tools import Aim, Tool

MAX_TEXTURE_WIDTH = 4096
REPLACED_MILLISECONDS = 1500


class MainWindow(QMainWindow):
    def __init__(self, device: str | None = None) -> None:
        super().__init__()
        self.document, self.worker, self.status = Document(), Worker(), StatusLine()
        self.photo_pane, self.scene_view, self.entity_list = PhotoPane(), SceneView(), EntityList()
        context = Context(self.document, self.worker, self.status.notify, device)
        self.painting, self.fixing = Painting(context), Fixing(context, self._show_replaced)
        self.retouching, self.reviewing = Retouching(context), Reviewing(context, self._fly_to)
        self._replaced_timer = QTimer(self, singleShot=True, interval=REPLACED_MILLISECONDS)
        self._replaced_timer.timeout.connect(lambda: self._show_replaced(Layout()))
        self.adjusting = Adjusting(context, self._show_layout)
        self.files = Files(context, self, self.estimate)
        self.menus = Menus(self, menus(self))
        self.removal_list = RemovalList([self.menus.actions[n] for n in ("variant", "edit_mask", "delete_removal")])
        self.tool, self._shown_layout, self._may_close = Tool.BRUSH, Layout(), False
        self._arrange()
        self._connect()
        self.set_tool(Tool.BRUSH)
        self._show_state()

    def _arrange(self) -> None:
        views = QSplitter(childrenCollapsible=False)
        for view, share in ((self.photo_pane, 2), (self.scene_view, 1)):
            view.setMinimumWidth(200)
            views.addWidget(view)
            views.setStretchFactor(views.count() - 1, share)
        views.setSizes([2000, 1100])
        self.setCentralWidget(views)
        history = QUndoView(self.document.history)
        history.setEmptyLabel("Opened")
        history.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        docks = []
        panels = {"Walls, doors and windows": self.entity_list, "Removals": self.removal_list, "History": history}
        for title, panel in panels.items():
            docks.append(QDockWidget(title, self, features=QDockWidget.DockWidgetFeature.DockWidgetMovable))
            docks[-1].setWidget(panel)
            self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, docks[-1])
        self.resizeDocks(docks, [230] * len(docks), Qt.Orientation.Horizontal)
        self.resizeDocks(docks, [300, 200, 150], Qt.Orientation.Vertical)
        self._removals_dock = docks[1]
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize() * 0.92)

    def _connect(self) -> None:
        document = self.document
        document.opened.connect(self._show_scene)
        document.changed.connect(self._show_state)
        document.picture_changed.connect(self._show_picture)
        document.removal_chosen.connect(self.show_masks)
        document.highlight_changed.connect(self._show_highlight)
        document.history.indexChanged.connect(self.menus.refresh)
        gestures = self.photo_pane.gestures
        for view in (gestures, self.scene_view):
            view.pointed.connect(self.fixing.point)
            view.clicked.connect(self._click)
            view.dragged.connect(self._drag)
        gestures.stroked.connect(self._stroke)
        self.removal_list.chosen.connect(document.choose_removal)
        self.removal_list.shown.connect(self.retouching.show)
        self.removal_list.locked.connect(self.retouching.lock)
        self.removal_list.relit.connect(self.retouching.set_light)
        gestures.pointed.connect(self._show_cursor)
        self.status.scale.clicked.connect(self.menus.actions["scale"].trigger)
        self.entity_list.hovered.connect(lambda hover: document.highlight(document.selection, hover))
        self.entity_list.chosen.connect(lambda ids: document.highlight(ids, document.hover))
        self.worker.busy_changed.connect(self.status.show_busy)
        self.worker.progressed.connect(self.status.show_progress)
        self.worker.failed.connect(lambda title, cause: message_box(self, f"{title} failed.\n\n{cause}"))
        self.status.cancelled.connect(self.worker.cancel)

    def _show_scene(self) -> None:
        scene = self.document.scene
        self.photo_pane.setVisible(isinstance(scene, Panorama))
        self._removals_dock.setVisible(isinstance(scene, Panorama))
        self.photo_pane.fit()
        self.scene_view.show_scan(scene if isinstance(scene, Scan) else None)
        self.show_original(False)
        self.set_tool(Tool.BRUSH if isinstance(scene, Panorama) else Tool.FIX)
        self._show_highlight()

    def _show_state(self) -> None:
        document = self.document
        self._show_layout(document.layout)
        self.show_masks()
        name = f"{document.scene.path.absolute().name}[*] – " if document.scene and document.scene.path else "[*]"
        self.setWindowTitle(f"{name}Roomwright")
        self.setWindowModified(document.has_unsaved_work)
        self._show_highlight()

    def _show_layout(self, layout: Layout) -> None:
        if layout is not self._shown_layout:
            self._shown_layout = layout
            self.photo_pane.draw(layout=layout)
            self.scene_view.show_layout(layout)
            self.entity_list.show_layout(layout)
        has_camera = isinstance(self.document.scene, Panorama) and layout.walls
        self.status.show_camera_height(-camera_room(layout).floor if has_camera else None, layout.scale_is_estimated)

    def _show_replaced(self, old: Layout) -> None:
        new = self.document.layout
        outlines = np.array([old.corners(e) for e in old if e.id not in new or new[e.id] != e]).reshape(-1, 4, 3)
        self.photo_pane.draw(replaced=outlines)
        self.scene_view.show_replaced(outlines)
        if len(outlines):
            self._replaced_timer.start()

    def _fly_to(self, corners: np.ndarray) -> None:
        self.scene_view.fly_to(corners)
        self.photo_pane.look.look_at(sphere.ray_places(corners.mean(axis=0)))

    def _show_picture(self) -> None:
        picture, comparing = self.document.picture, self.menus.actions["compare"].isChecked()
        levels = (picture.original if comparing else picture.current) if picture else []
        self.photo_pane.draw(levels=levels)
        self.show_masks()
        if levels:
            self.scene_view.room.show_panorama(next(level for level in levels if level.shape[1] <= MAX_TEXTURE_WIDTH))

    def _show_cursor(self, aim: Aim | None) -> None:
        self.photo_pane.gestures.show_cursor(movable=self.tool is Tool.SELECT and bool(self.adjusting.handle(aim)))

    def _drag(self, start: Aim, now: Aim | None, finished: bool) -> None:
        if self.tool is Tool.FIX and not start.snaps:
            hint, layout = self.fixing.hinted(start, now) if now else None, self.document.layout
            self._show_layout((hint and not finished and with_walls_through(layout, dict([hint]))) or layout)
            if hint and finished:
                self.fixing.hint(*hint)
        elif self.tool is Tool.SELECT and self.adjusting.handle(start):
            self.adjusting.drag(start, now, finished)
        elif finished and now:  # a click made on the move is still a click
            self._click(start)

    def _click(self, aim: Aim) -> None:
        if self.tool is not Tool.OBJECT:
            self.fixing.click(self.tool, aim)
        elif not aim.origin.any():  # the 3D view looks from elsewhere
            self.painting.select_object(aim)

    def _stroke(self, stroke: Stroke) -> None:
        if self.tool is Tool.SOURCE:
            self.retouching.copy_from(stroke)
        elif self.tool.retouches:
            self.retouching.touch_up(stroke)
        else:
            self.painting.add_stroke(stroke)

    def show_masks(self) -> None:
        document, scene, chosen = self.document, self.document.scene, self.document.chosen_removal
        masks = {style.MASK: document.state.mask}
        if chosen and self.tool is Tool.SOURCE:
            masks[style.RETOUCH] = chosen.sources
        if isinstance(scene, Panorama) and self.menus.actions["relit"].isChecked():
            masks[style.RELIT] = tuple(relit_area(patch, scene.width) for patch in document.patches)
        self.photo_pane.show_masks(masks)
        entries = [Entry(r.name, not r.hidden, bool(r.locked), r.light) for r in document.state.removals]
        self.removal_list.show_entries(entries, chosen.name if chosen else None)

    def _show_highlight(self) -> None:
        selection, hover = self.document.selection, self.document.hover
        colours = dict.fromkeys(
            self.reviewing.doubted
            if self.menus.actions["doubts"].isChecked() and not self.tool.needs_photograph
            else (),
            style.DOUBTED,
        )
        colours |= ({} if hover is None else {hover: style.HOVERED}) | dict.fromkeys(selection, style.SELECTED)
        self.photo_pane.draw(highlights=colours)
        self.scene_view.highlight(colours)
        self.entity_list.highlight(selection, hover)
        self.menus.refresh()

    def set_tool(self, tool: Tool) -> None:
        self.photo_pane.set_tool(tool)
        self.tool = tool
        self.menus.actions[tool.name.lower()].setChecked(True)
        self.status.show_hint(tool.value)
        self.fixing.point(None)
        self.show_masks()
        self._show_highlight()

    def estimate(self) -> None:
        self.fixing.estimate(self.status.device.setText)

    def run(self) -> None:
        """Removes the mask or fixes the selection; where there are both, the tool in hand decides."""
        if self.document.state.mask and (self.tool.needs_photograph or not self.document.selection):
            self.painting.remove()
        else:
            self.fixing.fix_selection()

    def back_out(self) -> None:
        """Of the gesture, else of the running job, else of the selection."""
        if self.photo_pane.gestures.abandon():
            return
        if self.worker.busy:
            self.worker.cancel()
            self.status.notify("Cancelled.")
        else:
            self.document.highlight(frozenset(), self.document.hover)

    def show_original(self, original: bool) -> None:
        self.menus.actions["compare"].setChecked(original)
        self._show_picture()

    def show_outlines(self, shown: bool) -> None:
        self.photo_pane.draw(outlines=shown)
        self.scene_view.outlines.visible = shown

    def fit_views(self) -> None:
        self.photo_pane.fit()
        self.scene_view.fit()

    def show_actual_size(self) -> None:
        if isinstance(self.document.scene, Panorama):
            self.photo_pane.flat.show_actual_size(self.document.scene.width)

    def show_keys(self) -> None:
        self.menus.show_keys()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_C and not event.isAutoRepeat():
            self.show_original(event.type() != QEvent.Type.KeyRelease)
        if isinstance(event, QKeyEvent):
            self.photo_pane.gestures.hold_space(event)
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls() and all(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open(*(Path(url.toLocalFile()) for url in event.mimeData().urls()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._may_close or not self.document.has_unsaved_work:
            self.worker.close()
            self.document.history.blockSignals(True)  # it would report being emptied to menus that are gone
        else:
            event.ignore()
            self.files.after_unsaved_work(self.close_unasked)

    def close_unasked(self) -> None:
        self._may_close = True
        self.close()

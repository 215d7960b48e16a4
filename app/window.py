"""The main window. It holds the views and the actions, and hands the views the document's values."""

from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from roomwright import resources
from roomwright.app import folders
from roomwright.app.actions import menus
from roomwright.app.adjusting import Adjusting
from roomwright.app.autosave import Autosave
from roomwright.app.context import Context
from roomwright.app.dialogs import Dialogs, settings
from roomwright.app.document import Document
from roomwright.app.drafting import Drafting
from roomwright.app.fixing import Fixing
from roomwright.app.measuring import Comparing, Tape
from roomwright.app.menus import Menus
from roomwright.app.opening import Opener
from roomwright.app.painting import Painting
from roomwright.app.panels import Panels
from roomwright.app.playing import Playing
from roomwright.app.pointing import Pointing
from roomwright.app.queueing import Queueing
from roomwright.app.removals import relit_area
from roomwright.app.retouching import Retouching
from roomwright.app.reviewing import Reviewing
from roomwright.app.saving import Saving
from roomwright.app.scanning import Scanning
from roomwright.app.suggesting import Suggesting
from roomwright.app.worker import Worker
from roomwright.scene import Layout, Panorama, Scan
from roomwright.scene.lengths import Ruler
from roomwright.scene.rooms import camera_room
from roomwright.widgets import style
from roomwright.widgets.removal_list import Entry
from roomwright.widgets.status_line import StatusLine
from roomwright.widgets.themes import apply_theme
from roomwright.widgets.tools import Tool
from roomwright.widgets.views import Views

MAX_TEXTURE_WIDTH = 2048
PANELS_VERSION = 1
BELOW_CEILING = 78  # per cent of the height; in a dense scan, the ceiling would hide the room


class MainWindow(QMainWindow):
    def __init__(self, device: str | None = None) -> None:
        super().__init__()
        apply_theme(self.is_dark)
        self.document, self.worker, self.views, self.status = Document(), Worker(), Views(), StatusLine()
        self.tool, self._may_close = Tool.BRUSH, False
        self._make_actions(Context(self.document, self.worker, self.views, Dialogs(self), self.status.notify, device))
        self.menus = Menus(self, menus(self))
        self.panels = Panels(self, self.menus.actions, self.document.history)
        self.menus.add_panels(list(self.panels.docks.values()))
        self.setCentralWidget(self.views)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize() * 0.95)
        self.restoreGeometry(settings().value("geometry", b""))  # type: ignore[arg-type]
        self.restoreState(settings().value("panels", b""), PANELS_VERSION)  # type: ignore[arg-type]
        self._connect()
        self._connect_panels()
        self.set_tool(Tool.BRUSH)
        self._show_state()
        self._show_recent()

    def _make_actions(self, context: Context) -> None:
        self.dialogs = context.dialogs
        self.saving = Saving(context, lambda path: self.opener.remember(path))
        self.opener = Opener(context, self.saving.after_unsaved_work)
        self.autosave, self.scanning = Autosave(context, self.opener), Scanning(context, self.opener)
        self.queueing = Queueing(context, self.opener, self.saving, self.status.queue.setText)
        self.painting, self.retouching = Painting(context), Retouching(context)
        self.fixing, self.reviewing, self.playing = Fixing(context), Reviewing(context), Playing(context)
        self.adjusting, self.drafting = Adjusting(context, self.show_layout), Drafting(context, self.show_layout)
        self.suggesting = Suggesting(context, lambda *shown: self.panels.suggestions.show_titles(*shown))
        self.tape, self.comparing = Tape(context), Comparing(context, self.status.scores.setText)
        self._pointing = Pointing(self)

    def _connect(self) -> None:
        document = self.document
        document.opened.connect(self._show_scene)
        document.scene_changed.connect(self._show_points)
        document.changed.connect(self._show_state)
        document.picture_changed.connect(self._show_picture)
        document.removal_chosen.connect(self.show_masks)
        document.highlight_changed.connect(self._show_highlight)
        document.history.indexChanged.connect(self.menus.refresh)
        self.opener.shown.connect(self._begin)
        self.opener.recent_changed.connect(self._show_recent)
        self.playing.mode_changed.connect(self.menus.refresh)
        self.status.scale.clicked.connect(self.menus.actions["scale"].trigger)
        self.worker.busy_changed.connect(self.status.show_busy)
        self.worker.busy_changed.connect(self.menus.refresh)
        self.worker.progressed.connect(self.status.show_progress)
        self.worker.failed.connect(lambda title, cause: self.dialogs.tell(f"{title} failed.\n\n{cause}"))
        self.worker.warned.connect(self.status.show_device_warning)
        self.status.cancelled.connect(self.worker.cancel)

    def _connect_panels(self) -> None:
        document, panels = self.document, self.panels
        panels.removals.chosen.connect(document.choose_removal)
        panels.removals.shown.connect(self.retouching.show)
        panels.removals.locked.connect(self.retouching.lock)
        panels.removals.relit.connect(self.retouching.set_light)
        panels.entities.hovered.connect(lambda hover: document.highlight(document.selection, hover))
        panels.entities.chosen.connect(lambda ids: document.highlight(ids, document.hover))
        panels.inspector.typed.connect(self.drafting.type_in, Qt.ConnectionType.QueuedConnection)
        panels.suggestions.rows.currentRowChanged.connect(self.suggesting.choose, Qt.ConnectionType.QueuedConnection)
        panels.scan.reread.connect(self.scanning.reread)
        panels.scan.clipped.connect(self.views.space.clip)
        panels.scan.coloured.connect(self.views.space.colour_by_confidence)
        panels.start.chosen.connect(self.open)

    def open(self, *paths: Path) -> None:
        self.queueing.choose(paths[0]) if len(paths) == 1 and folders.holds_many(paths[0]) else self.opener.open(*paths)

    def _begin(self) -> None:
        scene = self.document.scene
        if not self.document.layout.walls and (isinstance(scene, Panorama) or (scene and len(scene.points))):
            self.estimate()

    def _show_recent(self) -> None:
        self.panels.start.show_recent(self.opener.recent)
        self.menus.show_recent(self.opener.recent, self.open)

    def _show_scene(self) -> None:
        scene = self.document.scene
        assert scene
        self.views.draw(layout=Layout(), marks={})
        self.panels.scan.clip.setValue(BELOW_CEILING if isinstance(scene, Scan) and scene.options.unit else 100)
        self._show_points()
        self.views.fit()
        self.panels.suit(scene)
        self.panels.docks[self.panels.start].setVisible(self.document.source.paths[0] == resources.SAMPLE_PANORAMA)
        self.show_original(False)
        self.set_tool(Tool.BRUSH if isinstance(scene, Panorama) else Tool.FIX)

    def _show_points(self) -> None:
        self.views.show_scene(scene := self.document.scene)
        if isinstance(scene, Scan):
            self.panels.scan.show_scan(scene)
            self.views.space.clip(self.panels.scan.clip.value() / 100)

    def _show_state(self) -> None:
        document = self.document
        self.show_layout(document.layout)
        self.show_masks()
        name = f"{(document.path or document.source.paths[0]).absolute().name}[*] – " if document.scene else "[*]"
        self.setWindowTitle(f"{name}Roomwright")
        self.setWindowModified(document.has_unsaved_work)
        self._show_highlight()

    def show_layout(self, layout: Layout) -> None:
        ruler = Ruler(self.is_imperial, layout.scale_is_estimated)
        if layout is not self.views.shown.layout or ruler != self.views.shown.ruler:
            self.views.draw(layout=layout, ruler=ruler)
            self.panels.entities.show_layout(layout, ruler)
        has_camera = isinstance(self.document.scene, Panorama) and layout.walls
        self.status.show_camera_height(-camera_room(layout).floor if has_camera else None, ruler)

    def _show_picture(self) -> None:
        picture, comparing = self.document.picture, self.menus.actions["compare"].isChecked()
        levels = (picture.original if comparing else picture.current) if picture else []
        self.views.draw(levels=levels)
        self.show_masks()
        if levels:
            self.views.space.room.show_panorama(next(level for level in levels if level.shape[1] <= MAX_TEXTURE_WIDTH))

    def show_masks(self) -> None:
        document, scene, chosen = self.document, self.document.scene, self.document.chosen_removal
        masks = {style.MASK: document.state.mask}
        if chosen and self.tool is Tool.SOURCE:
            masks[style.RETOUCH] = chosen.sources
        if isinstance(scene, Panorama) and self.menus.actions["relit"].isChecked():
            masks[style.RELIT] = tuple(relit_area(patch, scene.width) for patch in document.patches)
        self.views.photo.show_masks(masks)
        entries = [Entry(r.name, not r.hidden, bool(r.locked), r.light) for r in document.state.removals]
        self.panels.removals.show_entries(entries, chosen.name if chosen else None)

    def _show_highlight(self) -> None:
        selection, hover = self.document.selection, self.document.hover
        shows_doubts = self.menus.actions["doubts"].isChecked() and not self.tool.needs_photograph
        doubted = self.comparing.differing if self.comparing.reference else self.reviewing.doubted
        colours = dict.fromkeys(doubted if shows_doubts else (), style.DOUBTED)
        colours |= ({} if hover is None else {hover: style.HOVERED}) | dict.fromkeys(selection, style.SELECTED)
        self.views.draw(highlights=colours)
        self.panels.entities.highlight(selection, hover)
        self.panels.inspector.show_values(*self.drafting.described())
        self.menus.refresh()

    def set_tool(self, tool: Tool) -> None:
        self.views.abandon()
        self.tool = tool
        self.views.photo.gestures.set_tool(tool)
        self.views.draw(handles=tool is Tool.SELECT)
        self.menus.actions[tool.name.lower()].setChecked(True)
        if tool in (Tool.DRAW_WALL, Tool.DRAW_ROOM) and self.views.plan.isHidden():
            self.menus.actions["plan"].trigger()
        self.status.show_hint(tool.value)
        self.tape.clear()
        self.fixing.point(None)
        self.show_masks()
        self._show_highlight()

    @property
    def is_dark(self) -> bool:
        return bool(settings().value("dark", QApplication.styleHints().colorScheme() != Qt.ColorScheme.Light, bool))

    @property
    def is_imperial(self) -> bool:
        return bool(settings().value("imperial", False, bool))

    def prefer(self, name: str, wanted: bool) -> None:
        settings().setValue(name, wanted)
        apply_theme(self.is_dark)
        self._show_state()

    def estimate(self) -> None:
        self.fixing.estimate(self.status.device.setText)

    def review(self) -> None:
        self.panels.bring_up(self.panels.suggestions)
        self.suggesting.review()

    def run(self) -> None:
        """Removes the mask or fixes the selection; where there are both, the tool in hand decides."""
        if self.document.state.mask and (self.tool.needs_photograph or not self.document.selection):
            self.painting.remove()
        else:
            self.fixing.fix_selection()

    def back_out(self) -> None:
        """Of the gesture, else of the running job, else of the selection."""
        if self.views.abandon():
            return
        if self.worker.busy:
            self.worker.cancel()
            self.status.notify("Cancelled.")
        else:
            self.tape.clear()
            self.document.highlight(frozenset(), self.document.hover)

    def show_original(self, original: bool) -> None:
        self.menus.actions["compare"].setChecked(original)
        self._show_picture()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and not event.isAutoRepeat() and event.type() != QEvent.Type.ShortcutOverride:
            is_down = event.type() == QEvent.Type.KeyPress
            if event.key() == Qt.Key.Key_C:
                self.show_original(is_down)
            elif event.key() == Qt.Key.Key_Space:
                self.views.draw(panning=is_down)
        return super().event(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls() and all(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(*(Path(url.toLocalFile()) for url in event.mimeData().urls()))

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()
        if self.worker.has_essential_work:
            self.status.notify("Roomwright closes once it has saved.")
            QTimer.singleShot(100, self, self._close_unless_told)
        elif self._may_close or not self.document.has_unsaved_work:
            event.accept()
            self._shut_down()
        else:
            self.saving.after_unsaved_work(self.close_unasked)

    def _close_unless_told(self) -> None:
        """A save that failed has put up a message, which must be seen."""
        if QApplication.activeModalWidget() is None:
            self.close()

    def _shut_down(self) -> None:
        if self.isVisible():
            settings().setValue("geometry", self.saveGeometry())
            settings().setValue("panels", self.saveState(PANELS_VERSION))
            self.scanning.watch(False)
            self.views.timeline.rewind()
            for part in (self.worker, self.playing, self.autosave, self.document):
                part.close()

    def close_unasked(self) -> None:
        self._may_close = True
        self.close()

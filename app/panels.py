"""The docks at the window's sides."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QUndoStack
from PySide6.QtWidgets import QDockWidget, QMainWindow, QUndoView, QWidget

from roomwright.scene import Panorama, Scan
from roomwright.widgets.entity_list import EntityList
from roomwright.widgets.inspector import Inspector
from roomwright.widgets.removal_list import RemovalList
from roomwright.widgets.scan_panel import ScanPanel
from roomwright.widgets.start_panel import StartPanel
from roomwright.widgets.suggestion_list import SuggestionList

WIDTH = 250
STARTS = ("open", "open_recording", "open_queue", "sample_room", "sample_walk")


class Panels:
    def __init__(self, window: QMainWindow, actions: dict[str, QAction], history: QUndoStack) -> None:
        self.entities, self.inspector, self.scan = EntityList(), Inspector(), ScanPanel()
        self.removals = RemovalList([actions[name] for name in ("variant", "edit_mask", "delete_removal")])
        self.suggestions = SuggestionList([actions[name] for name in ("accept", "reject", "review")])
        self.start, self.history = StartPanel([actions[name] for name in STARTS]), QUndoView(history)
        self.history.setEmptyLabel("Opened")
        self.history.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        titles: dict[QWidget, str] = {
            self.start: "Start", self.entities: "Layout", self.suggestions: "Suggestions", self.inspector: "Inspector",
            self.removals: "Removals", self.scan: "Scan", self.history: "History",
        }  # fmt: skip
        self.docks = docks = {panel: QDockWidget(title, window) for panel, title in titles.items()}
        for panel, dock in docks.items():
            dock.setObjectName(titles[panel])
            dock.setWidget(panel)
            areas = Qt.DockWidgetArea
            window.addDockWidget(areas.LeftDockWidgetArea if panel is self.start else areas.RightDockWidgetArea, dock)
        for first, second in ((self.entities, self.suggestions), (self.removals, self.scan), (self.scan, self.history)):
            window.tabifyDockWidget(docks[first], docks[second])
        docks[self.entities].raise_()
        window.resizeDocks([docks[self.start], docks[self.entities]], [190, WIDTH], Qt.Orientation.Horizontal)
        window.resizeDocks(
            [docks[self.entities], docks[self.inspector], docks[self.removals]],
            [300, 170, 220],
            Qt.Orientation.Vertical,
        )

    def bring_up(self, panel: QWidget) -> None:
        self.docks[panel].show()
        self.docks[panel].raise_()

    def suit(self, scene: Panorama | Scan) -> None:
        wanted, idle = (self.scan, self.removals) if isinstance(scene, Scan) else (self.removals, self.scan)
        self.docks[idle].hide()
        self.bring_up(wanted)

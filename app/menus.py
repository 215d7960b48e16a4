"""Qt's menus, toolbar and list of keys, made from the action records."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QColor, QIcon, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QDialog,
    QDockWidget,
    QMainWindow,
    QMenu,
    QToolBar,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
)

from roomwright import resources
from roomwright.app.actions import Action

GESTURES = {
    "Compare with the original": "hold C",
    "Zoom": "wheel",
    "Pan": "right or middle drag, or Space+drag",
    "Look around": "right drag in the look-around view, or right-click a place to look at it",
    "Drag a corner alone, or the ceiling's height": "Shift+drag with the Select tool",
    "Drag without snapping": "Ctrl+drag with the Select tool",
    "Orbit": "left drag in 3D",
    "Brush size": "Alt+wheel",
    "Hint where a wall belongs": "Ctrl+drag it with the Fix tool",
    "Split a wall, or remove a corner": "Alt+click, Alt+Shift+click",
    "Nudge the selection, or step along the timeline": "arrows; with Shift, ten times as far",
    "Name a room": "double-click it in the plan",
    "Turn while walking": "left and right arrows, or drag",
    "Gather walls": "Shift+click",
}


class Menus:
    def __init__(self, window: QMainWindow, menus: dict[str, list[Action | None]]) -> None:
        self._window, self._tools = window, QActionGroup(window)
        self._records = [action for actions in menus.values() for action in actions if action]
        self.actions = {record.id: self._made(record) for record in self._records}
        self._menus = {title: window.menuBar().addMenu(title) for title in menus}
        for title, records in menus.items():
            for record in records:
                menu = self._menus[title]
                (menu if record.title else window).addAction(self.actions[record.id]) if record else menu.addSeparator()
        self.recent = QMenu("Open Re&cent", window)
        self._menus["&File"].insertMenu(self.actions["sample_room"], self.recent)
        toolbar = QToolBar("Tools", window, movable=False, iconSize=QSize(24, 24))
        toolbar.setObjectName("Tools")
        toolbar.addActions(self._tools.actions())
        toolbar.addSeparator()
        toolbar.addActions([self.actions[name] for name in ("run", "empty", "compare", "plan")])
        window.addToolBar(Qt.ToolBarArea.LeftToolBarArea, toolbar)

    def _made(self, record: Action) -> QAction:
        action = QAction(record.title, self._window)
        action.setShortcuts([QKeySequence(key) for key in record.keys])
        if record.keys:
            action.setToolTip(f"{action.iconText()} ({_keys(action)})")
        if (icon := resources.ICONS / f"{record.id}.svg").exists():
            action.setIcon(_icon(icon))
        if record.checked is None:
            action.triggered.connect(lambda: record.run())
        else:
            action.setCheckable(True)
            action.setChecked(record.checked is True)
            action.triggered.connect(lambda: record.run(action.isChecked()))
        if record.tool:
            self._tools.addAction(action)
        return action

    def refresh(self) -> None:
        for record in self._records:
            self.actions[record.id].setEnabled(bool(record.enabled()))
            if callable(record.checked):
                self.actions[record.id].setChecked(record.checked())

    def add_panels(self, docks: list[QDockWidget]) -> None:
        self._menus["&View"].addMenu("Pa&nels").addActions([dock.toggleViewAction() for dock in docks])

    def show_recent(self, paths: list[Path], open_path: Callable[[Path], None]) -> None:
        self.recent.clear()
        self.recent.setEnabled(bool(paths))
        for path in paths:
            self.recent.addAction(str(path).replace("&", "&&"), partial(open_path, path))

    def show_keys(self) -> None:
        dialog = QDialog(self._window)
        dialog.setWindowTitle("Keys")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        table = QTreeWidget()
        table.setRootIsDecorated(False)
        table.setHeaderLabels(["To", "Press"])
        rows = {
            action.iconText(): _keys(action) for action in self.actions.values() if action.shortcuts() and action.text()
        } | GESTURES
        table.addTopLevelItems([QTreeWidgetItem(list(row)) for row in rows.items()])
        table.resizeColumnToContents(0)
        QVBoxLayout(dialog).addWidget(table)
        dialog.resize(620, 640)
        dialog.show()


def _icon(path: Path) -> QIcon:
    """Qt greys an icon that can't be used, and ours are grey already, so they fade."""
    icon = QIcon(str(path))
    faded = icon.pixmap(96, 96)
    with QPainter(faded) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
        painter.fillRect(faded.rect(), QColor(0, 0, 0, 70))
    icon.addPixmap(faded, QIcon.Mode.Disabled)
    return icon


def _keys(action: QAction) -> str:
    return " or ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts())

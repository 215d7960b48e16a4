"""The list of walls, doors and windows."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from roomwright.scene import Layout, Wall
from roomwright.scene.lengths import Ruler
from roomwright.widgets import style

ID = Qt.ItemDataRole.UserRole


class EntityList(QTreeWidget):
    hovered = Signal(object)  # an id, or None
    chosen = Signal(object)  # a frozenset of ids

    def __init__(self) -> None:
        super().__init__()
        self._items: dict[int, QTreeWidgetItem] = {}
        self._marked: set[int | None] = set()
        self.setHeaderLabels(["Name", "Size"])
        self.setUniformRowHeights(True)
        self.setRootIsDecorated(False)
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.itemEntered.connect(lambda item: self.hovered.emit(item.data(0, ID)))
        self.itemSelectionChanged.connect(
            lambda: self.chosen.emit(frozenset(i.data(0, ID) for i in self.selectedItems()))
        )

    def show_layout(self, layout: Layout, ruler: Ruler) -> None:
        with QSignalBlocker(self):
            self.clear()
            self._items = {}
            for entity in sorted(layout, key=lambda entity: (entity.kind != "wall", entity.kind, entity.id)):
                width = entity.length if isinstance(entity, Wall) else entity.width
                size = f"{ruler.length(width).removesuffix(' m')} × {Ruler(ruler.imperial).length(entity.height)}"
                item = self._items[entity.id] = QTreeWidgetItem(self, [f"{entity.kind.title()} {entity.id}", size])
                swatch = QPixmap(10, 10)
                swatch.fill(QColor(style.ENTITY_COLOURS[entity.kind]))
                item.setIcon(0, QIcon(swatch))
                item.setData(0, ID, entity.id)
        self.resizeColumnToContents(0)

    def highlight(self, selection: frozenset[int], hover: int | None) -> None:
        with QSignalBlocker(self):
            for entity_id in self._items.keys() & {*self._marked, hover, *selection}:
                item = self._items[entity_id]
                item.setSelected(entity_id in selection)
                font = item.font(1)
                font.setBold(entity_id == hover)
                item.setFont(1, font)
        self._marked = {hover, *selection}

    def leaveEvent(self, event: Any) -> None:
        self.hovered.emit(None)

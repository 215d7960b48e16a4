"""The list of removals, and the controls of the chosen one."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QHeaderView,
    QSlider,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class Entry(NamedTuple):
    name: str
    shown: bool
    locked: bool
    light: float


class RemovalList(QWidget):
    chosen = Signal(str)
    shown = Signal(str, bool)
    locked = Signal(str, bool)
    relit = Signal(float)

    def __init__(self, actions: Sequence[QAction]) -> None:
        super().__init__()
        self.table, self.light = QTreeWidget(), QSlider(Qt.Orientation.Horizontal)
        self.light.setMaximum(100)
        self.light.setTracking(False)
        self.table.setHeaderLabels(["Shown", "Locked"])
        self.table.setRootIsDecorated(False)
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.light.setToolTip("How much of the shadow round the chosen removal is lifted")
        buttons, form = QHBoxLayout(), QFormLayout(self)
        for action in actions:
            buttons.addWidget(button := QToolButton())
            button.setDefaultAction(action)
        for widget in (self.table, self.light):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(self.table)
        form.addRow(" Relight", self.light)
        form.addRow(buttons)
        self.table.itemPressed.connect(lambda item: self.chosen.emit(item.text(0)))
        self.table.itemChanged.connect(self._toggled)
        self.light.valueChanged.connect(lambda value: self.relit.emit(value / 100))

    def _toggled(self, item: QTreeWidgetItem, column: int) -> None:
        (self.shown, self.locked)[column].emit(item.text(0), item.checkState(column) == STATES[True])

    def show_entries(self, entries: Sequence[Entry], chosen: str | None) -> None:
        """Rows are reused, since this is called while one of them is handling a click."""
        with QSignalBlocker(self.table), QSignalBlocker(self.light):
            while self.table.topLevelItemCount() > len(entries):
                self.table.takeTopLevelItem(len(entries))
            for row, entry in enumerate(entries):
                item = self.table.topLevelItem(row) or QTreeWidgetItem(self.table)
                item.setText(0, entry.name)
                item.setCheckState(0, STATES[entry.shown])
                item.setCheckState(1, STATES[entry.locked])
                item.setSelected(entry.name == chosen)
                if entry.name == chosen:
                    self.light.setValue(round(100 * entry.light))
        self.light.setEnabled(chosen is not None)

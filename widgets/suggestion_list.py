"""The corrections that wait to be accepted or rejected."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QToolButton, QVBoxLayout, QWidget

from roomwright.widgets.tools import keyless


class SuggestionList(QWidget):
    def __init__(self, actions: list[QAction]) -> None:
        super().__init__()
        self.rows, buttons = keyless(QListWidget()), QHBoxLayout()
        for action in actions:
            buttons.addWidget(button := QToolButton())
            button.setDefaultAction(action)
        buttons.addStretch()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 2)
        column.addWidget(self.rows)
        column.addLayout(buttons)

    def show_titles(self, titles: list[str], chosen: int) -> None:
        with QSignalBlocker(self.rows):
            self.rows.clear()
            self.rows.addItems(titles)
            self.rows.setCurrentRow(chosen)

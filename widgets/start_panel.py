"""Where to begin: the ways to open something, and the recent files."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QPushButton, QVBoxLayout, QWidget

from roomwright.widgets.tools import keyless

PATH = Qt.ItemDataRole.UserRole


class StartPanel(QWidget):
    chosen = Signal(Path)

    def __init__(self, actions: list[QAction]) -> None:
        super().__init__()
        self.recent, column = keyless(QListWidget()), QVBoxLayout(self)
        words = "Open a 360° photograph, an Aria recording or a scan, or drop one on this window."
        column.addWidget(QLabel(words, wordWrap=True))
        for action in actions:
            column.addWidget(button := keyless(QPushButton(action.iconText())))
            button.clicked.connect(action.trigger)
        column.addSpacing(8)
        column.addWidget(QLabel("Recent"))
        column.addWidget(self.recent)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.itemClicked.connect(lambda item: self.chosen.emit(Path(item.data(PATH))))

    def show_recent(self, paths: list[Path]) -> None:
        self.recent.clear()
        for path in paths:
            QListWidgetItem(f"{path.name} – {path.parent.name}", self.recent).setData(PATH, str(path))

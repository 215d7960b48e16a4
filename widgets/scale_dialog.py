"""Asking for one true length, from which a photograph's scale follows."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLabel, QLineEdit, QWidget

from roomwright.scene import RoomwrightError
from roomwright.scene.lengths import Ruler, parse_length


class ScaleDialog(QDialog):
    measured = Signal(float, float)  # the length as it was shown, and the true one

    def __init__(self, parent: QWidget, lengths: dict[str, float], limits: tuple[float, float], ruler: Ruler) -> None:
        """The first of `lengths` is offered first. `limits` bound the factor by which they may change."""
        super().__init__(parent)
        self.setWindowTitle("Set Scale")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._lengths, self._limits, self._ruler = lengths, limits, ruler
        self.choice, self.typed, self.remark = QComboBox(), QLineEdit(), QLabel("As in 2.45, 245 cm or 8' 1\".")
        self.remark.setTextFormat(Qt.TextFormat.PlainText)
        self.remark.setWordWrap(True)
        self.choice.currentTextChanged.connect(self._offer)
        self.choice.addItems(list(lengths))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(QLabel("Give one true length, and all the others follow."))
        form.addRow("&What", self.choice)
        form.addRow("&True length", self.typed)
        form.addRow("", self.remark)
        form.addRow(buttons)
        self.typed.setFocus()

    def _offer(self, name: str) -> None:
        self.typed.setText(self._ruler.length(self._lengths[name]))
        self.typed.selectAll()

    def accept(self) -> None:
        shown = self._lengths[self.choice.currentText()]
        try:
            true = parse_length(self.typed.text(), self._ruler.imperial)
        except RoomwrightError as error:
            self.remark.setText(str(error))
            return
        low, high = (shown * limit for limit in self._limits)
        if not low <= true <= high:
            lengths = map(self._ruler.length, (true, low, high))
            self.remark.setText("That is {}. In this room it can be from {} to {}.".format(*lengths))
            return
        self.measured.emit(shown, true)
        super().accept()

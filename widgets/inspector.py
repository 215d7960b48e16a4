"""The sizes of the selected wall, door or window, and the name of its room, to read and to type over."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFormLayout, QLabel, QLineEdit, QWidget

NAMES = ("Length", "Width", "Height", "Sill", "From the left", "Room")


class _Field(QLineEdit):
    def event(self, event: QEvent) -> bool:
        """Enter belongs to the field, and not to the window's actions."""
        is_enter = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)


class Inspector(QWidget):
    typed = Signal(int, str, str)  # the entity's id, one of NAMES, and the text

    def __init__(self) -> None:
        super().__init__()
        self._id = 0
        self.title, self.fields = QLabel(wordWrap=True), {name: _Field(maxLength=80) for name in NAMES}
        self.title.setTextFormat(Qt.TextFormat.PlainText)
        self._form = QFormLayout(self)
        self._form.addRow(self.title)
        for name, field in self.fields.items():
            self._form.addRow(name, field)
            field.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            field.editingFinished.connect(lambda name=name: self._finish(name))

    def show_values(self, entity_id: int, title: str, values: dict[str, str]) -> None:
        """What is being typed stays, for as long as the entity does."""
        if entity_id != self._id:
            for name in NAMES:
                self._finish(name)
        self._id = entity_id
        self.title.setText(title)
        for name, field in self.fields.items():
            self._form.setRowVisible(field, name in values)
            if not field.isModified():
                field.setText(values.get(name, ""))

    def _finish(self, name: str) -> None:
        field = self.fields[name]
        was_typed = field.isModified()
        field.setModified(False)
        field.clearFocus()
        if was_typed:
            self.typed.emit(self._id, name, field.text().strip())

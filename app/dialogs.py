"""Messages, questions and file dialogs. None blocks."""

from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QDir, QSettings, Qt, QTimer
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QMessageBox, QWidget

Button = QMessageBox.StandardButton
Mode = QFileDialog.FileMode


def settings() -> QSettings:
    """What is remembered from one run to the next."""
    return QSettings("Roomwright", "Roomwright")


def kind_of_file(name: str, suffixes: Iterable[str]) -> str:
    return f"{name} ({' '.join(f'*{case}' for suffix in suffixes for case in (suffix, suffix.upper()))})"


def _shown(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


class Dialogs:
    def __init__(self, window: QWidget) -> None:
        self.window = window

    def tell(self, text: str, answers: dict[Button, Callable[[], object]] | None = None) -> QMessageBox:
        """Each button runs its answer. File names are in the text, so it is never taken for HTML."""
        box = QMessageBox(QMessageBox.Icon.Warning, "Roomwright", text, parent=self.window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        for button, answer in (answers or {}).items():
            # Once the box has gone, since an answer may close the window or ask the next question.
            box.addButton(button).clicked.connect(lambda _, answer=answer: QTimer.singleShot(0, self.window, answer))
        _shown(box)
        return box

    def ask_text(self, title: str, label: str, text: str, then: Callable[[str], object]) -> None:
        dialog = QInputDialog(self.window)
        dialog.setWindowTitle(title)
        dialog.setLabelText(label)
        dialog.setTextValue(text)
        dialog.textValueSelected.connect(lambda typed: then(typed.strip()))
        _shown(dialog)

    def ask_to_open(self, title: str, kinds: str, then: Callable[[Path], object]) -> None:
        """Without kinds, it asks for a folder."""
        _shown(
            self._file_dialog(
                title, [kinds], Mode.ExistingFile if kinds else Mode.Directory, lambda path, _: then(path)
            )
        )

    def ask_to_save(self, title: str, kinds: dict[str, str], name: str, then: Callable[[Path, int], object]) -> None:
        """`kinds` gives each filter its suffix. `then` is told which was chosen."""
        dialog = self._file_dialog(title, list(kinds), Mode.AnyFile, then)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(next(iter(kinds.values())))
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
        dialog.selectFile(name + next(iter(kinds.values())))
        _shown(dialog)

    def _file_dialog(
        self, title: str, kinds: list[str], mode: Mode, then: Callable[[Path, int], object]
    ) -> QFileDialog:
        dialog = QFileDialog(self.window, title, str(settings().value("folder", QDir.homePath())))
        dialog.setFileMode(mode)
        dialog.setNameFilters(kinds)

        def chosen() -> None:
            settings().setValue("folder", str((path := Path(dialog.selectedFiles()[0])).parent))
            then(path, kinds.index(kind) if (kind := dialog.selectedNameFilter()) in kinds else 0)

        dialog.accepted.connect(chosen)
        return dialog

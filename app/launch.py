"""Starting the window."""

import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from roomwright import resources
from roomwright.app import memory, responsiveness
from roomwright.app.window import MainWindow


def open_window(paths: list[Path], device: str | None = None) -> MainWindow:
    # PyTorch loads Triton where it is installed, and Triton's LLVM crashes beside that of Mesa. Nothing here needs it.
    sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    memory.share_one_heap()
    responsiveness.favour_the_window()
    window = MainWindow(device)
    window.setWindowIcon(QIcon(str(resources.ICONS / "roomwright.svg")))
    window.show()
    window.open(*(paths or [resources.SAMPLE_PANORAMA]))
    window.autosave.offer_recovery()
    return window


class _Application(QApplication):
    """macOS names a double-clicked file in an event, and not on the command line."""

    asked_for = Signal(Path)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.asked_for.emit(Path(event.file()))
        return super().event(event)


def launch(paths: list[Path], device: str | None) -> int:
    application = _Application(["roomwright"])
    application.setApplicationName("Roomwright")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = open_window(paths, device)
    application.asked_for.connect(window.open)
    status = application.exec()
    window.worker.close()
    return status

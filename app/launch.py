"""Starting the window."""

import signal
import sys
from pathlib import Path

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from roomwright import resources
from roomwright.app.window import MainWindow


def open_window(paths: list[Path], device: str | None = None) -> MainWindow:
    # PyTorch loads Triton where it is installed, and Triton's LLVM crashes beside that of Mesa. Nothing here needs it.
    sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    window = MainWindow(device)
    window.setWindowIcon(QIcon(str(resources.ICONS / "roomwright.svg")))
    window.show()
    window.open(*(paths or [resources.SAMPLE_PANORAMA]))
    window.autosave.offer_recovery()
    return window


def launch(paths: list[Path], device: str | None) -> int:
    application = QApplication(["roomwright"])
    application.setApplicationName("Roomwright")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = open_window(paths, device)
    status = application.exec()
    window.worker.close()
    return status

"""The status bar: what the tool does, what just happened, and the running job."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLabel, QProgressBar, QSizePolicy, QStatusBar, QToolButton

from roomwright.scene.lengths import Ruler

NOTICE_MILLISECONDS = 9000


class StatusLine(QStatusBar):
    cancelled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._hint = ""
        self.words, self._job, self.queue, self.scores, self.device = (QLabel() for _ in range(5))
        self.progress, self.cancel, self.scale = QProgressBar(), QToolButton(), QToolButton()
        self.words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for label in (self.words, self._job):
            label.setTextFormat(Qt.TextFormat.PlainText)
        self.progress.setFixedWidth(140)
        self.progress.setTextVisible(False)
        self.cancel.setText("Cancel")
        self.scale.setToolTip("Set the scale from one true length")
        self.cancel.clicked.connect(self.cancelled)
        self.addWidget(self.words, 1)
        for widget in (self._job, self.progress, self.cancel, self.queue, self.scores, self.scale, self.device):
            self.addPermanentWidget(widget)
        # A constant height, so that the views don't shift under the pointer when a job starts.
        self.setFixedHeight(self.sizeHint().height())
        self._timer = QTimer(self, singleShot=True, interval=NOTICE_MILLISECONDS)
        self._timer.timeout.connect(lambda: self.words.setText(self._hint))
        self.show_busy(False)

    def show_hint(self, hint: str) -> None:
        self._hint = hint
        self.words.setText(hint)

    def notify(self, notice: str) -> None:
        self.words.setText(notice)
        self._timer.start()

    def show_device_warning(self, warning: str) -> None:
        """Also beside the device's name, since the job's own notice soon takes the line."""
        self.notify(warning)
        self.device.setText("CPU (the GPU is full)")

    def show_camera_height(self, height: float | None, ruler: Ruler) -> None:
        self.scale.setVisible(height is not None)
        self.scale.setText(f"Camera {ruler.length(height or 0)}{', estimated' * ruler.estimated}…")

    def show_busy(self, busy: bool) -> None:
        for widget in (self._job, self.progress, self.cancel):
            widget.setVisible(busy)

    def show_progress(self, share: float, message: str) -> None:
        self.progress.setValue(round(100 * share))
        self._job.setText(f"{message}…")

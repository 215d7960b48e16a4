"""The slider that scrubs a walk, and the button that plays it."""

from PySide6.QtCore import QElapsedTimer, Qt, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSlider, QStyle, QToolButton, QWidget

TICK_MILLISECONDS = 33


class Timeline(QWidget):
    moved = Signal(int)  # milliseconds from the start

    def __init__(self) -> None:
        super().__init__()
        self.button, self.slider, self._clock = QToolButton(), QSlider(Qt.Orientation.Horizontal), QLabel()
        self._timer, self._watch = QTimer(self, interval=TICK_MILLISECONDS), QElapsedTimer()
        self.button.setToolTip("Play or pause (K)")
        self.slider.setPageStep(2000)
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 2, 8, 2)
        for widget in (self.button, self.slider, self._clock):
            row.addWidget(widget)
        self.button.clicked.connect(self.toggle)
        self.slider.valueChanged.connect(self._show_time)
        self.slider.valueChanged.connect(self.moved)
        self._timer.timeout.connect(self._advance)
        self._play(False)

    def show_length(self, milliseconds: int) -> None:
        self.slider.setRange(0, milliseconds)
        self._show_time()

    def rewind(self) -> None:
        self._play(False)
        self.slider.setValue(0)

    def toggle(self) -> None:
        if self.slider.value() == self.slider.maximum():
            self.rewind()
        self._play(not self._timer.isActive())

    def step(self, milliseconds: int) -> None:
        self.slider.setValue(self.slider.value() + milliseconds)

    def _play(self, playing: bool) -> None:
        self._watch.start()
        self._timer.start() if playing else self._timer.stop()
        icons = QStyle.StandardPixmap
        self.button.setIcon(self.style().standardIcon(icons.SP_MediaPause if playing else icons.SP_MediaPlay))

    def _advance(self) -> None:
        self.step(self._watch.restart() * (not self.slider.isSliderDown()))
        if self.slider.value() == self.slider.maximum():
            self._play(False)

    def _show_time(self) -> None:
        times = (divmod(value // 100 / 10, 60) for value in (self.slider.value(), self.slider.maximum()))
        self._clock.setText(" / ".join(f"{minutes:.0f}:{seconds:04.1f}" for minutes, seconds in times))

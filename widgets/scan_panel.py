"""How a scan is read, and how its points are drawn."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLabel, QSlider, QWidget

from roomwright.scene import Scan
from roomwright.scene.scan import UNIT_NAMES, UP_NAMES, ScanOptions
from roomwright.widgets.tools import keyless

DEVIATIONS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2)


class ScanPanel(QWidget):
    reread = Signal(object)  # ScanOptions
    clipped = Signal(float)  # the share of the height that shows
    coloured = Signal(bool)  # by confidence, and not by height

    def __init__(self) -> None:
        super().__init__()
        self._options, self._count = ScanOptions(), QLabel()
        self.unit, self.up, self.filter, self.colour = (keyless(QComboBox()) for _ in range(4))
        self.clip = keyless(QSlider(Qt.Orientation.Horizontal))
        self.clip.setRange(0, 100)
        self.clip.setValue(100)
        self.unit.addItems(list(UNIT_NAMES.values()))
        self.up.addItems(UP_NAMES)
        self.filter.addItems([f"within {100 * deviation:g} cm" for deviation in DEVIATIONS])
        self.colour.addItems(["height", "confidence"])
        self.filter.setToolTip("Points that MPS is less sure of are left out, of fixes too")
        self.clip.setToolTip("Hide the ceiling, and whatever else lies above a height")
        self._form = QFormLayout(self)
        rows = {"Unit": self.unit, "Up": self.up, "Keep": self.filter, "Colour by": self.colour, "Clip": self.clip}
        for name, widget in ({"Points": self._count} | rows).items():
            self._form.addRow(name, widget)
        self.unit.activated.connect(lambda index: self._ask(unit=list(UNIT_NAMES)[index]))
        self.up.activated.connect(lambda index: self._ask(up=UP_NAMES[index]))
        self.filter.activated.connect(lambda index: self._ask(max_deviation=DEVIATIONS[index]))
        self.colour.currentIndexChanged.connect(lambda index: self.coloured.emit(bool(index)))
        self.clip.valueChanged.connect(lambda value: self.clipped.emit(value / 100))

    def show_scan(self, scan: Scan) -> None:
        self._options, is_cloud = scan.options, scan.options.unit is not None
        self._count.setText(f"{len(scan.points):,}")
        for widget in (self.unit, self.up, self.filter, self.colour):
            self._form.setRowVisible(widget, is_cloud == (widget in (self.unit, self.up)))
        if is_cloud:
            self.colour.setCurrentIndex(0)
        with QSignalBlocker(self):
            self._show_options()

    def _show_options(self) -> None:
        self.unit.setCurrentText(UNIT_NAMES[self._options.unit or "m"])
        self.up.setCurrentText(self._options.up or "z")
        self.filter.setCurrentText(f"within {100 * self._options.max_deviation:g} cm")

    def _ask(self, **changes: str | float) -> None:
        """The boxes go on showing the scan as it is, until it has been read again."""
        self._show_options()
        if (options := replace(self._options, **changes)) != self._options:  # type: ignore[arg-type]
            self.reread.emit(options)

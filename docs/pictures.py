"""Draws the manual's pictures from the real window, on the sample. `make pictures` runs it."""

import os
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from roomwright import resources
from roomwright.app.launch import open_window
from roomwright.app.window import MainWindow
from roomwright.scene import save, sphere
from roomwright.scene.dragging import with_walls_through
from roomwright.scene.rooms import rooms, with_name
from roomwright.widgets.tools import Aim

FOLDER = Path(__file__).with_name("pictures")
ARMCHAIR = np.array([0.76, 0.36])


def settle(window: MainWindow) -> None:
    while True:
        QTimer.singleShot(600, (loop := QEventLoop()).quit)
        loop.exec()
        if not window.worker.busy:
            return


def grabbed(widget: QWidget) -> Image.Image:
    return Image.fromqpixmap(widget.grab()).convert("RGB")


def main() -> None:
    scratch = os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_STATE_HOME"] = tempfile.mkdtemp()
    FOLDER.mkdir(exist_ok=True)
    application, window = QApplication([]), open_window([])
    window.resize(1440, 810)
    settle(window)
    window.panels.docks[window.panels.start].hide()
    window.views.photo.look.look_at(ARMCHAIR - (0.02, 0.02))
    window.painting.select_object(Aim(np.zeros(3), sphere.place_rays(ARMCHAIR)))
    settle(window)
    grabbed(window).save(FOLDER / "window.jpg", quality=88)

    before = grabbed(window.views.photo.look)
    window.run()
    settle(window)
    Image.fromarray(np.hstack([before, grabbed(window.views.photo.look)])).save(FOLDER / "removal.jpg", quality=88)

    layout = window.document.layout
    save(with_name(layout, rooms(layout)[0], "Living room"), plan := Path(scratch) / "plan.svg")
    page, drawing = QImage(990, 700, QImage.Format.Format_RGB888), QSvgRenderer(str(plan))
    page.fill(QColor("white"))
    with QPainter(page) as painter:
        drawing.render(painter)
    page.save(str(FOLDER / "plan.png"))

    window.document.history.setIndex(0)
    window.open(resources.SAMPLE_WALK)
    settle(window)
    wall = max((layout := window.document.layout).walls, key=lambda wall: wall.length)
    window.document.start_from(with_walls_through(layout, {wall.id: wall.ends[0] + 0.6 * wall.normal}) or layout)
    window.review()
    settle(window)
    window.views.fit()
    settle(window)
    grabbed(window).quantize(128).save(FOLDER / "walk.png", optimize=True)
    window.close_unasked()
    application.quit()


if __name__ == "__main__":
    main()

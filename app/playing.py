"""Following a recording along its timeline, and walking through a scan."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PySide6.QtCore import QObject, Signal

from roomwright.app.context import Context
from roomwright.scene import RoomwrightError, Scan
from roomwright.scene.film import Eye, Film
from roomwright.scene.rooms import rooms, widest_place
from roomwright.scene.scan import nearest

FRAME_SIDE = 900
EYE_HEIGHT = 1.6


class Playing(QObject):
    mode_changed = Signal()
    _decoded = Signal(object, int, object)  # the scan, the frame's index, and its picture or what went wrong

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._document, self._views = context.document, context.views
        # Frames must not wait behind the worker's jobs.
        self._thread = ThreadPoolExecutor(1, "frames")
        self._scan: Scan | None = None
        self._start, self._wanted, self._is_decoding = 0, -1, False
        self.follows = False
        self._decoded.connect(self._show_frame)
        self._views.timeline.moved.connect(self._show_moment)
        self._document.opened.connect(self._begin)
        self._document.scene_changed.connect(self._measure)

    @property
    def walks(self) -> bool:
        return self._views.space.camera.stands and not self.follows

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _begin(self) -> None:
        self._scan = None
        self._views.timeline.rewind()
        self._views.frame.show_frame(None, None)
        self.walk(False)
        self._measure()

    def _measure(self) -> None:
        """The timeline spans the walk. Where there is none, or the frames are not of it, it spans the frames."""
        scan = self._scan = self._document.scene if isinstance(self._document.scene, Scan) else None
        if scan and (timed := scan.trajectory or scan.film):
            times = scan.film.times if scan.film and not scan.frame_eye(len(scan.film.times) // 2) else timed.times
            self._start, self._wanted = int(times[0]), -1
            self._views.timeline.show_length(int(times[-1] - times[0]) // 1000)
            self._show_moment()

    @property
    def _time(self) -> int:
        return self._start + 1000 * self._views.timeline.slider.value()

    def _show_moment(self) -> None:
        if (scan := self._scan) is None:
            return
        if scan.trajectory:
            self._views.space.show_wearer(scan.trajectory.wearer_at(self._time), self.follows)
        if scan.film and not self._is_decoding and (index := nearest(scan.film.times, self._time)) != self._wanted:
            self._wanted, self._is_decoding = index, True
            self._thread.submit(self._decode, scan, scan.film, index)

    def _decode(self, scan: Scan, film: Film, index: int) -> None:
        try:
            self._decoded.emit(scan, index, film.picture(index, FRAME_SIDE))
        except (RoomwrightError, OSError) as error:
            self._decoded.emit(scan, index, str(error))

    def _show_frame(self, scan: Scan, index: int, picture: np.ndarray | str) -> None:
        self._is_decoding = False
        if scan is self._scan and isinstance(picture, str):
            self._views.frame.show_frame(None, None, picture)
        elif scan is self._scan and not isinstance(picture, str):
            eye = scan.frame_eye(index)
            caption = "" if eye else "The walk has no pose for this frame." if len(scan.points) else scan.notes[0]
            self._views.frame.show_frame(picture, eye, caption)
        self._show_moment()

    def follow(self, wanted: bool) -> None:
        """The 3D view looks through the wearer's eyes."""
        self.follows = wanted
        self._show_moment() if wanted else self.walk(False)
        self.mode_changed.emit()

    def walk(self, wanted: bool) -> None:
        space, self.follows = self._views.space, False
        if not wanted:
            space.camera.start_orbit()
            space.fit()
        elif self._scan:
            space.stand(
                self._scan.trajectory.wearer_at(self._time) if self._scan.trajectory else self._middle(self._scan)
            )
        self._show_moment()
        self.mode_changed.emit()

    def _middle(self, scan: Scan) -> Eye:
        room = max(rooms(self._document.layout), key=lambda room: room.polygon.area, default=None)
        spot = widest_place(room.polygon)[0] if room else np.median(scan.points[::50, :2], axis=0)
        floor = room.floor if room else self._views.plan.floor
        return Eye.looking(np.append(spot, floor + EYE_HEIGHT), np.array([1.0, 0, 0]))

"""The one thread on which all slow work runs."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, Signal

from roomwright.app import memory
from roomwright.app.responsiveness import give_way
from roomwright.inference import devices
from roomwright.scene.errors import RoomwrightError


@dataclass(frozen=True)
class Job:
    """`compute(*read(), progress)` runs on the worker thread, and must touch nothing else. The rest runs on Qt's.

    The result is applied if `read()` still gives the same; otherwise it is computed again.
    Nobody asked for a `quiet` job, so its failure is not reported. The window stays open for an `essential` one.
    """

    title: str
    compute: Callable[..., Any]
    apply: Callable[[Any], None]
    read: Callable[[], tuple[Any, ...]] = tuple
    background: bool = False
    quiet: bool = False
    essential: bool = False


class Cancelled(BaseException):
    """Not an Exception, so that no library's handler takes it for a failure."""


@dataclass(frozen=True, eq=False)
class _Attempt:
    job: Job
    snapshot: tuple[Any, ...]
    stop: threading.Event = field(default_factory=threading.Event)


class _Relay(logging.Handler):
    def __init__(self, tell: Callable[[str], None]) -> None:
        super().__init__()
        self._tell = tell

    def emit(self, record: logging.LogRecord) -> None:
        self._tell(record.getMessage())


class Worker(QObject):
    busy_changed = Signal(bool)
    progressed = Signal(float, str)
    failed = Signal(str, str)  # the job's title, and what to tell the user
    warned = Signal(str)
    _ended = Signal(object, object, object)

    def __init__(self) -> None:
        super().__init__()
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="worker", initializer=give_way)
        self._queue: deque[Job] = deque()
        self._current: _Attempt | None = None
        self._ended.connect(self._finish)

    @property
    def busy(self) -> bool:
        return self._current is not None

    @property
    def has_essential_work(self) -> bool:
        running = [self._current.job] if self._current and not self._current.stop.is_set() else []
        return any(job.essential for job in (*self._queue, *running))

    def submit(self, job: Job) -> None:
        """Jobs run in order, except that background work gives way to the rest, and is never queued twice."""
        self._queue = deque(queued for queued in self._queue if not (job.background and queued.title == job.title))
        if self._current and self._current.job.background and not job.background:
            self._queue.append(self._current.job)
            self._stop()
        self._queue.append(job)
        self._start_next()

    def cancel(self) -> None:
        """Drops every job at once. The running one stops at its next step."""
        self._queue.clear()
        self._stop()
        self._start_next()

    def close(self) -> None:
        self.cancel()
        self._thread.shutdown()

    def _stop(self) -> None:
        if self._current:
            self._current.stop.set()
        self._current = None

    def _start_next(self) -> None:
        if self._queue and not self._current:
            job = min(self._queue, key=lambda job: job.background)
            self._queue.remove(job)
            self._current = _Attempt(job, job.read())
            self.progressed.emit(0.0, job.title)
            self._thread.submit(self._run, self._current)
        self.busy_changed.emit(self.busy)

    def _run(self, attempt: _Attempt) -> None:
        def progress(share: float, message: str) -> None:
            if attempt.stop.is_set():
                raise Cancelled
            self.progressed.emit(share, message)

        logging.getLogger(devices.__name__).addHandler(relay := _Relay(self.warned.emit))
        try:
            progress(0.0, attempt.job.title)
            self._ended.emit(attempt, attempt.job.compute(*attempt.snapshot, progress), None)
        except Cancelled:
            pass
        except RoomwrightError as error:
            self._ended.emit(attempt, None, str(error))
        except MemoryError:
            self._ended.emit(attempt, None, "There is not enough memory.")
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", attempt.job.title)
            self._ended.emit(attempt, None, f"Something unexpected went wrong ({type(error).__name__}: {error}).")
        finally:
            logging.getLogger(devices.__name__).removeHandler(relay)
            memory.give_back()

    def _finish(self, attempt: _Attempt, result: Any, failure: str | None) -> None:
        if attempt is not self._current:
            return
        attempt.stop.set()
        try:
            if attempt.job.read() != attempt.snapshot:
                self._queue.appendleft(attempt.job)
            elif failure is None:
                attempt.job.apply(result)
            elif not attempt.job.quiet:
                self.failed.emit(attempt.job.title, failure)
        finally:
            if attempt is self._current:
                self._current = None
            self._start_next()

"""A copy of unsaved work, which is offered at the next start if Roomwright did not close in order."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from platformdirs import user_state_path
from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from roomwright.app import projects
from roomwright.app.context import Context
from roomwright.app.dialogs import Button
from roomwright.app.opening import Opened, Opener, prepared
from roomwright.app.projects import Project
from roomwright.app.responsiveness import give_way
from roomwright.app.worker import Job
from roomwright.scene import RoomwrightError
from roomwright.scene.formats import naming

DELAY_MILLISECONDS = 2000


def _lock_of(copy: Path) -> QLockFile:
    """Held for as long as the window that the copy belongs to is open."""
    lock = QLockFile(f"{copy}.lock")
    lock.setStaleLockTime(0)
    return lock


class Autosave(QObject):
    _failed = Signal(str)

    def __init__(self, context: Context, opener: Opener) -> None:
        super().__init__()
        self._context, self._document, self._opener = context, context.document, opener
        self._folder = user_state_path("roomwright") / "recovery"
        self.path = self._folder / f"{secrets.token_hex(8)}{projects.SUFFIX}"
        self._lock = _lock_of(self.path)
        # A thread of its own, since the worker may be busy for long, and its jobs can be cancelled.
        self._thread = ThreadPoolExecutor(1, "autosave", give_way)
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MILLISECONDS)
        self._timer.timeout.connect(self._save)
        self._failed.connect(lambda cause: context.notify(f"Autosave failed, so save your work. {cause}"))
        for signal in (self._document.changed, self._document.picture_changed):
            signal.connect(lambda: self._timer.isActive() or self._timer.start())

    def _save(self) -> None:
        document = self._document
        self._thread.submit(
            self._write, replace(document.project, origin=document.path) if document.has_unsaved_work else None
        )

    def _write(self, project: Project | None) -> None:
        try:
            with naming(self._folder):
                if project is None:
                    self.path.unlink(missing_ok=True)
                    return
                self._folder.mkdir(0o700, parents=True, exist_ok=True)
                self._lock.isLocked() or self._lock.tryLock(0)
            projects.write_project(project, self.path)
        except RoomwrightError as error:
            self._failed.emit(str(error).rpartition(": ")[2])

    def close(self) -> None:
        """The user has saved their work, or given it up."""
        self._timer.stop()
        self._timer.timeout.disconnect()
        self._thread.submit(self._write, None)
        self._thread.shutdown()
        self._lock.unlock()

    def offer_recovery(self) -> None:
        """Of the latest copy that no running window holds."""
        for copy in sorted(self._folder.glob(f"[!.]*{projects.SUFFIX}"), key=lambda path: -path.stat().st_mtime):
            if copy != self.path and (lock := _lock_of(copy)).tryLock(0):
                lock.unlock()
                text = "Roomwright did not close in order, and has kept the work that you had not saved. Open it?"
                answers = {
                    Button.Open: partial(self._recover, copy),
                    Button.Discard: copy.unlink,
                    Button.Cancel: lambda: None,
                }
                self._context.dialogs.tell(text, answers).button(Button.Cancel).setText("Later")  # type: ignore[arg-type]
                return

    def _recover(self, copy: Path) -> None:
        def show(opened: Opened) -> None:
            self._opener.show(replace(opened, path=opened.project.origin), is_saved=False)
            self._lock.isLocked() or self._lock.tryLock(0)
            self._thread.submit(copy.replace, self.path)

        self._context.worker.submit(
            Job(
                "Recovering",
                lambda _: prepared(copy),
                lambda opened: self._opener.after_unsaved_work(lambda: show(opened)),
                essential=True,
            )
        )

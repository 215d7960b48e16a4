"""Reading a scan again: with other options, with a later scan added, or because its folder has grown."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QTimer

from roomwright.app.context import Context
from roomwright.app.dialogs import kind_of_file
from roomwright.app.opening import Opener
from roomwright.app.state import Source
from roomwright.app.worker import Job
from roomwright.scene import Scan
from roomwright.scene.formats import SCAN_READERS, companions
from roomwright.scene.scan import ScanOptions

WATCH_MILLISECONDS = 1500


class Scanning:
    def __init__(self, context: Context, opener: Opener) -> None:
        self._context, self._document, self._opener = context, context.document, opener
        self._timer, self._seen = QTimer(context.views, interval=WATCH_MILLISECONDS), set[tuple[Path, int, int]]()
        self._timer.timeout.connect(self._look)
        self._document.opened.connect(self._timer.stop)

    @property
    def watches(self) -> bool:
        return self._timer.isActive()

    def reread(self, options: ScanOptions) -> None:
        """Another unit or up axis is another frame, in which the layout means nothing."""
        source, scene = replace(self._document.source, options=options), self._document.scene
        assert isinstance(scene, Scan)
        if (options.unit, options.up) == (scene.options.unit, scene.options.up):
            self._read("Filtering the points", source)
        else:
            self._opener.open_scene(source)

    def choose_later(self, folder: bool) -> None:
        kinds = "" if folder else kind_of_file("Recordings and scans", SCAN_READERS)
        self._context.dialogs.ask_to_open("Add a Later Scan", kinds, self.add)

    def add(self, path: Path) -> None:
        source = self._document.source
        if any(path.resolve() == each.resolve() for each in source.paths):
            self._context.notify(f"{path.name} is in the scan already.")
        else:
            self._read(f"Adding {path.name}", replace(source, paths=(*source.paths, path)))

    def watch(self, wanted: bool) -> None:
        self._seen = set()
        self._timer.start() if wanted else self._timer.stop()

    def _look(self) -> None:
        """A file that is half written fails to read, and is tried again when it has changed."""
        try:
            files = (file for path in self._document.source.paths for file in companions.files_of(path))
            seen = {(file, (facts := file.stat()).st_size, facts.st_mtime_ns) for file in files}
        except OSError:
            return
        if seen != self._seen and not self._context.worker.busy:
            self._seen = seen
            self._read("Reading new points", self._document.source, quietly=True)

    def _read(self, title: str, source: Source, quietly: bool = False) -> None:
        document, before = self._document, self._document.scene
        assert isinstance(before, Scan)

        def apply(scan: Scan) -> None:
            if quietly and (scan.rows_read == before.rows_read or document.scene is not before):
                return
            if before.frame and scan.frame != before.frame:
                self._context.notify("The new points lie in another world frame (graph_uid), so they were left out.")
            else:
                document.replace_scene(source, scan)
                self._context.notify(" ".join([f"The scan now has {len(scan.points):,} points.", *scan.notes]))

        kept = (
            source
            if source.options.unit
            else replace(source, options=replace(source.options, unit=before.options.unit, up=before.options.up))
        )
        self._context.worker.submit(Job(title, lambda _: kept.read(), apply, background=quietly, quiet=quietly))

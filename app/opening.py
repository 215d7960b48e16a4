"""Opening from the window. Nothing replaces the document until it has been read whole."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from roomwright import resources
from roomwright.app import projects
from roomwright.app.context import Context
from roomwright.app.dialogs import kind_of_file, settings
from roomwright.app.picture import Picture
from roomwright.app.projects import Project
from roomwright.app.state import Source, State
from roomwright.app.worker import Job
from roomwright.scene import Layout, Panorama, RoomwrightError, Scan, load
from roomwright.scene.formats import LAYOUT_SUFFIXES, READERS, naming
from roomwright.scene.rooms import camera_room

RECENT_FILES = 10
ANY_FILE = kind_of_file("Panoramas, recordings, scans, layouts and projects", (*READERS, projects.SUFFIX))


@dataclass(frozen=True, eq=False)
class Opened:
    """A project that is ready to show, and the file that it is saved in, if any."""

    project: Project
    picture: Picture | None
    note: str
    path: Path | None = None


def prepared(what: Path | Source, layout_path: Path | None = None) -> Opened:
    """Slow, so it runs on the worker."""
    path = what if isinstance(what, Path) and projects.is_project(what) else None
    if path:
        project = projects.read_project(path)
    else:
        source = Source((what,)) if isinstance(what, Path) else what
        scene = source.read()
        assert not isinstance(scene, Layout)
        project = Project(source, scene, State())
    if layout_path:
        project = replace(project, state=replace(project.state, layout=layout_for(project.scene, layout_path)))
    if isinstance(project.scene, Scan):
        return Opened(project, None, " ".join(project.scene.notes), path)
    from roomwright.inference.panorama.level import level_copy, levelling_of

    tilt = levelling_of(project.scene).tilt
    note = f"The camera was tilted by {tilt:.1f}°. The picture is shown level, and exported as it was taken."
    return Opened(project, Picture(level_copy(project.scene)), note if tilt else "", path)


def layout_for(scene: Panorama | Scan | None, path: Path) -> Layout:
    layout = load(path)
    with naming(path):
        if scene is None:
            raise RoomwrightError("Open the layout's panorama or recording first.")
        if not isinstance(layout, Layout) or not layout.walls:
            raise RoomwrightError("The file has no walls.")
        if isinstance(scene, Panorama):  # the file can't say whether its scale was measured
            camera_room(layout)
            return replace(layout, scale_is_estimated=True)
        return layout


class Opener(QObject):
    recent_changed = Signal()
    shown = Signal()

    def __init__(self, context: Context, after_unsaved_work: Callable[[Callable[[], object]], None]) -> None:
        super().__init__()
        self._context, self._document, self.after_unsaved_work = context, context.document, after_unsaved_work

    @property
    def recent(self) -> list[Path]:
        return [Path(name) for name in settings().value("recent", [], list)]  # type: ignore[attr-defined]

    def remember(self, path: Path) -> None:
        if not (path := path.absolute()).is_relative_to(resources.FOLDER):
            settings().setValue("recent", list(map(str, dict.fromkeys([path, *self.recent])))[:RECENT_FILES])
            settings().setValue("folder", str(path.parent))
            self.recent_changed.emit()

    def choose_file(self) -> None:
        self._context.dialogs.ask_to_open("Open", ANY_FILE, self.open)

    def choose_folder(self) -> None:
        self._context.dialogs.ask_to_open("Open an Aria MPS folder or a synthetic scene", "", self.open)

    def open(self, *paths: Path) -> None:
        """A scene takes the document's place. A layout goes onto the scene named with it, or else the open one."""
        layouts = [path for path in paths if path.suffix.lower() in LAYOUT_SUFFIXES and not path.is_dir()]
        scenes = [path for path in paths if path not in layouts]
        if len(scenes) > 1 or len(layouts) > 1:
            self._context.dialogs.tell(
                "Open one scene at a time, with at most one layout. For many, open their folder."
            )
        elif scenes:
            self.open_scene(scenes[0], *layouts)
        else:
            self._open_layout(layouts[0])

    def open_scene(self, what: Path | Source, layout_path: Path | None = None) -> None:
        path = what if isinstance(what, Path) else what.paths[0]

        def apply(opened: Opened) -> None:
            self.remember(path)
            self.after_unsaved_work(lambda: self.show(opened))

        self._context.worker.submit(Job(f"Opening {path.name}", lambda _: prepared(what, layout_path), apply))

    def _open_layout(self, path: Path) -> None:
        document = self._document

        def apply(layout: Layout) -> None:
            document.edit("Open Layout", by_user=False, layout=layout)
            document.mark_exported(layout=layout)

        self._context.worker.submit(
            Job(f"Opening {path.name}", lambda scene, _: layout_for(scene, path), apply, lambda: (document.scene,))
        )

    def show(self, opened: Opened, is_saved: bool = True) -> None:
        self._context.worker.cancel()
        self._document.open(opened.project, opened.picture, opened.path, is_saved)
        if opened.note:
            self._context.notify(opened.note)
        self.shown.emit()

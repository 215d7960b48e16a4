"""Saving and exporting from the window, and asking before work is lost."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from roomwright.app import exports, projects
from roomwright.app.context import Context
from roomwright.app.dialogs import Button, kind_of_file
from roomwright.app.projects import Project
from roomwright.app.worker import Job
from roomwright.inference.progress import Progress
from roomwright.scene import Panorama, RoomwrightError, save
from roomwright.scene.formats import IMAGE_SUFFIXES, LAYOUT_FORMATS, naming
from roomwright.scene.formats.atomic import replacing

STILL_SUFFIXES = (".jpg", ".png")
STILL_WIDTH = 3840


class Saving:
    def __init__(self, context: Context, remember: Callable[[Path], None]) -> None:
        """`remember` is told of each project that is saved."""
        self._context, self._document, self._dialogs, self._remember = (
            context,
            context.document,
            context.dialogs,
            remember,
        )

    @property
    def _name(self) -> str:
        document = self._document
        return (document.path or document.source.paths[0]).absolute().stem.removesuffix(".csv")

    def write(self, path: Path, write: Callable[[Project, Progress], None], then: Callable[[Project], object]) -> None:
        """Of the state as it is when the job starts. `then` is told what was written."""
        taken: list[Project] = []

        def read() -> tuple[Project, ...]:
            taken[:] = taken or [self._document.project]
            return tuple(taken)

        def apply(_: None) -> None:
            self._context.notify(f"Saved {path.name}.")
            then(taken[0])

        self._context.worker.submit(Job(f"Saving {path.name}", write, apply, read, essential=True))

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        self.write_project(self._document.path, then) if self._document.path else self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        kinds = {kind_of_file("Roomwright project", [projects.SUFFIX]): projects.SUFFIX}
        self._dialogs.ask_to_save("Save Project", kinds, self._name, lambda path, _: self.write_project(path, then))

    def write_project(self, path: Path, then: Callable[[], object]) -> None:
        def written(project: Project) -> None:
            self._document.mark_saved(project, path)
            self._remember(path)
            then()

        self.write(path, lambda project, _: projects.write_project(project, path), written)

    def export_layout(self, first: str) -> None:
        """`first` is the format that is offered first."""
        formats = {name: LAYOUT_FORMATS[name] for name in (first, *LAYOUT_FORMATS)}
        kinds = {kind_of_file(each.title, [each.suffix]): each.suffix for each in formats.values()}
        imperial, device = self._context.views.shown.ruler.imperial, self._context.device

        def chosen(path: Path, index: int) -> None:
            name = list(formats)[index]
            named = name if formats[name].suffix == path.suffix.lower() else None

            def written(project: Project) -> None:
                if path.suffix.lower() == ".txt" and named in (None, "scenescript") and not project.state.layout.names:
                    self._document.mark_exported(layout=project.state.layout)

            self.write(
                path, lambda what, report: exports.export_layout(what, path, named, imperial, device, report), written
            )

        self._dialogs.ask_to_save("Export Layout", kinds, self._name, chosen)

    def export_image(self) -> None:
        def chosen(path: Path, _: int) -> None:
            def write(project: Project, progress: Progress) -> None:
                if path.exists() and path.samefile(project.source.paths[0]):
                    raise RoomwrightError(
                        f"{path.name} is the original, which the removals are made from. Choose another name."
                    )
                save(exports.edited(project, self._context.device, progress), path)

            self.write(path, write, lambda project: self._document.mark_exported(removals=project.state.removals))

        kinds = {kind_of_file("Images", IMAGE_SUFFIXES): self._document.source.paths[0].suffix}
        self._dialogs.ask_to_save("Export Image", kinds, f"{self._name}_edited", chosen)

    def export_still(self) -> None:
        """Of the look-around view, without overlays; for a scan, of the 3D view."""
        views, is_photograph = self._context.views, isinstance(self._document.scene, Panorama)
        drawn = None if is_photograph else views.space.picture()
        places = views.photo.look.places(STILL_WIDTH) if is_photograph else None

        def chosen(path: Path, _: int) -> None:
            def write(project: Project, progress: Progress) -> None:
                pixels = drawn if places is None else exports.still(project, places, self._context.device, progress)
                with naming(path), replacing(path) as scratch:
                    if path.suffix.lower() not in STILL_SUFFIXES:
                        raise RoomwrightError(f"A still is saved as {' or '.join(STILL_SUFFIXES)}.")
                    profile = getattr(project.scene, "metadata", {}).get("icc_profile")
                    Image.fromarray(np.asarray(pixels)).save(scratch, quality=95, icc_profile=profile)

            self.write(path, write, lambda _: None)

        self._dialogs.ask_to_save(
            "Export Still", {kind_of_file("Images", STILL_SUFFIXES): ".jpg"}, f"{self._name}_view", chosen
        )

    def after_unsaved_work(self, proceed: Callable[[], object]) -> None:
        """Calls `proceed` once the user has saved or given up their work, and not at all if they back out."""
        if self._document.has_unsaved_work:
            answers = {Button.Save: lambda: self.save(proceed), Button.Discard: proceed, Button.Cancel: lambda: None}
            self._dialogs.tell(f"Save your work on {self._name}?", answers)
        else:
            proceed()

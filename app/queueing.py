"""Working through a folder of scenes, one key to a scene."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from roomwright.app import exports, folders, projects
from roomwright.app.context import Context
from roomwright.app.folders import Entry
from roomwright.app.opening import Opened, Opener, prepared
from roomwright.app.projects import Project
from roomwright.app.saving import Saving
from roomwright.app.worker import Job
from roomwright.inference.progress import Progress
from roomwright.scene import Layout, RoomwrightError, save


class Queueing:
    def __init__(self, context: Context, opener: Opener, saving: Saving, show_place: Callable[[str], None]) -> None:
        self._context, self._document, self._opener, self._saving = context, context.document, opener, saving
        self._scenes, self._log, self._output, self._show_place = (
            dict[str, Path](),
            dict[str, Entry](),
            Path(),
            show_place,
        )
        self._ahead: dict[str, Opened] = {}
        self._index, self._clicks, self._began = 0, 0, 0.0
        self._shown: Project | None = None
        self._document.opened.connect(self._leave_for_another_file)

    @property
    def is_open(self) -> bool:
        return bool(self._scenes)

    @property
    def shows_its_scene(self) -> bool:
        return self._shown is not None

    @property
    def _name(self) -> str:
        return list(self._scenes)[self._index]

    def count_click(self) -> None:
        self._clicks += 1

    def choose(self, folder: Path | None = None) -> None:
        ask = self._context.dialogs.ask_to_open
        if folder is None:
            ask("Choose a Folder of Scenes", "", self.choose)
        else:
            ask(f"Choose a Folder for the Results of {folder.name}", "", lambda output: self.start(folder, output))

    def start(self, folder: Path, output: Path) -> None:
        def compute(_: Progress) -> tuple[dict[str, Path], dict[str, Entry]]:
            folders.require_apart(folder, output)
            return folders.scenes_in(folder), folders.read_log(output)

        def begin(scenes: dict[str, Path], log: dict[str, Entry]) -> None:
            self._scenes, self._log, self._output, self._ahead = scenes, log, output, {}
            self._go(next((index for index, name in enumerate(scenes) if name not in log), 0))

        self._context.worker.submit(
            Job("Opening the queue", compute, lambda found: self._saving.after_unsaved_work(lambda: begin(*found)))
        )

    def _prepared(self, name: str) -> Opened:
        """The saved work if there is any, and otherwise the scene with a layout of its name."""
        path, saved = self._scenes[name], self._output / f"{name}{projects.SUFFIX}"
        if saved.exists():
            return prepared(saved)
        layouts = self._output / f"{name}.txt", path.with_name(f"{name}.txt"), path / "ase_scene_language.txt"
        found = None if projects.is_project(path) else next(filter(Path.is_file, layouts), None)
        return replace(prepared(path, found), path=saved)

    def _go(self, index: int) -> None:
        if not 0 <= index < len(self._scenes):
            done = sum(entry.status == "saved" for entry in self._log.values())
            self._context.notify(f"The queue ends here. {done} of its {len(self._scenes)} scenes are saved.")
            return
        self._index, self._shown, left = index, None, self._document.state
        name, ready = self._name, self._ahead.pop(self._name, None)
        self._show_place(f"Scene {index + 1} of {len(self._scenes)}")

        def show(opened: Opened) -> None:
            self._shown, self._clicks, self._began = opened.project, 0, time.monotonic()
            self._opener.show(opened)
            if name in self._log and self._log[name].note:
                self._context.notify(f"Flagged: {self._log[name].note}")
            self._prepare_next()

        def apply(opened: Opened) -> None:
            show(opened) if self._document.state is left else self._saving.after_unsaved_work(lambda: show(opened))

        self._context.worker.submit(Job(f"Opening {name}", lambda _: ready or self._prepared(name), apply))

    def _prepare_next(self) -> None:
        """In two jobs, so that a click that interrupts the second does not undo the first."""
        if self._index + 1 == len(self._scenes):
            return
        name, worker = list(self._scenes)[self._index + 1], self._context.worker

        def read(opened: Opened) -> None:
            def estimate(progress: Progress) -> Layout:
                from roomwright.inference import estimate_layout

                return estimate_layout(opened.project.scene, device=self._context.device, progress=progress)

            def estimated(layout: Layout) -> None:
                project = replace(opened.project, state=replace(opened.project.state, layout=layout))
                self._ahead = {name: replace(opened, project=project)}

            self._ahead = {name: opened}
            if not opened.project.state.layout.walls:
                worker.submit(Job("Estimating the next layout", estimate, estimated, background=True, quiet=True))

        worker.submit(
            Job("Preparing the next scene", lambda _: self._prepared(name), read, background=True, quiet=True)
        )

    def _leave_for_another_file(self) -> None:
        source = self._document.source
        if self._shown is None or source.paths != self._shown.source.paths:
            self._scenes, self._ahead, self._shown = {}, {}, None
            self._show_place("")

    def _recorded(self, status: str, note: str) -> dict[str, Entry]:
        """The log, with this visit added to any earlier one."""
        earlier = self._log.get(self._name, Entry(self._name, "", 0, 0.0, ""))
        seconds = round(earlier.seconds + (time.monotonic() - self._began) * self.shows_its_scene, 1)
        status = earlier.status if status == "skipped" and earlier.status else status
        entry = Entry(self._name, status, earlier.clicks + self._clicks * self.shows_its_scene, seconds, note)
        return self._log | {self._name: entry}

    def _finish(self, status: str, note: str, saves: bool) -> None:
        name, log, output, device, index = (
            self._name,
            self._recorded(status, note),
            self._output,
            self._context.device,
            self._index,
        )
        path = output / f"{name}{projects.SUFFIX}"

        def write(project: Project, progress: Progress) -> None:
            if saves:
                projects.write_project(project, path)
            if status == "saved":
                if not project.state.layout.walls:
                    raise RoomwrightError("The scene has no layout yet. Skip it, or flag it.")
                save(project.state.layout, output / f"{name}.txt")
                if project.state.removals:
                    save(exports.edited(project, device, progress), output / f"{name}{project.source.paths[0].suffix}")
            folders.write_log(output, log)

        def written(project: Project) -> None:
            self._log = log
            if saves:
                self._document.mark_saved(project, path)
            self._saving.after_unsaved_work(lambda: self._go(index + 1)) if saves else self._go(index + 1)

        self._saving.write(path if saves else output / folders.LOG_FILE, write, written)

    def save_and_go_on(self) -> None:
        self._finish("saved", "", saves=True)

    def skip(self) -> None:
        note = self._log[self._name].note if self._name in self._log else ""
        self._saving.after_unsaved_work(lambda: self._finish("skipped", note, saves=False))

    def flag(self) -> None:
        self._context.dialogs.ask_text(
            "Flag This Scene", "Note", "", lambda note: self._finish("flagged", note, self.shows_its_scene)
        )

    def go_back(self) -> None:
        self._saving.after_unsaved_work(lambda: self._go(self._index - 1))

"""Opening and saving from the window. Nothing replaces the document until it has been read whole."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QDir, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from roomwright import resources
from roomwright.app.context import Context
from roomwright.app.painting import missing_fills
from roomwright.app.picture import Picture
from roomwright.app.removals import Removal
from roomwright.app.worker import Job
from roomwright.inference.progress import Progress
from roomwright.scene import Layout, Panorama, RoomwrightError, Scan, load, save
from roomwright.scene.formats import IMAGE_SUFFIXES, READERS, naming
from roomwright.scene.rooms import camera_room

Button = QMessageBox.StandardButton
Then = Callable[[], object] | None


def message_box(parent: QWidget, text: str, buttons: Button = Button.Ok) -> QMessageBox:
    """Shown without blocking. File names are in the text, so it is never taken for HTML."""
    box = QMessageBox(QMessageBox.Icon.Warning, "Roomwright", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def _filter(name: str, suffixes: tuple[str, ...]) -> str:
    return f"{name} ({' '.join(f'*{case}' for suffix in suffixes for case in (suffix, suffix.upper()))})"


class Files:
    def __init__(self, context: Context, parent: QWidget, estimate: Callable[[], None]) -> None:
        self._context, self._document, self._parent, self._estimate = context, context.document, parent, estimate
        self._folder = Path(QDir.homePath())

    def choose_file(self) -> None:
        self._ask(
            "Open",
            QFileDialog.FileMode.ExistingFile,
            _filter("Panoramas, points and layouts", tuple(READERS)),
            self.open,
        )

    def choose_recording(self) -> None:
        self._ask("Open Aria Recording (an MPS folder)", QFileDialog.FileMode.Directory, "", self.open)

    def _ask(
        self, title: str, mode: QFileDialog.FileMode, kinds: str, then: Callable[[Path], None], name: str = ""
    ) -> None:
        dialog = QFileDialog(self._parent, title, str(self._folder), kinds)
        dialog.setFileMode(mode)
        if name:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setDefaultSuffix(Path(name).suffix)
            dialog.selectFile(name)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
        dialog.open()

    def open(self, path: Path, *more: Path) -> None:
        """A scene takes the document's place. A layout goes onto the scene named with it, or else the open one."""
        document = self._document

        def compute(current: Panorama | Scan | None, progress: Progress) -> tuple[object, ...]:
            loaded = {each: load(each) for each in (path, *more)}
            scenes = [value for value in loaded.values() if not isinstance(value, Layout)]
            layouts = [(each, value) for each, value in loaded.items() if isinstance(value, Layout)]
            if len(scenes) > 1 or len(layouts) > 1:
                raise RoomwrightError("Open one panorama or recording at a time, with at most one layout.")
            scene = scenes[0] if scenes else None
            for each, layout in layouts:
                with naming(each):
                    _require_match(layout, scene or current)
                    if isinstance(scene or current, Panorama):  # the file can't say whether its scale was measured
                        layouts = [(each, replace(layout, scale_is_estimated=True))]
            return scene, *_prepared(scene), layouts

        def apply(result: tuple[Panorama | Scan | None, Picture | None, str, list[tuple[Path, Layout]]]) -> None:
            scene, picture, note, layouts = result
            if not path.is_relative_to(resources.FOLDER):
                self._folder = path.absolute().parent
            if scene is None:
                document.edit("Open Layout", layout=layouts[0][1])
                document.mark_saved(layout=layouts[0][1])
                document.layout_path = None
            else:
                self.after_unsaved_work(lambda: self._show(scene, picture, note, layouts[0][1] if layouts else None))

        self._context.worker.submit(Job(f"Opening {path.name}", compute, apply, lambda: (document.scene,)))

    def _show(self, scene: Panorama | Scan, picture: Picture | None, note: str, layout: Layout | None) -> None:
        self._context.worker.cancel()
        self._document.open(scene, picture)
        if note:
            self._context.notify(note)
        if layout is None:
            self._estimate()
        else:
            self._document.start_from(layout)

    def after_unsaved_work(self, proceed: Callable[[], object]) -> None:
        """Calls `proceed` once the user has saved or given up their work, and not at all if they back out."""
        document = self._document
        if not document.has_unsaved_work:
            proceed()
            return
        parts = {"the layout": document.layout_is_unsaved, "the image": document.image_is_unsaved}
        unsaved = " and ".join(name for name, changed in parts.items() if changed)
        text = f"Save your changes to {unsaved}?" if unsaved else "Discard the mask that you have painted?"
        box = message_box(
            self._parent, text, Button.Discard | Button.Cancel | (Button.Save if unsaved else Button.NoButton)
        )

        def save_image() -> None:
            self.export_image(proceed) if document.image_is_unsaved else proceed()

        def answered(answer: int) -> None:
            if answer == Button.Discard:
                proceed()
            elif answer == Button.Save:
                self.save_layout(save_image) if document.layout_is_unsaved else save_image()

        box.finished.connect(answered)

    def _source(self) -> Path:
        return (self._document.scene and self._document.scene.path) or Path("room")

    def save_layout(self, then: Then = None) -> None:
        if self._document.layout_path:
            self._write_layout(self._document.layout_path, then)
        else:
            self.save_layout_as(then)

    def save_layout_as(self, then: Then = None) -> None:
        name, kinds = f"{self._source().absolute().stem}.txt", _filter("SceneScript text", (".txt",))
        self._ask("Save Layout", QFileDialog.FileMode.AnyFile, kinds, lambda path: self._write_layout(path, then), name)

    def _write_layout(self, path: Path, then: Then) -> None:
        document = self._document

        def apply(_: None) -> None:
            document.layout_path = path
            document.mark_saved(layout=document.layout)
            self._saved(path, then)

        self._context.worker.submit(
            Job("Saving", lambda layout, _: save(layout, path), apply, lambda: (document.layout,))
        )

    def export_image(self, then: Then = None) -> None:
        name, kinds = f"{self._source().stem}_edited{self._source().suffix}", _filter("Images", IMAGE_SUFFIXES)
        self._ask("Export Image", QFileDialog.FileMode.AnyFile, kinds, lambda path: self._write_image(path, then), name)

    def _write_image(self, path: Path, then: Then) -> None:
        document = self._document

        def compute(panorama: Panorama, layout: Layout, removals: tuple[Removal, ...], progress: Progress) -> None:
            from roomwright.inference.panorama.level import levelling_of

            fresh = missing_fills(self._context.device, panorama, layout, removals, progress)
            progress(1.0, "Exporting")
            patches = [r.touched_up(fresh.get(r) or r.fill(layout), panorama.width) for r in removals if not r.hidden]
            save(levelling_of(panorama).restored(patches), path)

        def apply(_: None) -> None:
            document.mark_saved(removals=document.state.removals)
            self._saved(path, then)

        self._context.worker.submit(
            Job("Exporting", compute, apply, lambda: (document.scene, document.layout, document.state.removals))
        )

    def _saved(self, path: Path, then: Then) -> None:
        self._folder = path.parent
        self._context.notify(f"Saved {path.name}.")
        if then:
            then()


def _prepared(scene: Panorama | Scan | None) -> tuple[Picture | None, str]:
    """What to show, and what to tell the user of it."""
    from roomwright.inference.panorama.level import level_copy, levelling_of

    if not isinstance(scene, Panorama):
        return None, " ".join(scene.notes if scene else ())
    tilt = levelling_of(scene).tilt
    note = f"The camera was tilted by {tilt:.1f}°. The picture is shown level, and exported as it was taken."
    return Picture(level_copy(scene)), note if tilt else ""


def _require_match(layout: Layout, scene: Panorama | Scan | None) -> None:
    if scene is None:
        raise RoomwrightError("Open the layout's panorama or recording first.")
    if not layout.walls:
        raise RoomwrightError("The file has no walls.")
    if isinstance(scene, Panorama):
        camera_room(layout)

"""The open panorama or scan, and everything that the user has done to it."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import ref

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from roomwright.app.picture import Picture
from roomwright.app.projects import Project
from roomwright.app.removals import Removal, forget_old_fills, shown_patches
from roomwright.app.responsiveness import give_way
from roomwright.app.state import Source, State
from roomwright.scene import Layout, Panorama, Scan
from roomwright.scene.patch import Patch

UNDO_LIMIT = 500


class Document(QObject):
    opened = Signal()
    scene_changed = Signal()  # its points, and not its frame
    changed = Signal()
    picture_changed = Signal()
    highlight_changed = Signal()
    removal_chosen = Signal()
    _painted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.history = QUndoStack(self)
        self.history.setUndoLimit(UNDO_LIMIT)
        self.scene: Panorama | Scan | None = None
        self.picture: Picture | None = None
        self.path: Path | None = None
        self.source = self._saved_source = Source(())
        self.keep_shadows = self.is_drawing = self._is_closed = False
        self._painter = ThreadPoolExecutor(1, "picture", give_way)
        self._painted.connect(self._show_painted, Qt.ConnectionType.QueuedConnection)
        self._reset(State(), State())

    def _reset(self, state: State, saved: State) -> None:
        self.state, self._saved, self._chosen_name = state, saved, ""
        self.selection: frozenset[int] = frozenset()
        self.hover: int | None = None
        self._past_removals: dict[ref[Removal], None] = {}
        self.history.clear()

    def open(self, project: Project, picture: Picture | None, path: Path | None, is_saved: bool) -> None:
        """`path` is the project file that it is saved to."""
        self.scene, self.picture, self.path, self.keep_shadows = project.scene, picture, path, project.keep_shadows
        self.source = self._saved_source = project.source
        self._reset(project.state, project.state if is_saved else State())
        self.opened.emit()
        self._set({})

    def replace_scene(self, source: Source, scene: Scan) -> None:
        self.source, self.scene = source, scene
        self.scene_changed.emit()
        self.changed.emit()

    @property
    def project(self) -> Project:
        assert self.scene
        return Project(self.source, self.scene, self.state, self.keep_shadows)

    @property
    def layout(self) -> Layout:
        return self.state.layout

    def start_from(self, layout: Layout) -> None:
        """The first layout is where work starts: it is no step to undo, and nothing to lose."""
        self._saved = replace(self._saved, layout=layout)
        self._set({"layout": layout})

    def edit(self, title: str, amends: bool = False, by_user: bool = True, **changes: Any) -> None:
        """One undoable step that changes fields of the state. If it `amends` the last step, the two become one.

        What is changed in the layout `by_user` is safe from suggestions.
        """
        if by_user and "layout" in changes:
            changes["by_hand"] = self.state.by_hand_after(changes["layout"])
        self.history.push(_Edit(self, title, changes, amends))

    def _set(self, changes: dict[str, Any]) -> None:
        self.state = replace(self.state, **changes)
        self.selection = frozenset(i for i in self.selection if i in self.layout)
        self.hover = self.hover if self.hover in self.layout else None
        self._past_removals = {past: None for past in self._past_removals if past()} | dict.fromkeys(
            map(ref, self.state.removals)
        )
        forget_old_fills([removal for past in self._past_removals if (removal := past())], self.state.removals)
        self.changed.emit()
        self.refresh_picture()

    @property
    def patches(self) -> list[Patch]:
        return (
            shown_patches(self.state.removals, self.layout, self.scene.width)
            if isinstance(self.scene, Panorama)
            else []
        )

    def refresh_picture(self) -> None:
        """On a thread of its own, since at 8K it takes long enough to be felt."""
        if (
            self.picture
            and not (self.is_drawing or self._is_closed)
            and (patches := self.patches) != self.picture.patches
        ):
            self.is_drawing = True
            self._painter.submit(self.picture.show, patches).add_done_callback(self._painted.emit)

    def _show_painted(self, painting: Future[None]) -> None:
        self.is_drawing = False
        painting.result()
        self.picture_changed.emit()
        self.refresh_picture()

    def close(self) -> None:
        self._painter.shutdown()
        self.is_drawing, self._is_closed = False, True
        self.blockSignals(True)
        self.history.blockSignals(True)  # it would report being emptied to menus that are gone

    @property
    def chosen_removal(self) -> Removal | None:
        """The one that was last made or clicked in the list."""
        removals = self.state.removals
        return next((r for r in removals if r.name == self._chosen_name), removals[-1] if removals else None)

    def choose_removal(self, name: str) -> None:
        self._chosen_name = name
        self.removal_chosen.emit()

    def highlight(self, selection: frozenset[int], hover: int | None) -> None:
        if (selection, hover) != (self.selection, self.hover):
            self.selection, self.hover = selection, hover
            self.highlight_changed.emit()

    def mark_saved(self, project: Project, path: Path) -> None:
        if project.source.paths[0] == self.source.paths[0]:
            self._saved, self._saved_source, self.path = project.state, project.source, path
            self.changed.emit()

    def mark_exported(self, **fields: Any) -> None:
        """Until there is a project, what is in an exported file needs no saving."""
        if self.path is None:
            self._saved = replace(self._saved, **fields)
            self.changed.emit()

    @property
    def has_unsaved_work(self) -> bool:
        is_other_scan = self.path is not None and self.source != self._saved_source
        return is_other_scan or replace(self.state, by_hand=self._saved.by_hand) != self._saved


class _Edit(QUndoCommand):
    def __init__(self, document: Document, title: str, changes: dict[str, Any], amends: bool) -> None:
        super().__init__(title)
        self._document, self._after, self._amends = document, changes, amends
        self._before = {name: getattr(document.state, name) for name in changes}

    def redo(self) -> None:
        self._document._set(self._after)

    def undo(self) -> None:
        self._document._set(self._before)

    def id(self) -> int:
        return 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not (isinstance(other, _Edit) and other._amends):
            return False
        self._after = other._after
        return True

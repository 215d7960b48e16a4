"""The open panorama or scan, and everything that the user has done to it."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from roomwright.app.picture import Picture
from roomwright.app.removals import Removal, shown_patches
from roomwright.scene import Layout, Panorama, Scan
from roomwright.scene.patch import Patch
from roomwright.scene.strokes import Strokes

UNDO_LIMIT = 500


@dataclass(frozen=True)
class State:
    """`mask` is what has been painted and not yet removed."""

    layout: Layout = field(default_factory=Layout)
    mask: Strokes = ()
    removals: tuple[Removal, ...] = ()


class Document(QObject):
    opened = Signal()
    changed = Signal()
    picture_changed = Signal()
    highlight_changed = Signal()
    removal_chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.history = QUndoStack(self)
        self.history.setUndoLimit(UNDO_LIMIT)
        self.scene: Panorama | Scan | None = None
        self.picture: Picture | None = None
        self._reset()

    def _reset(self) -> None:
        self.history.clear()
        self.state = self._saved = State()
        self.layout_path: Path | None = None
        self.selection: frozenset[int] = frozenset()
        self.hover: int | None = None
        self._chosen_name = ""

    def open(self, scene: Panorama | Scan, picture: Picture | None) -> None:
        self.scene, self.picture = scene, picture
        self._reset()
        self.opened.emit()
        self.changed.emit()

    @property
    def layout(self) -> Layout:
        return self.state.layout

    def start_from(self, layout: Layout) -> None:
        """The first layout is where work starts: it is no step to undo, and nothing to lose."""
        self._saved = replace(self._saved, layout=layout)
        self._set({"layout": layout})

    def edit(self, title: str, amends: bool = False, **changes: Any) -> None:
        """One undoable step that changes fields of the state. If it `amends` the last step, the two become one."""
        self.history.push(_Edit(self, title, changes, amends))

    def _set(self, changes: dict[str, Any]) -> None:
        self.state = replace(self.state, **changes)
        self.changed.emit()
        self.highlight(
            frozenset(i for i in self.selection if i in self.layout), self.hover if self.hover in self.layout else None
        )
        self.refresh_picture()

    @property
    def patches(self) -> list[Patch]:
        return (
            shown_patches(self.state.removals, self.layout, self.scene.width)
            if isinstance(self.scene, Panorama)
            else []
        )

    def refresh_picture(self) -> None:
        if self.picture and self.picture.show(self.patches):
            self.picture_changed.emit()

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

    def mark_saved(self, **fields: Any) -> None:
        self._saved = replace(self._saved, **fields)
        self.changed.emit()

    @property
    def layout_is_unsaved(self) -> bool:
        return self.layout != self._saved.layout

    @property
    def image_is_unsaved(self) -> bool:
        return bool(self.state.removals) and self.state.removals != self._saved.removals

    @property
    def has_unsaved_work(self) -> bool:
        return self.layout_is_unsaved or self.image_is_unsaved or bool(self.state.mask)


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

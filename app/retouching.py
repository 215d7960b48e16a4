"""The designer's actions on removals that have been made."""

from dataclasses import replace
from typing import Any

from roomwright.app.context import Context
from roomwright.app.removals import Removal
from roomwright.scene import Panorama
from roomwright.scene.strokes import Stroke, painted


class Retouching:
    def __init__(self, context: Context) -> None:
        self._context, self._document = context, context.document

    def _change(self, title: str, removal: Removal | None, amends: bool = False, **fields: Any) -> None:
        if removal:
            removals = tuple(replace(r, **fields) if r is removal else r for r in self._document.state.removals)
            self._document.edit(title, amends, removals=removals)

    def _unlocked(self) -> Removal | None:
        removal = self._document.chosen_removal
        if removal is None or removal.locked:
            self._context.notify(f"{removal.name} is locked." if removal else "Nothing has been removed yet.")
            return None
        return removal

    def show(self, name: str, shown: bool) -> None:
        self._document.choose_removal(name)
        self._change(f"{'Show' if shown else 'Hide'} {name}", self._document.chosen_removal, hidden=not shown)

    def lock(self, name: str, locked: bool) -> None:
        self._document.choose_removal(name)
        removal, layout = self._document.chosen_removal, self._document.layout
        if removal and locked and not removal.is_filled_for(layout):
            self._context.notify(f"{name} can be locked once its detail is filled in.")
            self._document.changed.emit()
        elif removal:
            self._change(
                f"{'Lock' if locked else 'Unlock'} {name}", removal, locked=removal.fill(layout) if locked else None
            )

    def redo(self) -> None:
        if removal := self._unlocked():
            self._change("Another Variant", removal, variant=removal.variant + 1)

    def set_light(self, light: float) -> None:
        if removal := self._document.chosen_removal:
            title, history = f"Relight {removal.name}", self._document.history
            self._change(title, removal, history.undoText() == title and not history.canRedo(), light=light)

    def delete(self, edits_mask: bool = False) -> None:
        """With `edits_mask`, its strokes go back into the mask."""
        state = self._document.state
        if removal := self._unlocked():
            strokes = removal.as_strokes() if edits_mask else ()
            removals = tuple(other for other in state.removals if other is not removal)
            title = "Edit Mask" if edits_mask else f"Delete {removal.name}"
            self._document.edit(title, removals=removals, mask=strokes + state.mask)

    def copy_from(self, stroke: Stroke) -> None:
        if removal := self._unlocked():
            self._change("Copy From", removal, sources=(*removal.sources, stroke))

    def touch_up(self, stroke: Stroke) -> None:
        """On every removal under the stroke that is shown and not locked."""
        scene, layout, before = self._document.scene, self._document.layout, self._document.state.removals
        assert isinstance(scene, Panorama)

        def is_under(removal: Removal) -> bool:
            if (fill := removal.fill(layout)) is None:
                return False
            region = fill.region
            place = scene.width, (region.height, region.width), (region.left, region.top)
            return not (removal.hidden or removal.locked) and painted([replace(stroke, erases=False)], *place).any()

        after = tuple(replace(r, touch_ups=(*r.touch_ups, stroke)) if is_under(r) else r for r in before)
        if after != before:
            self._document.edit("Restore" if stroke.erases else "Relight", removals=after)

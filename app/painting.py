"""The designer's actions: gathering a mask, removing what it covers, and keeping the fills up to date."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Literal

import numpy as np

from roomwright.app.context import Context
from roomwright.app.removals import Removal, compute_fill, missing_fills
from roomwright.app.worker import Job
from roomwright.inference.progress import Progress
from roomwright.scene import Layout, Panorama, RoomwrightError
from roomwright.scene.patch import Patch
from roomwright.scene.strokes import Stroke, Strokes
from roomwright.widgets.tools import Aim

Sought = Literal["Furniture", "Tripod"]


class Painting:
    def __init__(self, context: Context) -> None:
        self._context, self._document = context, context.document
        self.removes_on_release = False
        self._document.changed.connect(self._redo_stale_fills)

    def add_stroke(self, stroke: Stroke, title: str = "Paint") -> None:
        mask = self._document.state.mask
        if stroke.erases and not mask:
            return
        self._document.edit("Erase" if stroke.erases else title, mask=(*mask, stroke))
        if self.removes_on_release and not stroke.erases:
            self.remove()

    def select_object(self, aim: Aim) -> None:
        self._find(aim.ray, lambda stroke: self.add_stroke(replace(stroke, erases=aim.extends), "Select Object"))

    def select_furniture(self) -> None:
        self._find("Furniture", lambda stroke: self.add_stroke(stroke, "Select Furniture"))

    def remove_all(self, what: Sought) -> None:
        self._find(what, lambda stroke: self._remove(lambda: (stroke,), what))

    def _find(self, what: Sought | np.ndarray, use: Callable[[Stroke], None]) -> None:
        """An array is the ray to an object."""
        document, device = self._document, self._context.device

        def compute(panorama: Panorama, progress: Progress) -> Stroke | None:
            from roomwright.inference.panorama.level import level_copy
            from roomwright.inference.removal import selecting

            if isinstance(what, str):
                finder = selecting.tripod if what == "Tripod" else selecting.loose_furniture
                mask = finder(level_copy(panorama), device, progress)
            else:
                mask = selecting.clicked_object(level_copy(panorama), what, device, progress)
            return Stroke.tracing_all_round(mask) if mask.any() else None

        def apply(stroke: Stroke | None) -> None:
            use(stroke) if stroke else self._context.notify("Nothing was found to remove.")

        self._context.worker.submit(Job("Selecting", compute, apply, lambda: (document.scene,)))

    def clear_mask(self) -> None:
        self._document.edit("Clear Mask", mask=())

    def remove(self) -> None:
        """Strokes that are painted while this runs stay in the mask; those that are undone are left out."""
        chosen = self._document.state.mask
        self._remove(lambda: tuple(stroke for stroke in chosen if stroke in self._document.state.mask))

    def _remove(self, chosen: Callable[[], Strokes], name: str = "Removal") -> None:
        """The removal is made with a preview, and its full fill follows as any stale one does."""
        document, keep_shadows = self._document, self._document.keep_shadows

        def compute(
            panorama: Panorama, layout: Layout, removals: tuple[Removal, ...], strokes: Strokes, progress: Progress
        ) -> tuple[Removal, ...] | None:
            names = (f"{name} {n}" if n > 1 or name == "Removal" else name for n in count(1))
            new = Removal(next(n for n in names if n not in {r.name for r in removals}), (strokes,), keep_shadows)
            if not new.mask(panorama.width).any():
                return None
            if not layout.walls:
                raise RoomwrightError("Removal needs the room's layout. Choose Layout > Estimate first.")
            touched = [old for old in removals if not (old.locked or old.hidden) and old.touches(new)]
            new = _merged(touched, new) if touched else new
            new.keep_fill(None, compute_fill(panorama, layout, new, self._context.device, progress, preview=True))
            return *(removal for removal in removals if removal not in touched), new

        def apply(removals: tuple[Removal, ...] | None) -> None:
            if removals is None:
                self._context.notify("Nothing is painted.")
                return
            document.edit("Remove", removals=removals, mask=tuple(s for s in document.state.mask if s not in chosen()))
            document.choose_removal(removals[-1].name)
            self._context.notify("Removed. Hold C to compare with the original.")

        self._context.worker.submit(
            Job(
                "Removing", compute, apply, lambda: (document.scene, document.layout, document.state.removals, chosen())
            )
        )

    def _redo_stale_fills(self) -> None:
        document = self._document

        def apply(fills: dict[Removal, Patch]) -> None:
            for removal, patch in fills.items():
                removal.keep_fill(document.layout, patch)
            document.refresh_picture()

        if any(removal.awaits_fill(document.layout) for removal in document.state.removals):
            self._context.worker.submit(
                Job(
                    "Filling in detail",
                    partial(missing_fills, self._context.device),
                    apply,
                    lambda: (document.scene, document.layout, document.state.removals),
                    background=True,
                )
            )


def _merged(touched: list[Removal], new: Removal) -> Removal:
    """The first one's name and choices, with everyone's strokes. What is painted anew is no longer restored."""
    touch_ups = tuple(stroke for old in touched for stroke in old.touch_ups)
    return Removal(
        touched[0].name,
        tuple(sitting for removal in (*touched, new) for sitting in removal.sittings),
        new.keep_shadows,
        touched[0].variant,
        tuple(stroke for old in touched for stroke in old.sources),
        touch_ups + tuple(stroke for stroke in new.sittings[0] if touch_ups and not stroke.erases),
        touched[0].light,
    )

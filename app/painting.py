"""The designer's actions: painting a mask, removing what it covers, and keeping the fills up to date."""

from functools import partial

from roomwright.app.context import Context
from roomwright.app.removals import Removal
from roomwright.app.worker import Job
from roomwright.inference.progress import Progress, part
from roomwright.scene import Layout, Panorama, RoomwrightError
from roomwright.scene.patch import Patch
from roomwright.scene.strokes import Stroke, Strokes


def compute_fill(panorama: Panorama, layout: Layout, removal: Removal, device: str | None, progress: Progress) -> Patch:
    from roomwright.inference.removal import removal_patch

    mask = removal.mask(panorama.width)
    return removal_patch(panorama, layout, mask, keep_shadows=removal.keep_shadows, device=device, progress=progress)


def missing_fills(
    device: str | None, panorama: Panorama, layout: Layout, removals: tuple[Removal, ...], progress: Progress
) -> dict[Removal, Patch]:
    stale = [removal for removal in removals if not removal.is_filled_for(layout)]
    return {
        removal: compute_fill(
            panorama, layout, removal, device, part(progress, index / len(stale), (index + 1) / len(stale))
        )
        for index, removal in enumerate(stale)
    }


class Painting:
    def __init__(self, context: Context) -> None:
        self._context, self._document = context, context.document
        self.removes_on_release = False
        self.keeps_shadows = False
        self._document.changed.connect(self._redo_stale_fills)

    def add_stroke(self, stroke: Stroke) -> None:
        mask = self._document.state.mask
        if stroke.erases and not mask:
            return
        self._document.edit("Erase" if stroke.erases else "Paint", mask=(*mask, stroke))
        if self.removes_on_release and not stroke.erases:
            self.remove()

    def clear_mask(self) -> None:
        self._document.edit("Clear Mask", mask=())

    def remove(self) -> None:
        """Strokes that are painted while this runs stay in the mask; those that are undone are left out."""
        document, chosen, keep_shadows = self._document, self._document.state.mask, self.keeps_shadows

        def read() -> tuple[object, ...]:
            state = document.state
            return document.scene, state.layout, state.removals, tuple(s for s in chosen if s in state.mask)

        def compute(
            panorama: Panorama, layout: Layout, removals: tuple[Removal, ...], strokes: Strokes, progress: Progress
        ) -> tuple[Removal, ...] | None:
            new = Removal((strokes,), keep_shadows)
            if not new.mask(panorama.width).any():
                return None
            if not layout.walls:
                raise RoomwrightError("Removal needs the room's layout. Choose Layout > Estimate first.")
            touched = [removal for removal in removals if removal.touches(new)]
            new = Removal((*(sitting for removal in touched for sitting in removal.sittings), strokes), keep_shadows)
            new.keep_fill(layout, compute_fill(panorama, layout, new, self._context.device, progress))
            return *(removal for removal in removals if removal not in touched), new

        def apply(removals: tuple[Removal, ...] | None) -> None:
            if removals is None:
                self._context.notify("Nothing is painted.")
                return
            document.edit("Remove", removals=removals, mask=tuple(s for s in document.state.mask if s not in chosen))
            self._context.notify("Removed. Hold C to compare with the original.")

        self._context.worker.submit(Job("Removing", compute, apply, read))

    def _redo_stale_fills(self) -> None:
        document = self._document

        def apply(fills: dict[Removal, Patch]) -> None:
            for removal, patch in fills.items():
                removal.keep_fill(document.layout, patch)
            document.refresh_picture()

        if not all(removal.is_filled_for(document.layout) for removal in document.state.removals):
            self._context.worker.submit(
                Job(
                    "Redoing fills",
                    partial(missing_fills, self._context.device),
                    apply,
                    lambda: (document.scene, document.layout, document.state.removals),
                    background=True,
                )
            )

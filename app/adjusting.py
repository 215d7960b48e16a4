"""Adjusting a panorama's layout by hand: dragging its corners and boundaries, and setting its scale."""

from collections.abc import Callable

from roomwright.app.context import Context
from roomwright.app.worker import Job
from roomwright.inference.progress import Progress
from roomwright.scene import Layout, Panorama
from roomwright.scene.dragging import Handle, dragged, handle_at
from roomwright.scene.lengths import CAMERA_HEIGHTS, Ruler, measurable
from roomwright.scene.rooms import camera_room
from roomwright.widgets.scale_dialog import ScaleDialog
from roomwright.widgets.tools import Aim


class Adjusting:
    def __init__(self, context: Context, preview: Callable[[Layout], None]) -> None:
        """`preview` shows a layout without making it the document's."""
        self._context, self._document, self._preview = context, context.document, preview
        self._last_possible: Aim | None = None

    def handle(self, aim: Aim | None) -> Handle | None:
        return handle_at(self._document.layout, aim.ray, aim.slack) if aim and aim.in_panorama else None

    def drag(self, start: Aim, now: Aim | None, finished: bool) -> None:
        """A handle that can't follow the pointer stays at the last place that it could reach."""
        layout, handle = self._document.layout, self.handle(start)
        if handle and now and (moved := dragged(layout, handle, now.ray, now.extends)):
            self._last_possible = now
            self._preview(moved)
        if finished:
            aim, self._last_possible = self._last_possible, None
            self._preview(layout)
            if handle and now and aim:
                self._drop(handle, aim)

    def _drop(self, handle: Handle, aim: Aim) -> None:
        document, title = self._document, "Move Corner" if len(handle.walls) == 2 else "Move Boundary"

        def compute(panorama: Panorama, layout: Layout, _: Progress) -> Layout | None:
            from roomwright.inference.layouts import snapped

            moved = all(wall in layout for wall in handle.walls) and dragged(layout, handle, aim.ray, aim.extends)
            if not moved:
                return None
            return snapped(panorama, moved, handle, aim.slack) if aim.snaps and not aim.extends else moved

        def apply(moved: Layout | None) -> None:
            if moved:
                document.edit(title, layout=moved)
            else:
                self._context.notify("An earlier fix has replaced what was dragged.")

        self._context.worker.submit(Job(title, compute, apply, lambda: (document.scene, document.layout)))

    def ask_scale(self) -> None:
        document = self._document
        height = -camera_room(document.layout).floor
        limits = CAMERA_HEIGHTS[0] / height, CAMERA_HEIGHTS[1] / height
        lengths, ruler = (
            measurable(document.layout, sorted(document.selection)),
            Ruler(self._context.views.shown.ruler.imperial),
        )
        dialog = ScaleDialog(self._context.dialogs.window, lengths, limits, ruler)
        dialog.measured.connect(self._set_scale)
        dialog.open()

    def _set_scale(self, shown: float, true: float) -> None:
        state = self._document.state
        by_hand = Layout().updated(state.by_hand).measured(shown, true)
        self._document.edit(
            "Set Scale", by_user=False, layout=state.layout.measured(shown, true), by_hand=frozenset(by_hand)
        )

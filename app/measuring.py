"""The tape between any two points, and the scores against a reference layout."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from roomwright.app.context import Context
from roomwright.app.dialogs import kind_of_file
from roomwright.app.opening import layout_for
from roomwright.app.worker import Job
from roomwright.inference.progress import Progress
from roomwright.scene import Layout, editing
from roomwright.scene.formats import LAYOUT_SUFFIXES
from roomwright.scene.layout import KINDS
from roomwright.scene.sight import surface_point
from roomwright.scene.storeys import storey_at
from roomwright.widgets import style
from roomwright.widgets.tools import Aim

SAME_ENTITY = 0.1


class Tape:
    def __init__(self, context: Context) -> None:
        self._context, self._views = context, context.views
        self._start: np.ndarray | None = None
        context.document.opened.connect(self.clear)

    def _point(self, aim: Aim | None) -> np.ndarray | None:
        layout = self._context.document.layout
        if aim and aim.in_plan:
            spot = editing.snapped(storey_at(layout, aim.origin[2]), aim.origin[:2], aim.slack * aim.snaps)
            return np.append(spot, self._views.plan.floor)
        return aim and surface_point(layout, aim.origin, aim.ray)

    def clear(self) -> None:
        self._start = None
        self._views.mark(style.HOVERED)

    def point(self, aim: Aim | None) -> None:
        if self._start is not None and (end := self._point(aim)) is not None:
            self._views.mark(style.HOVERED, [self._start, end, end, self._start])
            self._context.notify(
                f"Distance: {self._views.shown.ruler.length(float(np.linalg.norm(end - self._start)))}"
            )

    def click(self, aim: Aim) -> None:
        self.point(aim)
        self._start = self._point(aim) if self._start is None else None

    def drag(self, start: Aim, now: Aim | None, finished: bool) -> None:
        self._start = self._point(start)
        self.point(now)
        self._start = None if finished else self._start


class Comparing:
    def __init__(self, context: Context, show_scores: Callable[[str], None]) -> None:
        self._context, self._document, self._show_scores = context, context.document, show_scores
        self.reference: Layout | None = None
        self.differing: set[int] = set()
        self._document.opened.connect(lambda: self.compare_with(None))
        self._document.changed.connect(self._compare)

    def choose(self) -> None:
        def chosen(path: Path) -> None:
            scene = self._document.scene
            self._context.worker.submit(
                Job(f"Opening {path.name}", lambda _: layout_for(scene, path), self.compare_with)
            )

        self._context.dialogs.ask_to_open("Compare with a Reference", kind_of_file("Layouts", LAYOUT_SUFFIXES), chosen)

    def compare_with(self, reference: Layout | None) -> None:
        self.reference = reference
        self._show(("", set(), []))
        self._compare()

    def _compare(self) -> None:
        if self.reference:
            read = lambda: (self._document.layout, self.reference)  # noqa: E731
            self._context.worker.submit(Job("Comparing", _compared, self._show, read, background=True, quiet=True))

    def _show(self, result: tuple[str, set[int], list[np.ndarray]]) -> None:
        scores, self.differing, missed = result
        self._show_scores(scores)
        self._context.views.mark(style.REFERENCE, missed)
        self._document.highlight_changed.emit()


def _compared(layout: Layout, reference: Layout, _: Progress) -> tuple[str, set[int], list[np.ndarray]]:
    """The scores, the ids of what the reference lacks, and the outlines of what only it has."""
    from roomwright.scene.metrics import average_f1, entity_distances

    differing, missed = set(), []
    for kind in KINDS:
        near = entity_distances(layout, reference, kind) < SAME_ENTITY
        differing |= {entity.id for entity, row in zip(layout.of_kind(kind), near, strict=True) if not row.any()}
        missed += [
            reference.corners(e) for e, column in zip(reference.of_kind(kind), near.T, strict=True) if not column.any()
        ]
    scores = {kind: average_f1(layout, reference, kind) for kind in KINDS}
    return (
        "AvgF1: " + ", ".join(f"{kind}s {f1:.0f}" for kind, f1 in scores.items() if not np.isnan(f1)),
        differing,
        missed,
    )

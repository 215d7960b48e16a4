"""Corrections that found themselves, for the annotator to accept or reject."""

from collections.abc import Callable

import numpy as np

from roomwright.app.context import Context
from roomwright.app.worker import Job
from roomwright.inference import Suggestion
from roomwright.inference.progress import Progress
from roomwright.scene import Layout, Panorama, Scan
from roomwright.scene.layout import Entity
from roomwright.widgets import style

SAME_PLACE = 0.3


def _outlines(suggestion: Suggestion) -> np.ndarray:
    """Of what it makes, or failing that of what it deletes."""
    for new, old in ((suggestion.after, suggestion.before), (suggestion.before, suggestion.after)):
        if changed := new.changed_from(old):
            break
    return np.array([new.corners(entity) for entity in changed])


class Suggesting:
    def __init__(self, context: Context, show_titles: Callable[[list[str], int], None]) -> None:
        self._context, self._document, self._show_titles = context, context.document, show_titles
        self._found, self._rejected, self._index = list[Suggestion](), list[Suggestion](), 0
        self._document.opened.connect(self._forget)
        self._document.changed.connect(self._show)

    @property
    def waiting(self) -> list[Suggestion]:
        """One that was accepted is not among them, until that is undone."""
        layout = self._document.layout
        return [each for each in self._found if each.applied_to(layout) and not self._is_settled(each, layout)]

    def _is_settled(self, suggestion: Suggestion, layout: Layout) -> bool:
        own = _outlines(suggestion)
        is_made = any(getattr(e, "position", None) == o.position for e in suggestion.added for o in layout.openings)
        rejected = (_outlines(other) for other in self._rejected if other.title == suggestion.title)
        return is_made or any(other.shape == own.shape and np.abs(other - own).max() < SAME_PLACE for other in rejected)

    def _forget(self) -> None:
        self._found, self._rejected = [], []

    def review(self) -> None:
        document, device = self._document, self._context.device

        def compute(
            scene: Panorama | Scan, layout: Layout, by_hand: frozenset[Entity], progress: Progress
        ) -> list[Suggestion]:
            from roomwright.inference import suggest

            return suggest(scene, layout, by_hand=by_hand, device=device, progress=progress)

        def apply(found: list[Suggestion]) -> None:
            self._found = found
            count = len(self.waiting)
            advice = f"{count} to review. Y accepts the one shown, and X rejects it."
            self._context.notify(advice if count else "The evidence suggests no correction.")
            self.choose(0)

        self._context.worker.submit(
            Job("Reviewing", compute, apply, lambda: (document.scene, document.layout, document.state.by_hand))
        )

    def choose(self, index: int) -> None:
        self._index = max(index, 0)
        self._show()
        if waiting := self.waiting:
            self._context.views.fly_to(_outlines(waiting[self._index])[0])

    def _show(self) -> None:
        waiting = self.waiting
        self._index = min(self._index, max(len(waiting) - 1, 0))
        self._show_titles([each.title for each in waiting], self._index)
        self._context.views.mark(style.PROPOSED, _outlines(waiting[self._index]) if waiting else ())

    def accept(self) -> None:
        suggestion = self.waiting[self._index]
        self._document.edit(suggestion.title, by_user=False, layout=suggestion.applied_to(self._document.layout))
        self.choose(self._index) if self.waiting else self.review()

    def reject(self) -> None:
        self._rejected.append(self.waiting[self._index])
        self.choose(self._index)

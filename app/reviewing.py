"""Leading the annotator to what the evidence supports poorly."""

from roomwright.app.context import Context
from roomwright.app.worker import Job
from roomwright.inference.progress import Progress
from roomwright.scene import Layout, Panorama, Scan


class Reviewing:
    def __init__(self, context: Context) -> None:
        self._context, self._document = context, context.document
        self._judged, self._worst_first = Layout(), list[int]()
        self._document.opened.connect(self._forget)
        self._document.scene_changed.connect(self._forget)
        self._document.changed.connect(self._judge)

    @property
    def doubted(self) -> list[int]:
        """The worst first. An entity that has changed since it was judged is left out."""
        layout = self._document.layout
        return [i for i in self._worst_first if i in layout and layout[i] == self._judged[i]]

    def _forget(self) -> None:
        self._judged, self._worst_first = Layout(), []

    def _judge(self) -> None:
        document, device = self._document, self._context.device

        def compute(scene: Panorama | Scan, layout: Layout, progress: Progress) -> list[int]:
            from roomwright.inference import doubted

            return doubted(scene, layout, device=device, progress=progress)

        def apply(worst_first: list[int]) -> None:
            self._judged, self._worst_first = document.layout, worst_first
            document.highlight_changed.emit()

        if document.layout.walls and document.layout is not self._judged:
            job = Job("Checking", compute, apply, lambda: (document.scene, document.layout), True, quiet=True)
            self._context.worker.submit(job)

    def next(self) -> None:
        document, doubted = self._document, self.doubted
        if not doubted:
            self._context.notify("The evidence supports every wall, door and window.")
            return
        index = next((n + 1 for n, i in enumerate(doubted) if i in document.selection), 0) % len(doubted)
        entity = document.layout[doubted[index]]
        document.highlight(frozenset([entity.id]), None)
        self._context.views.fly_to(document.layout.corners(entity))
        self._context.notify(
            f"{entity.kind.title()} {entity.id} is doubt {index + 1} of {len(doubted)}. Enter fixes it."
        )

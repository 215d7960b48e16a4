"""Everything that the user has done to a scene, and where the scene comes from."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from roomwright.app.removals import Removal
from roomwright.scene import Layout, Panorama, RoomwrightError, Scan, load
from roomwright.scene.formats import naming
from roomwright.scene.layout import Entity
from roomwright.scene.scan import ScanOptions
from roomwright.scene.strokes import Strokes


@dataclass(frozen=True)
class State:
    """`mask` is what has been painted and not yet removed. `by_hand` has the entities that the user set or deleted."""

    layout: Layout = field(default_factory=Layout)
    mask: Strokes = ()
    removals: tuple[Removal, ...] = ()
    by_hand: frozenset[Entity] = frozenset()

    def by_hand_after(self, layout: Layout) -> frozenset[Entity]:
        """If the user makes that the layout. An opening that merely went with its wall was not deleted."""
        changed, gone = layout.changed_from(self.layout), self.layout.changed_from(layout)
        deleted = (o for o in self.layout.openings if o.id not in layout and self.layout[o.wall0] not in gone)
        return self.by_hand.difference(gone).union(changed, deleted)


@dataclass(frozen=True)
class Source:
    """A panorama, or a scan and the later ones that were added to it."""

    paths: tuple[Path, ...]
    options: ScanOptions = field(default_factory=ScanOptions)

    def read(self) -> Panorama | Scan | Layout:
        scene = load(self.paths[0], **asdict(self.options))
        for path in self.paths[1:]:
            later = load(path, max_deviation=self.options.max_deviation)
            with naming(path):
                if not (isinstance(scene, Scan) and isinstance(later, Scan)):
                    raise RoomwrightError("Only a scan can be added, and only to a scan.")
                scene = scene.joined(later)
        if isinstance(scene, Scan):
            _ = scene.sample  # here, and not on the window's thread
        return scene

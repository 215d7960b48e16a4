"""The corrections that a click can ask for, and the answer that it gets."""

from dataclasses import dataclass, replace
from typing import Literal

from roomwright.scene.layout import Entity, Kind, Layout
from roomwright.scene.storeys import spliced

Proposer = Literal["network", "geometry", "both"]


@dataclass(frozen=True)
class Infill:
    """Predict these walls, doors or windows again. One wall may be given a spot in plan that it should pass `near`."""

    ids: tuple[int, ...]
    near: tuple[float, float] | None = None


@dataclass(frozen=True)
class Add:
    """Find a missing wall, door or window in front of the pose, or anywhere if there is no pose."""

    kind: Kind


@dataclass(frozen=True)
class Delete:
    ids: tuple[int, ...]


Correction = Infill | Add | Delete


@dataclass(frozen=True)
class Options:
    """The first layout is the answer, and the others are alternatives. It is the given one if nothing is better."""

    layouts: tuple[Layout, ...]
    note: str = ""


@dataclass(frozen=True, eq=False)
class Suggestion:
    """A correction that nobody asked for. `gain` says how much better the evidence fits `after` than `before`."""

    title: str
    before: Layout
    after: Layout
    gain: float

    @property
    def touched(self) -> set[int]:
        """The ids of the entities that it changes or deletes."""
        return {entity.id for entity in self.before.changed_from(self.after)}

    @property
    def added(self) -> list[Entity]:
        return [entity for entity in self.after if entity.id not in self.before]

    def applied_to(self, layout: Layout) -> Layout | None:
        """None if what it changes, or a wall that it leans on, is no longer as it was."""
        made = self.after.changed_from(self.before)
        hosts = {getattr(entity, side, None) for entity in made for side in ("wall0", "wall1")}
        needed = self.touched | {host for host in hosts if host in self.before}
        hung = (o for o in layout.openings if {o.wall0, o.wall1} & self.touched and o.id not in self.before)
        if any(hung) or any(i not in layout or layout[i] != self.before[i] for i in needed):  # type: ignore[index]
            return None
        return replace(spliced(layout, self.before, self.after), names=layout.names)

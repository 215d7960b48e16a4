"""Walls, doors and windows, in metres with z up. Every value is immutable."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from roomwright.scene.errors import RoomwrightError

OpeningKind = Literal["door", "window"]
Kind = Literal["wall", "door", "window"]
Point = tuple[float, float, float]

KINDS: tuple[Kind, ...] = ("wall", "door", "window")
FIRST_ID: dict[Kind, int] = {"wall": 0, "door": 1000, "window": 2000}
UP = np.array([0.0, 0.0, 1.0])


def point(xy: np.ndarray, z: float) -> Point:
    return float(xy[0]), float(xy[1]), float(z)


@dataclass(frozen=True)
class Wall:
    """One face of a wall. `a` and `b` end its bottom edge; in a tidy layout the room lies to the left of a to b."""

    id: int
    a: Point
    b: Point
    height: float
    thickness: float = 0.0

    kind: ClassVar[Kind] = "wall"

    @cached_property
    def ends(self) -> np.ndarray:
        """(2, 2): a and b in plan."""
        return np.array([self.a[:2], self.b[:2]])

    @cached_property
    def length(self) -> float:
        return float(np.linalg.norm(self.ends[1] - self.ends[0]))

    @cached_property
    def direction(self) -> np.ndarray:
        return (self.ends[1] - self.ends[0]) / max(self.length, 1e-9)

    @cached_property
    def normal(self) -> np.ndarray:
        """The unit vector in plan that points to the left of a to b."""
        return np.array([-self.direction[1], self.direction[0]])

    @property
    def floor(self) -> float:
        return min(self.a[2], self.b[2])

    @property
    def top(self) -> float:
        return self.floor + self.height

    def at(self, along: float) -> np.ndarray:
        return self.ends[0] + along * self.direction

    def local(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far points (..., 2 or 3) lie along the wall from a, and in front of it."""
        offsets = points[..., :2] - self.ends[0]
        return offsets @ self.direction, offsets @ self.normal

    def reversed(self) -> Wall:
        return replace(self, a=self.b, b=self.a)


@dataclass(frozen=True)
class Opening:
    """A door or window. `position` is its centre; `wall1` is the other room's face of the same partition."""

    kind: OpeningKind
    id: int
    wall0: int
    wall1: int | None
    position: Point
    width: float
    height: float

    @property
    def sill(self) -> float:
        return self.position[2] - self.height / 2

    @property
    def head(self) -> float:
        return self.position[2] + self.height / 2

    def span(self, wall: Wall) -> tuple[float, float]:
        """Where the opening starts and ends along a wall."""
        middle = float(wall.local(np.array(self.position))[0])
        return middle - self.width / 2, middle + self.width / 2


Entity = Wall | Opening


@dataclass(frozen=True)
class RoomName:
    """It belongs to whichever room holds `spot`, a point above the floor, so it outlasts the room's walls."""

    spot: Point
    text: str


@dataclass(frozen=True)
class Layout:
    """`extras` holds the lines of a layout file that we don't model, so that they survive a round trip.

    `scale_is_estimated` while a photograph's lengths rest on a guess of the camera's height.
    """

    walls: tuple[Wall, ...] = ()
    openings: tuple[Opening, ...] = ()
    extras: tuple[str, ...] = ()
    scale_is_estimated: bool = field(default=False, compare=False)
    names: tuple[RoomName, ...] = ()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Layouts key the caches of their rooms, which every hover asks for."""
        return hash((self.walls, self.openings))

    @cached_property
    def bare(self) -> Layout:
        """The walls alone, so that what is worked out from them is shared by layouts that differ in the rest."""
        return Layout(self.walls)

    def __iter__(self) -> Iterator[Entity]:
        yield from self.walls
        yield from self.openings

    def __contains__(self, entity_id: object) -> bool:
        return entity_id in self._by_id

    def __getitem__(self, entity_id: int) -> Entity:
        if entity_id not in self:
            raise RoomwrightError(f"The layout has no wall, door or window with id {entity_id}.")
        return self._by_id[entity_id]

    @cached_property
    def _by_id(self) -> dict[int, Entity]:
        return {entity.id: entity for entity in self}

    def wall(self, wall_id: int) -> Wall:
        wall = self[wall_id]
        assert isinstance(wall, Wall)
        return wall

    def of_kind(self, kind: Kind) -> list[Entity]:
        return [entity for entity in self if entity.kind == kind]

    def openings_in(self, wall: Wall) -> list[Opening]:
        return [opening for opening in self.openings if wall.id in (opening.wall0, opening.wall1)]

    def corners(self, entity: Entity) -> np.ndarray:
        """(4, 3): the two bottom corners, then the two top ones, going round."""
        if isinstance(entity, Wall):
            a, b = np.array(entity.a), np.array(entity.b)
        else:
            half = np.append(self.wall(entity.wall0).direction, 0) * entity.width / 2
            sill = np.array(entity.position) - UP * entity.height / 2
            a, b = sill - half, sill + half
        return np.array([a, b, b + UP * entity.height, a + UP * entity.height])

    def changed_from(self, other: Layout) -> list[Entity]:
        """The entities that `other` lacks, or has with other values."""
        return [entity for entity in self if other._by_id.get(entity.id) != entity]

    def free_ids(self, kind: Kind) -> Iterator[int]:
        """Unused ids, above every id of that kind."""
        candidate = max((entity.id + 1 for entity in self.of_kind(kind)), default=FIRST_ID[kind])
        while True:
            if candidate not in self:
                yield candidate
            candidate += 1

    def updated(self, entities: Iterable[Entity] = (), without: Iterable[int] = ()) -> Layout:
        """Entities take the place of those with their ids; new ones go last."""
        gone = set(without)
        merged = {e.id: e for e in self if e.id not in gone} | {e.id: e for e in entities}
        return replace(
            self,
            walls=tuple(e for e in merged.values() if isinstance(e, Wall)),
            openings=tuple(e for e in merged.values() if isinstance(e, Opening)),
        )

    def moved(self, turn: float = 0.0, shift: Point = (0.0, 0.0, 0.0), scale: float = 1.0) -> Layout:
        """Scaled about the origin, turned counter-clockwise by `turn` radians, then shifted."""
        matrix = rotation_z(turn) * scale

        def move(old: Point) -> Point:
            new = matrix @ old + shift
            return point(new, new[2])

        return replace(
            self,
            walls=tuple(replace(w, a=move(w.a), b=move(w.b), height=w.height * scale) for w in self.walls),
            openings=tuple(
                replace(o, position=move(o.position), width=o.width * scale, height=o.height * scale)
                for o in self.openings
            ),
            names=tuple(replace(name, spot=move(name.spot)) for name in self.names),
        )

    def measured(self, shown: float, true: float) -> Layout:
        """A panorama's layout, scaled so that a length that was `shown` has its `true` value."""
        if not (shown > 0 and 0 < true < np.inf):
            raise RoomwrightError("A length must be more than 0.")
        return replace(self.moved(scale=true / shown), scale_is_estimated=False)


def rotation_z(angle: float) -> np.ndarray:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])


def loop_of_walls(corners: np.ndarray, floor: float, height: float, first_id: int = 0) -> list[Wall]:
    """The walls that join corners (n, 2) in order, and close the loop."""
    pairs = zip(corners, np.roll(corners, -1, axis=0), strict=True)
    return [Wall(first_id + n, point(a, floor), point(b, floor), float(height)) for n, (a, b) in enumerate(pairs)]

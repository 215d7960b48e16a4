"""What a floor plan shows, as shapes and words in metres. The window, DXF, SVG and PDF all draw this."""

import textwrap
from dataclasses import dataclass

import numpy as np
import shapely

from roomwright.scene.layout import Layout, Opening, OpeningKind, Wall
from roomwright.scene.lengths import Ruler
from roomwright.scene.rooms import facing_walls, name_of, rooms, widest_place
from roomwright.scene.solids import Solid, cut_at, polygons_of

WIDEST_LEAF = 1.25
SHORTEST_LABELLED = 0.5
LABEL_LETTERS = 24
ESTIMATE_NOTE = "≈ Lengths are estimated from a photograph. Check them on site."


@dataclass(frozen=True, eq=False)
class RoomLabel:
    spot: np.ndarray
    lines: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Drawing:
    """`walls` are filled. `symbols` are lines (n, 2). Each of the `measured` walls has its room on its left."""

    walls: list[shapely.Polygon]
    symbols: list[tuple[OpeningKind, np.ndarray]]
    measured: list[Wall]
    labels: list[RoomLabel]

    @staticmethod
    def of(storey: Layout, solids: list[Solid], ruler: Ruler) -> Drawing:
        return Drawing(
            polygons_of(cut_at(solids, None)),
            [(o.kind, line) for solid in solids for o in solid.openings for line in _symbol(solid, o)],
            [wall for wall in facing_walls(storey).values() if wall.length >= SHORTEST_LABELLED],
            room_labels(storey, ruler),
        )


def room_labels(storey: Layout, ruler: Ruler) -> list[RoomLabel]:
    labels = []
    for room in (room for room in rooms(storey) if not room.polygon.is_empty):
        (widest, rim), middle = widest_place(room.polygon), room.polygon.centroid
        is_clear = room.polygon.contains(middle.buffer(0.8 * float(np.linalg.norm(rim - widest))))
        lines = (*textwrap.wrap(name_of(storey, room), LABEL_LETTERS), ruler.area(room.polygon.area))
        labels.append(RoomLabel(np.array(middle.coords[0]) if is_clear else widest, lines))
    return labels


def main_angle(layout: Layout) -> float:
    """The direction that most wall runs along or across, within 45° of x, in radians."""
    votes = (wall.length**2 * np.exp(4j * np.arctan2(*wall.direction[::-1])) for wall in layout.walls)
    turns = np.array([*votes, 1e-9])
    return float(np.angle(turns[np.abs(np.angle(turns / turns.sum())) < 0.5].sum() or turns.sum()) / 4)


def reading_angle(direction: np.ndarray) -> float:
    """In degrees: along a direction, and never upside down."""
    return float((np.degrees(np.arctan2(direction[1], direction[0])) + 89) % 180 - 89)


def _symbol(solid: Solid, opening: Opening) -> list[np.ndarray]:
    """No evidence says how a door swings, so it is drawn shut, and a wide one as an open way."""
    start, end = opening.span(solid.face)
    depths = (0, 0.4, 0.6, 1) if opening.kind == "window" else (0.5,) if opening.width > WIDEST_LEAF else (0.35, 0.65)
    ends = np.array([solid.face.at(start), solid.face.at(end)])
    return [ends - depth * solid.thickness * solid.face.normal for depth in depths]

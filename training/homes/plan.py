"""The floor plan of a home: its rooms' outlines and heights."""

from typing import cast

import numpy as np
import shapely
from shapely import LineString, Polygon, affinity, box
from shapely.geometry.base import BaseGeometry

from roomwright.scene.layout import Layout, Wall, loop_of_walls
from roomwright.training.homes.dice import Dice

MIN_ROOM_SIDE = 1.9
MIN_WALL = 0.12
ROOM_COUNTS = {1: 4, 2: 3, 3: 3, 4: 3, 5: 2, 6: 2, 7: 1, 8: 1, 9: 0.5, 10: 0.5}


def draw_plan(dice: Dice, room_count: int | None = None) -> Layout:
    """Walls only, with the floor at z = 0 and most walls along the axes."""
    count = room_count or dice.weighted(ROOM_COUNTS)
    loft = count <= 2 and dice.chance(0.4)
    while not _sound(outlines := _outlines(dice, count, loft), count):
        pass
    height = dice.uniform(2.8, 4.6) if loft else dice.triangular(2.3, 3.5, 2.5)
    uneven = dice.chance(0.3)
    walls: list[Wall] = []
    for outline in outlines:
        corners = np.array(shapely.orient_polygons(outline).exterior.coords)[:-1]
        walls += loop_of_walls(corners, 0.0, max(2.3, height + uneven * dice.around(0.3)), len(walls))
    return Layout(tuple(walls))


def _outlines(dice: Dice, count: int, loft: bool) -> list[Polygon]:
    area = count * (dice.uniform(35, 110) if loft else dice.spread(10, 32 if count < 4 else 22))
    width = np.sqrt(area * dice.spread(1, 2.1))
    shell = box(0, 0, width, area / width)
    for _ in range(dice.weighted({0: 5, 1: 3, 2: 1})):
        shell = _cut_corner(dice, shell, dice.uniform(0.15, 0.45) * area / width, slanted=dice.chance(0.3))
    cells = [shell]
    if count >= 4 and dice.chance(0.5):
        cells = _with_corridor(dice, shell)
    for _ in range(60):
        if len(cells) < count:
            cell = dice.choices(cells, [cell.area**3 * _is_wide(cell) + 1e-9 for cell in cells])[0]
            if halves := _divided(dice, cell):
                cells = [*(other for other in cells if other is not cell), *halves]
    for index in range(len(cells)):
        for _ in range(dice.weighted({0: 5, 1: 3, 2: 1.2, 3: 0.4})):
            changed = _tidied(_with_feature(dice, cells[index]))
            others = cells[:index] + cells[index + 1 :]
            if _sound([changed], 1) and all(changed.distance(other) > 0.069 for other in others):
                cells[index] = changed
    return [_tidied(cell) for cell in cells]


def _tidied(cell: Polygon) -> Polygon:
    """Without corners that don't turn."""
    return cast(Polygon, cell.simplify(1e-4))


def _pieces(shape: BaseGeometry) -> list[Polygon]:
    return [piece for piece in shapely.get_parts(shape) if isinstance(piece, Polygon) and piece.area > 1e-6]


def _is_wide(cell: Polygon) -> bool:
    return not cell.buffer(-MIN_ROOM_SIDE / 2, join_style="mitre").is_empty


def _partition(dice: Dice, *points: tuple[float, float]) -> BaseGeometry:
    thickness = dice.triangular(0.07, 0.3, 0.1)
    return LineString(points).buffer(thickness / 2, cap_style="square", join_style="mitre")


def _with_corridor(dice: Dice, shell: Polygon) -> list[Polygon]:
    left, bottom, right, top = shell.bounds
    y, breadth = bottom + (top - bottom) * dice.uniform(0.35, 0.5), dice.uniform(1.25, 1.8)
    start = left - 1 if dice.chance(0.4) else left + dice.uniform(2.5, 4)
    return _pieces(shell - _partition(dice, (right + 1, y), (start, y), (start, y + breadth), (right + 1, y + breadth)))


def _divided(dice: Dice, cell: Polygon) -> list[Polygon]:
    left, bottom, right, top = cell.bounds
    x, y = (low + (high - low) * dice.uniform(0.3, 0.7) for low, high in ((left, right), (bottom, top)))
    if dice.chance(0.2):
        cut = _partition(dice, (dice.choice([left - 1, right + 1]), y), (x, y), (x, dice.choice([bottom - 1, top + 1])))
    else:
        across = (right - left) * dice.spread(0.8, 1.25) > top - bottom
        cut = _partition(dice, *(((x, y - 50), (x, y + 50)) if across else ((x - 50, y), (x + 50, y))))
        if dice.chance(0.06):
            cut = affinity.rotate(cut, dice.choice([-1, 1]) * dice.uniform(8, 25))
    halves = _pieces(cell - cut)
    return halves if len(halves) == 2 and all(_is_wide(half) and _sound([half], 1) for half in halves) else []


def _cut_corner(dice: Dice, cell: Polygon, size: float, slanted: bool) -> Polygon:
    left, bottom, right, top = cell.bounds
    x, y = dice.choice([left, right]), dice.choice([bottom, top])
    dx, dy = size, size * dice.spread(0.6, 1.7)
    if slanted:
        bite = Polygon([(x - dx, y), (x, y - dy), (x + dx, y), (x, y + dy)])
    else:
        bite = box(x - dx, y - dy, x + dx, y + dy)
    return max(_pieces(cell - bite), key=lambda piece: piece.area, default=cell)


def _with_feature(dice: Dice, cell: Polygon) -> Polygon:
    """The room with a column, a chimney breast, an alcove or a bay."""
    feature = dice.weighted({"corner column": 3, "pilaster": 1.5, "chimney": 2.5, "alcove": 2.5, "bay": 0.8})
    if feature == "corner column":
        return _cut_corner(dice, cell, dice.uniform(0.25, 0.8), slanted=dice.chance(0.15))
    wall = dice.choice(loop_of_walls(np.array(shapely.orient_polygons(cell).exterior.coords)[:-1], 0, 1))
    width = dice.uniform(0.3, 0.6) if feature == "pilaster" else dice.uniform(1.1, 2.4)
    if wall.length < width + 1.0:
        return cell
    start = dice.uniform(0.5, wall.length - width - 0.5)
    inwards = feature in ("pilaster", "chimney")
    depth = wall.normal * (dice.uniform(0.2, 0.5) if inwards else -dice.uniform(0.4, 1.2))
    taper = 0.25 * width * (feature == "bay")
    near = [wall.at(start + width) - depth * 1e-3, wall.at(start) - depth * 1e-3]
    block = Polygon([*near, wall.at(start + taper) + depth, wall.at(start + width - taper) + depth])
    return max(_pieces(cell - block if inwards else cell | block), key=lambda piece: piece.area)


def _sound(outlines: list[Polygon], count: int) -> bool:
    """No holes, stubs of wall or necks too narrow to walk through."""

    def sound(outline: Polygon) -> bool:
        corners = np.array(_tidied(outline).exterior.coords)
        core = outline.buffer(-0.45, join_style="mitre")
        reached = core.buffer(0.46, join_style="mitre").intersection(outline).area > outline.area - 0.25
        long_enough = np.linalg.norm(np.diff(corners, axis=0), axis=1).min() > MIN_WALL
        return bool(not outline.interiors and len(_pieces(core)) == 1 and reached and long_enough and outline.area > 3)

    return len(outlines) == count and all(map(sound, outlines))

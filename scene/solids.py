"""Walls as solids, for export. A partition's two faces become one wall, as thick as they are apart."""

from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.layout import Layout, Opening, Wall
from roomwright.scene.rooms import MAX_PARTITION_THICKNESS, chains, facing_walls, other_face, rooms
from roomwright.scene.storeys import floors, storey_at

OUTER_THICKNESS, THINNEST = 0.2, 0.02
CRUMB = 1e-3


@dataclass(frozen=True, eq=False)
class Solid:
    """It stands behind `face`. Its `footprint` takes in its share of the corners."""

    face: Wall
    thickness: float
    footprint: BaseGeometry
    openings: tuple[Opening, ...]

    def gap(self, opening: Opening, margin: float = 0.01) -> shapely.Polygon:
        """In plan, reaching `margin` out of both faces."""
        return _strip(self.face, *opening.span(self.face), -margin, self.thickness + margin)


def storeys_to_export(layout: Layout) -> list[tuple[float, Layout, list[Solid]]]:
    """Each storey's floor, its layout and its walls."""
    parts = [(floor, storey_at(layout, floor)) for floor in floors(layout)]
    if not any(solids := [wall_solids(part) for _, part in parts]):
        raise RoomwrightError("The layout has no walls to export.")
    return [(*part, own) for part, own in zip(parts, solids, strict=True) if own]


def _strip(wall: Wall, start: float, end: float, near: float, far: float) -> shapely.Polygon:
    corners = ((start, near), (start, far), (end, far), (end, near))
    return shapely.Polygon([wall.at(along) - depth * wall.normal for along, depth in corners])


def _stretches(layout: Layout, wall: Wall) -> list[tuple[float, float, Wall | None]]:
    """From where to where along the wall each other face backs onto it."""
    along, front = wall.local(np.array([other.ends for other in layout.walls]))
    behind = (front > -MAX_PARTITION_THICKNESS) & (front < 0.02)
    stops = np.unique(np.clip([0, wall.length, *along[behind]], 0, wall.length).round(6))
    parts = [(a, b, other_face(layout, wall.id, wall.at((a + b) / 2))) for a, b in pairwise(stops)]
    runs = (list(run) for _, run in groupby(parts, key=lambda part: part[2]))
    return [(run[0][0], run[-1][1], run[0][2]) for run in runs]


def wall_solids(layout: Layout) -> list[Solid]:
    """Of one storey."""
    indoors, slabs = shapely.union_all([room.polygon for room in rooms(layout)]), []
    for wall in (wall for wall in facing_walls(layout).values() if wall.length > CRUMB and wall.height > CRUMB):
        for start, end, other in _stretches(layout, wall):
            middle = wall.at((start + end) / 2)
            thickness = -float(other.local(middle)[1]) if other else wall.thickness or OUTER_THICKNESS
            if other is None or other.id > wall.id:
                strip = _strip(wall, start, end, 0, thickness := max(thickness, THINNEST))
                face = replace(wall, height=max(wall.top, (other or wall).top) - wall.floor)
                slabs.append((face, thickness, strip if other else strip.difference(indoors), other))
    # Partitions and long walls go first, and each takes what is left of its place.
    slabs.sort(key=lambda slab: (slab[3] is None, -slab[2].area))
    footprints = np.array([strip for _, _, strip, _ in slabs] or [shapely.Polygon()])
    for earlier, later in sorted(shapely.STRtree(footprints).query(footprints, "intersects").T.tolist()):
        if earlier < later:
            footprints[later] = _without_crumbs(footprints[later].difference(footprints[earlier]))
    for corner in shapely.get_parts(_without_crumbs(_corners(layout) - indoors - shapely.union_all(footprints))):
        if not corner.is_empty:
            owner = shapely.area(shapely.intersection(corner.buffer(0.01), footprints)).argmax()
            footprints[owner] = _without_crumbs(
                shapely.union(footprints[owner], corner.buffer(1e-6, join_style="mitre"))
            )
    kept = [(slab, footprint) for slab, footprint in zip(slabs, footprints, strict=False) if not footprint.is_empty]
    hosts: dict[int, list[Opening]] = {}
    for opening in (opening for opening in layout.openings if kept and min(opening.width, opening.height) > CRUMB):
        gaps = shapely.distance([footprint for _, footprint in kept], shapely.Point(opening.position[:2]))
        is_own = [opening.wall0 in (wall.id, other and other.id) for (wall, _, _, other), _ in kept]
        hosts.setdefault(int((gaps - is_own).argmin()), []).append(opening)
    return [Solid(*slab[:2], footprint, tuple(hosts.get(n, ()))) for n, (slab, footprint) in enumerate(kept)]


def _corners(layout: Layout) -> BaseGeometry:
    """The mitres that join the backs of walls."""
    mitres: list[BaseGeometry] = []
    for chain in chains(layout):
        for one, other in pairwise(chain.walls + chain.walls[: chain.closed]):
            if one.direction @ other.direction > -0.9 and other.direction @ one.normal > 0.01:
                spot, (first, second) = (
                    one.ends[1],
                    (_thickness_near(layout, one, -1), _thickness_near(layout, other, 0)),
                )
                tip = spot - np.linalg.solve([one.normal, other.normal], [first, second])
                if np.linalg.norm(tip - spot) < 4 * max(first, second):
                    mitres.append(
                        shapely.MultiPoint([spot, spot - first * one.normal, tip, spot - second * other.normal])
                    )
    return shapely.union_all(shapely.convex_hull(mitres or [shapely.Polygon()]))


def _thickness_near(layout: Layout, wall: Wall, end: int) -> float:
    other = other_face(layout, wall.id, spot := 0.95 * wall.ends[end] + 0.05 * wall.ends[~end])
    return max(-float(other.local(spot)[1]), THINNEST) if other else wall.thickness or OUTER_THICKNESS


def _without_crumbs(shape: BaseGeometry) -> BaseGeometry:
    return shape.buffer(-CRUMB, join_style="mitre").buffer(CRUMB, join_style="mitre").simplify(CRUMB / 10)


def cut_at(solids: list[Solid], height: float | None) -> BaseGeometry:
    """What a level cut meets. Without a height, it passes through every opening."""
    standing = [solid for solid in solids if height is None or height < solid.face.top]
    gaps = [s.gap(o) for s in standing for o in s.openings if height is None or o.sill < height < o.head]
    joined = shapely.union_all(shapely.buffer([solid.footprint for solid in standing], CRUMB, join_style="mitre"))
    return joined.buffer(-CRUMB, join_style="mitre").simplify(CRUMB / 10) - shapely.union_all(gaps)


def polygons_of(shape: BaseGeometry) -> list[shapely.Polygon]:
    """Counter-clockwise, with their holes clockwise."""
    return [part for part in shapely.get_parts(shapely.orient_polygons(shape)) if part.area > 0]

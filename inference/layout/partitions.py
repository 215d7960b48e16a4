"""Adding and deleting whole walls, which divides, merges, closes or opens rooms."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from roomwright.inference.layout.evidence import Evidence, Line
from roomwright.inference.layout.infill import MIN_ROOM_WIDTH, Run, infill_options, runs_of
from roomwright.inference.layout.openings import rehung
from roomwright.inference.layout.outlines import with_outline
from roomwright.inference.layout.search import is_sound
from roomwright.scene.layout import Layout, Wall, point
from roomwright.scene.rooms import Chain, chains, other_face, rooms
from roomwright.scene.scan import Pose

USUAL_THICKNESS = 0.1
MAX_MISFIT = 0.6
OVERSHOOT, NEARLY = 0.05, 0.25


def without_wall(layout: Layout, wall_id: int) -> Layout:
    """A partition's rooms merge. Otherwise the neighbours are joined if they meet nearby, or a gap is left."""
    run = runs_of(layout, {wall_id})[0]
    return _merged(layout, run) or _joined(layout, run) or rehung(layout, layout.updated(without=[wall_id]))


def _outlines(shape: BaseGeometry) -> list[tuple[np.ndarray, bool]]:
    return [(np.array(p.exterior.coords)[:-1], True) for p in shapely.get_parts(shapely.orient_polygons(shape))]


def _merged(layout: Layout, run: Run) -> Layout | None:
    wall = run.walls[0]
    far = other_face(layout, wall.id, wall.ends.mean(axis=0))
    other = next((room for room in rooms(layout) if far in room.walls), None)
    if far is None or other is None or other is run.chain or not run.chain.closed:
        return None
    along, front = wall.local(far.ends)
    ends = np.array([wall.at(max(along.min(), 0)), wall.at(min(along.max(), wall.length))])
    gap = shapely.Polygon([*(ends + 0.005 * wall.normal), *(ends[::-1] + (front.min() - 0.005) * wall.normal)])
    merged = shapely.union_all([run.chain.polygon, other.polygon, gap]).simplify(0.01)
    if not isinstance(merged, shapely.Polygon) or merged.interiors:
        return None
    inside = [o.id for o in layout.openings if {o.wall0, o.wall1} == {wall.id, far.id}]
    return with_outline(layout.updated(without=inside), [run.chain, other], _outlines(merged))


def _joined(layout: Layout, run: Run) -> Layout | None:
    wall, before, after = run.walls[0], run.wall(-1), run.wall(1)
    if before is None or after is None or (run.chain.closed and len(run.chain.walls) <= 3):
        return None
    corner = Line.through(*before.ends).meet(Line.through(*after.ends))
    if corner is None or np.linalg.norm(corner - wall.ends, axis=1).max() > wall.length + 1:
        if wall.length > 0.5:
            return None
        corner = wall.ends[int(after.length > before.length)]
    return run.replaced(layout.updated(without=[o.id for o in layout.openings if o.wall0 == wall.id]), corner[None])


def added_wall_options(evidence: Evidence, layout: Layout, pose: Pose | None) -> list[Layout]:
    """Layouts with a gap closed or a room divided, nearest to what the pose faces first."""
    target = None if pose is None else pose.position[:2] + pose.heading
    options = []
    for chain in chains(layout):
        found = _divisions(evidence, layout, chain) if chain.closed else _closures(evidence, layout, chain)
        for misfit, chord, option in found:
            options.append((misfit + (0 if target is None else 0.4 * chord.distance(shapely.Point(target))), option))
    return [option for _, option in sorted(options, key=lambda pair: pair[0])[:5]]


Proposal = tuple[float, BaseGeometry, Layout]


def _closures(evidence: Evidence, layout: Layout, chain: Chain) -> list[Proposal]:
    if len(chain.walls) < 2 or not is_sound(chain.corners, closed=True):
        return []
    (start, end), model = chain.corners[[-1, 0]], chain.walls[-1]
    bridge = Wall(next(layout.free_ids("wall")), point(start, model.floor), point(end, model.floor), model.height)
    closed = layout.updated([bridge])
    options, better = infill_options(evidence, closed, runs_of(closed, {bridge.id})[0])
    return [(0.0, shapely.LineString(bridge.ends), options[0] if better else closed)]


def _divisions(evidence: Evidence, layout: Layout, room: Chain) -> list[Proposal]:
    chords = []
    for line in evidence.lines:
        middle = float(line.along(room.corners[0]))
        whole = shapely.LineString(line.at(middle + np.array([-1, 1]) * room.polygon.length))
        for chord in shapely.get_parts(whole.intersection(room.polygon)):
            if chord.length > 0.7 and chord.centroid.distance(room.polygon.boundary) > 0.35:
                start, end = sorted(line.along(np.array(chord.coords)[[0, -1]]))
                chords.append((float(evidence.misfit(line, np.arange(start, end, 0.05)).mean()), chord, line))
    seen = sorted((entry for entry in chords if entry[0] < MAX_MISFIT), key=lambda entry: entry[0])
    proposals = []
    for misfit, chord, line in seen[:8]:
        offsets = [
            float(line.across(np.array(other.centroid.coords[0])))
            for _, other, parallel in seen
            if abs(parallel.direction @ line.direction) > 0.999 and 0.06 < other.distance(chord) < 0.35
        ]
        ends = line.at(np.sort(line.along(np.array(chord.coords)[[0, -1]])))
        if divided := _divided(layout, room, ends, offsets[0] if offsets else USUAL_THICKNESS):
            proposals.append((misfit, chord, divided))
    return proposals


def _divided(layout: Layout, room: Chain, ends: np.ndarray, thickness: float) -> Layout | None:
    """By a partition to the left of a chord."""
    strip = shapely.LineString(ends + np.array([[-OVERSHOOT], [OVERSHOOT]]) * Line.through(*ends).direction)
    halves = room.polygon.difference(strip.buffer(thickness, single_sided=True))
    parts = shapely.get_parts(halves)
    if len(parts) != 2 or shapely.is_empty(shapely.buffer(parts, -MIN_ROOM_WIDTH / 2)).any():
        return None
    return with_outline(layout, [room], _outlines(halves))


def with_drawn_wall(layout: Layout, a: np.ndarray, b: np.ndarray, floor: float, height: float) -> Layout:
    """One that crosses a room, or nearly, divides it. Any other stands as it was drawn."""
    reach = np.array([a, b]) + np.array([[-NEARLY], [NEARLY]]) * Line.through(a, b).direction
    for room in rooms(layout):
        if shapely.contains_xy(room.polygon, *(a + b) / 2) and (
            divided := _divided(layout, room, reach, USUAL_THICKNESS)
        ):
            return divided
    return layout.updated([Wall(next(layout.free_ids("wall")), point(a, floor), point(b, floor), height)])

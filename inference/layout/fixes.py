"""Infill, Add and Delete, on any evidence."""

import numpy as np

from roomwright.inference.corrections import Options
from roomwright.inference.layout.evidence import Aperture, Evidence, overlaps
from roomwright.inference.layout.infill import Run, infill_options, runs_of, with_other_faces
from roomwright.inference.layout.openings import as_aperture, as_opening, is_vacant
from roomwright.inference.layout.partitions import added_wall_options, without_wall
from roomwright.scene.dragging import with_walls_through
from roomwright.scene.errors import RoomwrightError
from roomwright.scene.layout import Kind, Layout, Opening, OpeningKind, Wall
from roomwright.scene.rooms import facing_walls
from roomwright.scene.scan import Pose
from roomwright.scene.sight import crossings

ALTERNATIVES = 4
HINT_REACH = 0.35
# Width, sill and head of what is added where the evidence shows nothing.
USUAL_SIZES = {"door": (0.85, 0.0, 2.05), "window": (1.2, 0.9, 2.1)}


def infill(evidence: Evidence, layout: Layout, ids: tuple[int, ...]) -> Options:
    """Each connected run of walls and each opening is corrected in turn; the alternatives are those of the last."""
    walls = {entity_id for entity_id in ids if isinstance(layout[entity_id], Wall)}
    groups = [{wall.id for wall in run.walls} for run in runs_of(layout, walls)]
    best, others = layout, list[Layout]()
    for group in groups:
        for run in runs_of(best, group)[:1]:
            options, better = _wall_options(evidence, best, run)
            if better:
                options[0] = with_other_faces(evidence, best, options[0], {wall.id for wall in run.walls})
            best, others = (options[0], options[1:]) if better else (best, options)
    for opening_id in sorted(set(ids) - walls):
        if opening_id in best and isinstance(opening := best[opening_id], Opening):
            best, *others = _opening_options(evidence, best, opening)
    return Options((best, *others[:ALTERNATIVES]), _lost_openings(layout, best, ()))


def infill_near(evidence: Evidence, layout: Layout, wall_id: int, spot: np.ndarray) -> Options:
    """The wall is moved to the spot and predicted again there. Answers that stray from the spot are dropped."""
    if (moved := with_walls_through(layout, {wall_id: spot})) is None:
        return Options((layout,), "The wall can't stand there.")
    found, _ = infill_options(evidence, moved, runs_of(moved, {wall_id})[0])
    near = [option for option in found if any(_passes(wall, spot) for wall in option.walls if wall not in layout.walls)]
    options = (*near[:ALTERNATIVES], moved)
    return Options(options, _lost_openings(layout, options[0], ()))


def _passes(wall: Wall, spot: np.ndarray) -> bool:
    along, front = wall.local(spot)
    return bool(abs(front) < HINT_REACH and -HINT_REACH < along < wall.length + HINT_REACH)


def _wall_options(evidence: Evidence, layout: Layout, run: Run) -> tuple[list[Layout], bool]:
    """A step beside the run goes too, if only more walls would help otherwise. If not, that is an alternative."""
    options, better = infill_options(evidence, layout, run)
    for wider in run.over_steps():
        found, helps = infill_options(evidence, layout, wider, asks_network=False)
        if flush := next((option for option in found if len(option.walls) <= len(layout.walls) - 2), None):
            wins = helps and flush is found[0] and not (better and len(options[0].walls) <= len(layout.walls))
            options.insert(int(better and not wins), flush)
            better = better or wins
    return options, better


def _opening_options(evidence: Evidence, layout: Layout, opening: Opening) -> list[Layout]:
    rest, centre = layout.updated(without=[opening.id]), np.array(opening.position)
    own, ranked = facing_walls(layout)[opening.wall0], []
    proposed = evidence.proposed_openings(rest, own, as_aperture(opening, own))
    for wall in facing_walls(layout).values():
        along, front = wall.local(centre)
        if wall.id in (opening.wall0, opening.wall1) or (-0.02 < front < 1 and -0.6 < along < wall.length + 0.6):
            old = as_aperture(opening, wall)
            for aperture in _free_apertures(evidence, rest, wall, opening.kind, proposed):
                apart = np.linalg.norm(wall.at((aperture.start + aperture.end) / 2) - centre[:2])
                overlap = aperture.shared_area(old) / max(old.area, 1e-6) * (wall.id in (opening.wall0, opening.wall1))
                if apart < 1.0 + opening.width:
                    ranked.append(
                        (
                            aperture.score + 0.25 * overlap - 0.15 * apart - 0.02 * (wall.id != opening.wall0),
                            wall,
                            aperture,
                        )
                    )
    choices = _distinct(ranked)
    options = [layout.updated([as_opening(rest, wall, aperture, opening.id)]) for wall, aperture in choices]
    if not choices or overlaps([choices[0][1]], [as_aperture(opening, choices[0][0])]).item() > 0.95:
        return [layout, *options[1:]]
    return options


def _free_apertures(
    evidence: Evidence, layout: Layout, wall: Wall, kind: OpeningKind, proposed: list[np.ndarray]
) -> list[Aperture]:
    return [a for a in evidence.apertures(wall, proposed) if a.kind == kind and is_vacant(layout, wall, a)]


def _distinct(ranked: list[tuple[float, Wall, Aperture]]) -> list[tuple[Wall, Aperture]]:
    kept: list[tuple[Wall, Aperture]] = []
    for _, wall, aperture in sorted(ranked, key=lambda entry: -entry[0]):
        on_wall = [seen for other, seen in kept if other is wall]
        if len(kept) <= ALTERNATIVES and (overlaps([aperture], on_wall) < 0.85).all():
            kept.append((wall, aperture))
    return kept


def add(evidence: Evidence, layout: Layout, kind: Kind, pose: Pose | None) -> Options:
    if kind == "wall":
        if options := added_wall_options(evidence, layout, pose):
            return Options(tuple(options))
        return Options((layout,), "No missing wall shows there.")
    walls, aim = list(facing_walls(layout).values()), None
    if pose is not None:
        reach = crossings(
            np.array([wall.ends for wall in walls]).reshape(-1, 2, 2), pose.position[:2], pose.heading[None]
        )[0]
        if not np.isfinite(reach).any():
            raise RoomwrightError(f"The pose faces no wall to put a {kind} in.")
        walls = [walls[int(reach.argmin())]]
        aim = float(walls[0].local(pose.position[:2] + reach.min() * pose.heading)[0])
    usual = None if aim is None else _usual(kind, walls[0], aim)
    proposed = evidence.proposed_openings(layout, walls[0], usual) if usual else []
    ranked = [
        (a.score - (0 if aim is None else 0.6 * max(a.start - aim, aim - a.end, 0)), wall, a)
        for wall in walls
        for a in _free_apertures(evidence, layout, wall, kind, proposed)
    ]
    choices, note = _distinct([entry for entry in ranked if entry[0] > 0.05]), ""
    if usual and is_vacant(layout, walls[0], usual):
        note = "" if choices else f"No {kind} shows there, so it has a usual size."
        choices.append((walls[0], usual))
    if not choices:
        return Options((layout,), f"There is no place for another {kind} there.")
    return Options(tuple(layout.updated([as_opening(layout, *choice)]) for choice in choices), note)


def _usual(kind: OpeningKind, wall: Wall, aim: float) -> Aperture | None:
    width, sill, head = USUAL_SIZES[kind]
    if wall.length < 0.5 or wall.height < sill + 0.5:
        return None
    half = min(width, wall.length - 0.1) / 2
    middle = float(np.clip(aim, half + 0.05, wall.length - half - 0.05))
    return Aperture(kind, middle - half, middle + half, wall.floor + sill, wall.floor + min(head, wall.height - 0.1), 0)


def delete(layout: Layout, ids: tuple[int, ...]) -> Options:
    result = layout
    for entity in [layout[entity_id] for entity_id in ids]:
        if entity.id in result:
            result = without_wall(result, entity.id) if entity.kind == "wall" else result.updated(without=[entity.id])
    return Options((result,), _lost_openings(layout, result, ids))


def _lost_openings(before: Layout, after: Layout, asked: tuple[int, ...]) -> str:
    lost = [f"{o.kind} {o.id}" for o in before.openings if o.id not in after and o.id not in asked]
    return f"Removed with the old wall: {', '.join(lost)}." if lost else ""

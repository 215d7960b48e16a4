"""Choosing doors and windows among the evidence's apertures, and keeping them on their walls."""

from dataclasses import replace

import numpy as np

from roomwright.inference.layout.evidence import ACCEPTED, Aperture, Evidence
from roomwright.inference.progress import Progress, silent
from roomwright.scene.layout import Layout, Opening, Wall, point
from roomwright.scene.rooms import facing_walls, other_face

MAX_REHANG = 1.0


def as_aperture(opening: Opening, wall: Wall) -> Aperture:
    return Aperture(opening.kind, *opening.span(wall), opening.sill, opening.head, 0.0)


def as_opening(layout: Layout, wall: Wall, aperture: Aperture, opening_id: int | None = None) -> Opening:
    centre = wall.at((aperture.start + aperture.end) / 2)
    behind = other_face(layout, wall.id, centre)
    return Opening(
        aperture.kind,
        next(layout.free_ids(aperture.kind)) if opening_id is None else opening_id,
        wall.id,
        behind.id if behind else None,
        point(centre, (aperture.sill + aperture.head) / 2),
        aperture.end - aperture.start,
        aperture.head - aperture.sill,
    )


def is_vacant(layout: Layout, wall: Wall, aperture: Aperture) -> bool:
    taken = (as_aperture(opening, wall) for opening in layout.openings_in(wall))
    return all(aperture.shared_area(other) < 0.1 * min(aperture.area, other.area) for other in taken)


def with_found_openings(evidence: Evidence, layout: Layout, progress: Progress = silent) -> Layout:
    """The best apertures that are believed and don't overlap. A door seen from both its rooms is found once."""
    found = []
    for index, wall in enumerate(facing_walls(layout).values()):
        progress(index / len(layout.walls), "Finding doors and windows")
        found += [(wall, aperture) for aperture in evidence.apertures(wall) if aperture.score >= ACCEPTED]
    for wall, aperture in sorted(found, key=lambda pair: -pair[1].score):
        if is_vacant(layout, wall, aperture):
            opening = as_opening(layout, wall, aperture)
            if opening.kind == "door" or opening.wall1 is None:
                layout = layout.updated([opening])
    return layout


def rehung(before: Layout, after: Layout) -> Layout:
    """`after` with each opening of a changed wall moved to the wall that now carries it, or dropped if none does."""
    changed = {wall.id for wall in before.walls if wall.id not in after or after[wall.id] != wall}
    new_walls = [wall for wall in after.walls if wall.id not in before or wall.id in changed]
    walls = replace(after, openings=())
    kept = []
    for opening in after.openings:
        centre = np.array(opening.position)
        if opening.wall0 not in changed:
            behind = other_face(walls, opening.wall0, centre)
            affected = opening.wall1 in changed or (behind is not None and behind.id in {wall.id for wall in new_walls})
            kept.append(replace(opening, wall1=behind.id if behind else None) if affected else opening)
        elif hosts := _hosts(opening, before.wall(opening.wall0), new_walls):
            wall, half = hosts[0], opening.width / 2
            middle = float(np.clip(wall.local(centre)[0], half, wall.length - half))
            placed = as_opening(
                walls, wall, replace(as_aperture(opening, wall), start=middle - half, end=middle + half), opening.id
            )
            unmoved = np.allclose(placed.position, opening.position, rtol=0, atol=2e-3)
            kept.append(
                replace(
                    opening,
                    wall0=wall.id,
                    wall1=placed.wall1,
                    position=opening.position if unmoved else placed.position,
                )
            )
    return replace(after, openings=tuple(kept))


def _hosts(opening: Opening, old: Wall, walls: list[Wall]) -> list[Wall]:
    """Walls that could carry the opening, the nearest first."""

    def gap(wall: Wall) -> float:
        start, end = opening.span(wall)
        return float(abs(wall.local(np.array(opening.position))[1]) + 2 * max(-start, end - wall.length, 0))

    fitting = [w for w in walls if abs(w.direction @ old.direction) > 0.7 and w.length >= opening.width - 1e-6]
    return sorted((wall for wall in fitting if gap(wall) < MAX_REHANG), key=gap)

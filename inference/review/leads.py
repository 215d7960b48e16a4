"""Corrections worth trying, and those that points suggest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from roomwright.inference.corrections import Add, Correction, Delete, Infill
from roomwright.inference.layout.doubts import doubts
from roomwright.inference.layout.evidence import ACCEPTED, Aperture, Evidence
from roomwright.inference.layout.infill import runs_of
from roomwright.inference.layout.openings import is_vacant
from roomwright.inference.progress import silent
from roomwright.scene import Layout, Pose, Wall
from roomwright.scene.rooms import facing_walls

SUSPECT_WALL, SUSPECT_OPENING, BASELESS = 0.5, 0.6, 0.97


@dataclass(frozen=True)
class Lead:
    correction: Correction
    pose: Pose | None = None


def before_wall(wall: Wall, along: float) -> Pose:
    foot = wall.at(along)
    return Pose.facing(np.append(foot + 0.1 * wall.normal, wall.floor + 1.6), foot)


def wall_leads(layout: Layout, suspects: set[int]) -> Iterator[Lead]:
    """Each connected run of suspect walls as a whole, and each wall of a longer one with its neighbour."""
    for run in runs_of(layout, suspects):
        ids = tuple(wall.id for wall in run.walls)
        groups = [ids, *(ids[n : n + 2] for n in range(len(ids) - 1))] if len(ids) > 2 else [ids]
        if run.count == 1 and len(run.chain.walls) > 3:
            groups += [(ids[0], wall.id) for wall in (run.wall(-1), run.wall(1)) if wall]
        yield from (Lead(Infill(group)) for group in groups)


def evidence_leads(evidence: Evidence, layout: Layout) -> Iterator[Lead]:
    found = doubts(evidence, layout, silent)
    yield from wall_leads(layout, {wall.id for wall in layout.walls if found[wall.id] > SUSPECT_WALL})
    for opening in layout.openings:
        if found[opening.id] > SUSPECT_OPENING:
            yield Lead(Infill((opening.id,)))
        if found[opening.id] > BASELESS:
            yield Lead(Delete((opening.id,)))
    for wall in facing_walls(layout).values():
        taken: list[Aperture] = []
        for aperture in evidence.apertures(wall):
            is_new = all(not aperture.shared_area(other) for other in taken)
            if aperture.score >= ACCEPTED and is_new and is_vacant(layout, wall, aperture):
                taken.append(aperture)
                yield Lead(Add(aperture.kind), before_wall(wall, (aperture.start + aperture.end) / 2))

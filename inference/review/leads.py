"""Corrections worth trying, and those that points suggest."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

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
    """Each connected run of suspect walls as a whole, and the two walls at each corner of it."""
    for run in runs_of(layout, suspects):
        around = [wall.id for wall in map(run.wall, range(-1, run.count + 1)) if wall]
        corners = pairwise(around) if len(run.chain.walls) > 3 else ()
        yield from (Lead(Infill(ids)) for ids in (tuple(wall.id for wall in run.walls), *corners))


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

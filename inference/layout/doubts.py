"""How poorly the evidence supports each entity of a layout."""

import numpy as np

from roomwright.inference.layout.evidence import Evidence, Line, backing
from roomwright.inference.layout.openings import as_aperture
from roomwright.inference.layout.search import STEP
from roomwright.inference.progress import Progress
from roomwright.scene.layout import Layout
from roomwright.scene.rooms import facing_walls

DOUBTED = 0.6
SURE_SCORE = 0.6


def doubts(evidence: Evidence, layout: Layout, progress: Progress) -> dict[int, float]:
    """From 0 to about 1, by id."""
    found = {}
    for index, wall in enumerate(facing_walls(layout).values()):
        progress(index / len(layout.walls), "Checking the layout")
        along = np.linspace(0, wall.length, int(wall.length / STEP) + 2)
        found[wall.id] = float(evidence.misfit(Line.through(*wall.ends), along).mean())
        openings = [opening for opening in layout.openings if opening.wall0 == wall.id]
        apertures = evidence.apertures(wall) if openings else []
        for opening in openings:
            own = as_aperture(opening, wall)
            (support,) = backing([own], [a for a in apertures if a.kind == own.kind], 3, SURE_SCORE)
            found[opening.id] = 1 - float(support) / SURE_SCORE
    return found

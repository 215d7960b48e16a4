"""Fitting a proposed door or window to the points on its wall."""

from dataclasses import replace

import numpy as np

from roomwright.inference.layout.evidence import Aperture
from roomwright.inference.layout.scan.cloud import Cloud, settled_level
from roomwright.scene.layout import Wall

SETTLING, MAX_SETTLING = 0.025, 0.06
CASING, STROKE = 0.04, 0.012


class Relief:
    """The points on a wall's face, behind it, and just proud of it."""

    def __init__(self, cloud: Cloud, wall: Wall, noise: float) -> None:
        along, front = wall.local(points := cloud.beside(wall, 0.35))
        near = (front > -0.35) & (front < 0.11) & (along > -0.2) & (along < wall.length + 0.2)
        self._along, self._up, self._front = along[near], points[near, 2], front[near]
        on_face = np.abs(self._front) < 2 * noise + 0.015
        self._wall, self._noise, self._face = wall, noise, (self._along[on_face], self._up[on_face])

    def depth(self, box: Aperture) -> float:
        """Towards 1 for a window, which is set back, and towards -1 for a picture, which hangs in front."""
        inside = (box.start < self._along) & (self._along < box.end) & (box.sill < self._up) & (self._up < box.head)
        front = self._front[inside & (np.abs(self._front) > 0.018) & (self._front < 0.07)]
        return float(-np.sign(front).sum() / (len(front) + 10))

    def _strokes(self, box: Aperture) -> tuple[np.ndarray, np.ndarray]:
        """Where points lie along the wall beside the box, and how high they lie above and below it."""
        along, up = self._face
        beside = along[(up > box.sill + 0.1) & (up < box.head - 0.1)]
        across = up[(along > box.start + 0.1) & (along < box.end - 0.1)]
        return beside, across

    def settled(self, rough: Aperture) -> Aperture:
        """With each side on the nearest stroke of points. A door stands on the floor."""
        (beside, across), wall, width = self._strokes(rough), self._wall, max(self._noise, SETTLING)
        start, end, sill, head = (
            guess + np.clip(settled_level(values, guess, width) - guess, -MAX_SETTLING, MAX_SETTLING)
            for values, guess in (
                (beside, rough.start),
                (beside, rough.end),
                (across, rough.sill),
                (across, rough.head),
            )
        )
        sill = wall.floor if rough.kind == "door" else max(sill, wall.floor)
        return Aperture(rough.kind, max(start, 0), min(end, wall.length), sill, min(head, wall.top), rough.score)

    def within_casing(self, box: Aperture) -> Aperture:
        """A casing draws each side of a door twice, and the opening is the inner stroke."""

        def inner(values: np.ndarray, side: float, inwards: int) -> float:
            found = settled_level(values, side + inwards * CASING, STROKE)
            there, here = (np.count_nonzero(np.abs(values - place) < STROKE) for place in (found, side))
            return found if there > max(0.5 * here, 4) else side

        beside, across = self._strokes(box)
        return replace(
            box, start=inner(beside, box.start, 1), end=inner(beside, box.end, -1), head=inner(across, box.head, -1)
        )

"""A scan as evidence once the Transformer has read it, and what that proposes for a fix."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy import ndimage

from roomwright.inference.layout.evidence import Aperture, Line, backing, overlaps
from roomwright.inference.layout.network import language
from roomwright.inference.layout.network.grid import PLAIN_WALL, REACH, Map
from roomwright.inference.layout.network.language import HIGH, LOW, WORD, Anchor, B, Word, spots_of
from roomwright.inference.layout.network.reading import ScanReader
from roomwright.inference.layout.scan.evidence import ScanEvidence
from roomwright.inference.layout.scan.relief import Relief
from roomwright.scene.layout import Layout, OpeningKind, Wall
from roomwright.scene.rooms import chains
from roomwright.scene.scan import Pose

NETWORK_SHARE = 0.5
STEP = 0.02
MIN_WIDTH, MIN_HEIGHT = 0.35, 0.3
MAX_OFF_WALL = 0.25
MAX_OUTLINES = 20
# Of belief, outline and depth. The network knows better whether an opening is there, and the points where it ends.
EXISTENCE, SHAPE = np.array([(0.9, 0.35, 0.2), (0.65, 0.75, 0.0)])
WHOLENESS = 0.1  # one pane is outlined as well as its window is, so the larger is preferred
OPENING_MAPS: dict[OpeningKind, Map] = {"door": Map.DOOR, "window": Map.WINDOW}


class ReadEvidence:
    """With `searches`, geometry proposes too. `pose` is of whoever asks, and `layouts` are the network's whole ones."""

    def __init__(
        self,
        scan: ScanEvidence,
        reader: ScanReader,
        searches: bool,
        pose: Pose | None = None,
        layouts: tuple[np.ndarray, ...] = (),
    ) -> None:
        self.scan, self.maps, self.searches, self._openings = scan, reader.maps, searches, _openings_in(layouts)
        self._reader, self._pose, self.fit, self.doubt = reader, pose, scan.fit, scan.doubt

    @property
    def lines(self) -> list[Line]:
        return self.scan.lines

    def misfit(self, line: Line, along: np.ndarray) -> np.ndarray:
        believed = np.minimum(self.maps.at(Map.WALL, line.at(along)) / PLAIN_WALL, 1)
        return (1 - NETWORK_SHARE) * self.scan.misfit(line, along) + NETWORK_SHARE * (1 - believed)

    def proposed_runs(self, layout: Layout, walls: list[Wall]) -> list[np.ndarray]:
        corners = np.array([walls[0].ends[0], *(wall.ends[1] for wall in walls)])
        start = language.token(Word.START_WALLS, corners[0], corners[-1])
        gone = {wall.id for wall in walls}
        gone |= {opening.id for opening in layout.openings if opening.wall0 in gone or opening.wall1 in gone}
        faced = max(walls[(len(walls) - 1) // 2 : len(walls) // 2 + 1], key=lambda wall: wall.length)
        # Without geometry to back it up, the network also looks from near each end of the run.
        looks = (faced, 0.5, self._pose), (walls[0], 0.25, None), (walls[-1], 0.75, None)
        return [
            tokens[:, B]
            for wall, share, pose in looks[: 1 if self.searches else None]
            for tokens in self._infillings(layout, gone, start, wall, share * wall.length, corners, pose)
        ]

    def proposed_openings(self, layout: Layout, wall: Wall, rough: Aperture) -> list[np.ndarray]:
        jambs = np.array([wall.at(rough.start), wall.at(rough.end)])
        start = language.token(language.START_WORDS[language.OPENING_WORDS[rough.kind]], *jambs)
        return self._infillings(layout, set(), start, wall, (rough.start + rough.end) / 2, jambs, self._pose)

    def _infillings(
        self,
        layout: Layout,
        gone: set[int],
        start: np.ndarray,
        faced: Wall,
        along: float,
        spots: np.ndarray,
        pose: Pose | None,
    ) -> list[np.ndarray]:
        """Anchored where the user stands. Without a pose that has all of `spots` in reach, in front of `faced`."""
        tokens, ids = map(np.concatenate, zip(*(language.chain_tokens(layout, c) for c in chains(layout)), strict=True))
        middle = faced.at(along)
        if pose is None or faced.local(pose.position)[1] < 0.2 or np.abs(spots - pose.position[:2]).max() > 0.7 * REACH:
            steps = middle + np.arange(0.5, 2.1, 0.25)[:, None] * faced.normal
            outside = np.append(self.maps.at(Map.WALL, steps[1:] + 0.1 * faced.normal) > 0.2, True)
            stand = steps[outside.argmax()]
        else:
            stand = pose.position[:2]
        anchor = Anchor(np.append(stand, self.scan.cloud.floor), np.arctan2(*(middle - stand)[::-1]))
        return self._reader.infillings(tokens[~np.isin(ids, list(gone))], start, anchor)

    def apertures(self, wall: Wall, proposed: list[np.ndarray] | None = None) -> list[Aperture]:
        """Each proposal is fitted to the points, and ranked by the network's belief and by how the points draw it."""
        along = np.arange(STEP / 2, wall.length, STEP)
        spots = wall.ends[0] + along[:, None] * wall.direction
        sills, heads = (self.maps.at(which, spots) for which in (Map.SILL, Map.HEAD))
        offered = _apertures_of(_openings_in(proposed) if proposed else self._openings, wall)
        drawn, found, signs = self.scan.apertures(wall) if self.searches else [], [], []
        relief = Relief(self.scan.cloud, wall, self.scan.noise)
        for kind, which in OPENING_MAPS.items():
            odds, outlines = self.maps.at(which, spots), [a for a in drawn if a.kind == kind][:MAX_OUTLINES]
            believed = _believed(kind, along, odds, sills, heads)
            rough = (*believed, *_agreed([aperture for aperture in offered if aperture.kind == kind]))
            tried = [*outlines, *map(relief.settled, rough)]
            explained, outlined = backing(tried, believed, 1), backing(tried, outlines, 4)
            for index, aperture in enumerate(tried):
                inside = (aperture.start < along) & (along < aperture.end)
                if inside.sum() * STEP >= MIN_WIDTH and aperture.head - aperture.sill >= MIN_HEIGHT:
                    belief = (explained[index] + odds[inside].mean()) / 2
                    found.append(relief.within_casing(aperture) if kind == "door" else aperture)
                    signs.append((belief, outlined[index], relief.depth(aperture) * (kind == "window")))
        weighed = np.reshape(signs, (-1, 3))
        # Alone, the network has no outlines to add to its belief.
        existence = weighed @ EXISTENCE + (0 if self.searches else 0.1 * weighed[:, 0] + 0.1)
        wholeness = np.array([aperture.area**WHOLENESS if aperture.kind == "window" else 1 for aperture in found])
        return _ranked(found, existence, weighed @ SHAPE * wholeness)


def _ranked(found: list[Aperture], existence: np.ndarray, shape: np.ndarray) -> list[Aperture]:
    """Among apertures at one place, the best shaped gets the score of the likeliest, and the others less."""
    ranked, kinds = [], np.array([aperture.kind for aperture in found])
    for aperture, own, overlap in zip(found, shape, overlaps(found, found), strict=True):
        rivals = (kinds == aperture.kind) & (overlap > 0.3)
        ranked.append(replace(aperture, score=float(existence[rivals].max() * own / (shape[rivals].max() + 1e-9))))
    return sorted(ranked, key=lambda aperture: -aperture.score)


def _openings_in(sequences: Iterable[np.ndarray]) -> np.ndarray:
    tokens = np.vstack([np.empty((0, 7)), *sequences])
    return tokens[np.isin(tokens[:, WORD], list(language.OPENING_WORDS.values()))]


def _apertures_of(tokens: np.ndarray, wall: Wall) -> list[Aperture]:
    along, front = wall.local(spots_of(tokens))
    on_wall = (np.abs(front).max(axis=1) < MAX_OFF_WALL) & (along[:, 1] > along[:, 0])
    return [
        Aperture(kind, max(start, 0), min(end, wall.length), token[LOW], token[HIGH], 0.0)
        for kind, word in language.OPENING_WORDS.items()
        for token, (start, end) in zip(tokens[on_wall].tolist(), along[on_wall].tolist(), strict=True)
        if token[WORD] == word
    ]


def _agreed(votes: list[Aperture]) -> list[Aperture]:
    """The median of each group of like apertures."""
    medians, left = [], np.ones(len(votes), bool)
    alike = np.eye(len(votes), dtype=bool) | (overlaps(votes, votes) > 0.7)
    sides = np.array([(vote.start, vote.end, vote.sill, vote.head) for vote in votes])
    while left.any():
        group = alike[((alike & left).sum(axis=1) * left).argmax()] & left
        medians.append(Aperture(votes[0].kind, *np.median(sides[group], axis=0).tolist(), 0.0))  # type: ignore[call-arg]
        left &= ~group
    return medians


def _believed(
    kind: OpeningKind, along: np.ndarray, odds: np.ndarray, sills: np.ndarray, heads: np.ndarray
) -> list[Aperture]:
    """Each hill of the odds, out to where it is half as high."""
    found, left = [], ndimage.uniform_filter1d(odds, 9) if len(odds) else odds
    while len(left) and left.max() > 0.05:
        stretches, _ = ndimage.label(np.minimum(odds, 4 * left) > 0.5 * left.max())
        own = stretches == stretches[left.argmax()]
        if stretches[left.argmax()] and own.sum() * STEP >= MIN_WIDTH:
            start, end = along[own][[0, -1]] + (-STEP / 2, STEP / 2)
            sill, head = (float(np.median(heights[own])) for heights in (sills, heads))
            found.append(Aperture(kind, start, end, sill, head, float(odds[own].mean())))
        left = np.where(ndimage.maximum_filter1d(own, 9), 0, left)
    return found

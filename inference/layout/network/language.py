"""A layout as a sequence of tokens. A token is a row of seven numbers: its word, two spots in plan, and two heights.

The first corner of a run of walls and the first jamb of an opening are tokens of their own, so that each step of
decoding points at one new spot. The token that completes an entity holds all of it, as those of the context do.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from roomwright.scene.layout import Layout, OpeningKind, rotation_z
from roomwright.scene.rooms import Chain
from roomwright.scene.sight import crossings

ORDERINGS = ("lexicographic", "angle", "random")
MAX_TOKENS, MAX_CONTEXT = 144, 64
WORD, A, B, SPOTS, LOW, HIGH = 0, slice(1, 3), slice(3, 5), slice(1, 5), 5, 6


class Word(IntEnum):
    PAD = 0
    START_ALL = 1
    START_WALLS = 2
    START_DOOR = 3
    START_WINDOW = 4
    STOP = 5
    CLOSE = 6  # the wall back to a room's first corner
    CORNER = 7  # this word and those after it point at a spot
    WALL = 8
    DOOR_JAMB = 9
    DOOR = 10
    WINDOW_JAMB = 11
    WINDOW = 12


OPENING_WORDS: dict[OpeningKind, Word] = {"door": Word.DOOR, "window": Word.WINDOW}
START_WORDS = {Word.WALL: Word.START_WALLS, Word.DOOR: Word.START_DOOR, Word.WINDOW: Word.START_WINDOW}


class Part(IntEnum):
    """Each counts its positions from 0, and has its own embedding of them."""

    PREFIX = 0
    SUFFIX = 1
    TARGET = 2


@dataclass(frozen=True, eq=False)
class Anchor:
    """The frame that the network works in. `origin` (3,) is on the floor, and x points along `yaw`, in radians."""

    origin: np.ndarray
    yaw: float

    def points(self, points: np.ndarray) -> np.ndarray:
        return (points - self.origin) @ rotation_z(self.yaw)

    def place(self, spot: np.ndarray) -> np.ndarray:
        """(3,): where a spot of this frame lies, on the floor."""
        return self.origin + rotation_z(self.yaw)[:, :2] @ spot

    def tokens(self, tokens: np.ndarray) -> np.ndarray:
        return _with(tokens, (spots_of(tokens) - self.origin[:2]) @ rotation_z(self.yaw)[:2, :2], -self.origin[2])

    def restored(self, tokens: np.ndarray) -> np.ndarray:
        return _with(tokens, spots_of(tokens) @ rotation_z(self.yaw)[:2, :2].T + self.origin[:2], self.origin[2])


def spots_of(tokens: np.ndarray) -> np.ndarray:
    """(n, 2, 2)"""
    return tokens[:, SPOTS].reshape(-1, 2, 2)


def _with(tokens: np.ndarray, spots: np.ndarray, rise: float) -> np.ndarray:
    return np.column_stack([tokens[:, WORD], spots.reshape(-1, 4), tokens[:, LOW:] + rise])


def token(word: int, a: np.ndarray | None = None, b: np.ndarray | None = None) -> np.ndarray:
    return np.array([word, *((0, 0, 0, 0) if a is None or b is None else (*a, *b)), 0, 0], float)


def chain_tokens(layout: Layout, chain: Chain) -> tuple[np.ndarray, np.ndarray]:
    """A chain's walls in order and then its openings, each running as its wall does; and their ids."""
    rows = [(Word.WALL, *wall.ends.ravel(), wall.floor, wall.top, wall.id) for wall in chain.walls]
    for wall in chain.walls:
        for opening in layout.openings_in(wall):
            a, b = map(wall.at, opening.span(wall))
            rows.append((OPENING_WORDS[opening.kind], *a, *b, opening.sill, opening.head, opening.id))
    table = np.array(rows)
    return table[:, :-1], table[:, -1].astype(int)


def order_keys(spots: np.ndarray, ordering: str, rng: np.random.Generator) -> np.ndarray:
    if ordering == "angle":
        return np.arctan2(spots[:, 1], spots[:, 0])
    # By x, but y settles what is nearly a tie, which the slightest turn of the scene would settle otherwise.
    return spots[:, 0] + 0.25 * spots[:, 1] if ordering == "lexicographic" else rng.random(len(spots))


def in_sight(entities: np.ndarray, walls: np.ndarray) -> np.ndarray:
    """Which entities face the origin, and have a part that none of `walls` hides from it."""
    ends = spots_of(entities)
    probes = ends[:, :1] + np.array([0.05, 0.5, 0.95])[:, None] * (ends[:, 1:] - ends[:, :1])
    reach = crossings(spots_of(walls), np.zeros(2), probes.reshape(-1, 2)).min(axis=1, initial=np.inf)
    return (reach.reshape(-1, 3) > 0.93).any(axis=1) & (np.linalg.det(ends) > 0)


def prompt(context: np.ndarray, start: np.ndarray, ordering: str, rng: np.random.Generator) -> np.ndarray:
    """Prefix, suffix and START, each token followed by its `Part` and its position there. All are anchored."""
    if ordering == "angle":
        context = context[in_sight(context, context[context[:, WORD] == Word.WALL])]
    context = context[np.argsort(np.linalg.norm(spots_of(context).mean(axis=1), axis=1))[:MAX_CONTEXT]]
    keys = order_keys(spots_of(np.vstack([context, start])).mean(axis=1), ordering, rng)
    context, before = context[np.argsort(keys[:-1])], int((keys[:-1] < keys[-1]).sum())
    parts = context[:before], context[before:], start[None]
    return np.vstack([placed(tokens, part) for part, tokens in zip(Part, parts, strict=True)])


def placed(tokens: np.ndarray, part: Part, first: int = 0) -> np.ndarray:
    return np.column_stack([tokens, np.full(len(tokens), part), first + np.arange(len(tokens))])


def spelt(entities: np.ndarray) -> np.ndarray:
    """The tokens of a run of walls, or of one opening."""
    first = entities[0]
    return np.vstack([token(first[WORD] - 1, first[A], first[A]), entities])


def spelt_rooms(rooms: list[np.ndarray], ordering: str, rng: np.random.Generator) -> np.ndarray:
    """The tokens of whole rooms, each with its own side of its openings."""
    spellings = []
    for room in rooms:
        walls, openings = room[room[:, WORD] == Word.WALL], room[room[:, WORD] != Word.WALL]
        keys = order_keys(walls[:, A], ordering, rng)
        loop = spelt(np.roll(walls, -keys.argmin(), axis=0))
        loop[-1, WORD] = Word.CLOSE
        ordered = openings[np.argsort(order_keys(spots_of(openings).mean(axis=1), ordering, rng))]
        spellings.append((keys.min(), np.vstack([loop, *(spelt(opening[None]) for opening in ordered)])))
    return np.vstack([np.empty((0, 7)), *(tokens for _, tokens in sorted(spellings, key=lambda pair: pair[0]))])


def next_words(start: Word, last: Word, corners: int, is_late: bool) -> tuple[Word, ...]:
    """The grammar. `corners` counts those of the current run, and `is_late` asks for the shortest way to STOP."""
    if last in (Word.CORNER, Word.DOOR_JAMB, Word.WINDOW_JAMB):
        return (Word(last + 1),)
    if last == Word.WALL:
        ending = Word.CLOSE if start == Word.START_ALL else Word.STOP
        return (Word.WALL,) if ending == Word.CLOSE and corners < 3 else (ending,) if is_late else (Word.WALL, ending)
    if last == start != Word.START_ALL:
        return (next(Word(word - 1) for word, own in START_WORDS.items() if own == start),)
    if last == Word.STOP or start != Word.START_ALL or is_late:
        return (Word.STOP,)
    return (Word.CORNER, Word.STOP, *(() if last == start else (Word.DOOR_JAMB, Word.WINDOW_JAMB)))

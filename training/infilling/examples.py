"""Global and local tasks, drawn from a survey."""

from dataclasses import replace

import cv2
import numpy as np

from roomwright.inference.layout.network import language
from roomwright.inference.layout.network.grid import CELL, CELLS, REACH, Map, packed
from roomwright.inference.layout.network.language import HIGH, LOW, SPOTS, WORD, A, Anchor, B, Part, Word, spots_of
from roomwright.inference.layout.network.model import InfillerConfig
from roomwright.training.infilling.surveys import Survey

LOCAL_WORDS, LOCAL_ODDS = (Word.WALL, Word.DOOR, Word.WINDOW), np.array([0.5, 0.25, 0.25])
RUN_ODDS = (0.3, 0.3, 0.27, 0.08, 0.05)
POSE_JITTER, YAW_JITTER = 0.2, np.radians(20)
HEIGHT_STEP = 0.02
Question = tuple[Anchor, np.ndarray, np.ndarray]
"""An anchor, and in its frame the prompt and the tokens that answer it."""


def draw_example(survey: Survey, config: InfillerConfig, rng: np.random.Generator) -> dict[str, np.ndarray]:
    survey = _reshaped(survey, rng)
    local = _local(survey, config.local_ordering, rng) if rng.random() < 0.5 else None
    anchor, prompt, answer = local or _global(survey, config.global_ordering, rng)
    target = language.placed(np.vstack([answer, language.token(Word.STOP)]), Part.TARGET, 1)
    sequence, tokens = (
        np.vstack([prompt, target])[: language.MAX_TOKENS],
        np.zeros((language.MAX_TOKENS, 9), np.float32),
    )
    tokens[: len(sequence)] = sequence
    walk = anchor.points(survey.walk if rng.random() < 0.85 else survey.walk[:0])
    points = packed(anchor.points(survey.points[:, :3]), survey.points[:, 3], walk)
    return {"points": points, "tokens": tokens, "maps": _maps(anchor.tokens(survey.entities), survey.owners)}


def _reshaped(survey: Survey, rng: np.random.Generator) -> Survey:
    """Scaled, perhaps mirrored, thinner, noisier, and with a patch unseen."""
    scale = np.exp(rng.uniform(-0.1, 0.1, 3) * (1, 1, 0.6)) * np.array([rng.choice([-1, 1]), 1, 1])
    points = survey.points[: max(int(len(survey.points) * min(rng.uniform(0.15, 1.5), 1)), 4000)]
    points = points * np.append(scale, rng.uniform(0.7, 1.4)).astype(np.float32)
    points[:, :3] += (rng.random((len(points), 3), np.float32) - 0.5) * rng.exponential(0.025)
    points[:, 2] += rng.normal(0, 0.015)
    if rng.random() < 0.3:
        gaps = np.abs(points[:, :2] - points[0, :2])
        points[:, 3] *= (np.maximum(gaps[:, 0], gaps[:, 1]) > rng.uniform(0.3, 1)) | (points[:, 2] > rng.uniform(1, 4))
    entities, owners = survey.entities * [1, *scale[:2], *scale[:2], scale[2], scale[2]], survey.owners
    if scale[0] < 0:
        entities, owners = entities[::-1][:, [0, 3, 4, 1, 2, 5, 6]], owners[::-1]
    moved = {"points": points, "walk": survey.walk * scale, "stands": survey.stands * scale[:2]}
    return replace(survey, entities=entities, owners=owners, **moved)


def _is_within_reach(tokens: np.ndarray) -> bool:
    return bool(np.abs(tokens[:, SPOTS]).max() < REACH - CELL)


def _global(survey: Survey, ordering: str, rng: np.random.Generator) -> Question:
    """The rooms that lie wholly in the grid, which stands square to the longest wall or nearly so."""
    spans = survey.entities[:, B] - survey.entities[:, A]
    x, y = spans[np.linalg.norm(spans, axis=1).argmax()]
    yaw = np.arctan2(y, x) + rng.integers(4) * np.pi / 2 + rng.normal(0, 0.01 if rng.random() < 0.9 else 0.5)
    corners = survey.entities[:, A]
    centre = (corners.min(axis=0) + corners.max(axis=0)) / 2 + rng.normal(0, rng.choice([0.5, 2.5]), 2)
    anchor = Anchor(np.append(centre, 0), yaw)
    entities = anchor.tokens(survey.entities)
    rooms = [room for owner in range(len(survey.stands)) if _is_within_reach(room := entities[survey.owners == owner])]
    start = language.placed(language.token(Word.START_ALL)[None], Part.TARGET)
    return anchor, start, language.spelt_rooms(rooms, ordering, rng)


def _local(survey: Survey, ordering: str, rng: np.random.Generator) -> Question | None:
    """Connected walls, a door or a window, that someone in the room sees and faces. None if they see none."""
    words = survey.entities[:, WORD]
    odds = LOCAL_ODDS * np.isin(LOCAL_WORDS, words)
    word = LOCAL_WORDS[rng.choice(3, p=odds / odds.sum())]
    clicked = rng.choice(np.flatnonzero(words == word))
    own, (a, b) = survey.owners == survey.owners[clicked], spots_of(survey.entities)[clicked]
    loop, middle, inwards = (
        np.flatnonzero(own & (words == Word.WALL)),
        (a + b) / 2,
        np.array([a[1] - b[1], b[0] - a[0]]),
    )
    ahead = middle + inwards / np.linalg.norm(inwards) * rng.uniform(0.5, 2.5)
    for stand in [ahead] * int(rng.integers(2)) + list(rng.permutation(survey.stands[survey.owners[clicked]])[:3]):
        yaw = np.arctan2(*(middle - stand)[::-1]) + rng.uniform(-YAW_JITTER, YAW_JITTER)
        anchor = Anchor(np.append(stand + rng.uniform(-POSE_JITTER, POSE_JITTER, 2), 0), yaw)
        entities, chosen = anchor.tokens(survey.entities), np.array([clicked])
        if word == Word.WALL:
            count = min(1 + rng.choice(len(RUN_ODDS), p=RUN_ODDS), len(loop) - 1)
            around = np.roll(loop, 1 + rng.integers(count) - np.flatnonzero(loop == clicked)[0])
            chosen, neighbours = around[1 : count + 1], around[[0, (count + 1) % len(loop)]]
        answer = language.spelt(entities[chosen])
        if _is_within_reach(answer) and language.in_sight(entities[[clicked]], entities[loop])[0]:
            entities[:, SPOTS] += rng.normal(0, rng.choice([0.002, 0.01, 0.04]), (len(entities), 4))
            ends = _slid_ends(entities, neighbours, rng) if word == Word.WALL else _misplaced(answer[1], rng)
            stays = (words == Word.WALL) | (rng.random(len(words)) < rng.choice([0.3, 1]))
            stays[chosen] = False
            if word != Word.WALL:  # the door's other face goes with it
                stays &= (words != word) | (np.linalg.norm(entities[:, B] - answer[1, A], axis=1) > 0.45)
            start = language.token(language.START_WORDS[word], *ends)
            return anchor, language.prompt(entities[stays], start, ordering, rng), answer
    return None


def _slid_ends(entities: np.ndarray, neighbours: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Lengthens or shortens the walls on either side of a selection, in place, and gives their ends."""
    slides = rng.uniform(-0.9, 0.6, 2) * (rng.random(2) < 0.2) if rng.random() < 0.75 else [rng.uniform(-0.9, 0.5)] * 2
    for index, (far, near), slide in zip(neighbours, ((A, B), (B, A)), slides, strict=True):
        span = entities[index, near] - entities[index, far]
        entities[index, near] += span * max(slide / np.linalg.norm(span), -0.7)
    return [entities[neighbours[0], B], entities[neighbours[1], A]]


def _misplaced(opening: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """The jambs of a wrong opening or a placeholder, which at times is off the wall."""
    span, width = opening[B] - opening[A], np.linalg.norm(opening[B] - opening[A])
    middle = opening[A] + span * (0.5 + rng.normal(0, 0.2) + rng.normal(0, 0.15) / width)
    middle += rng.normal(0, 0.3, 2) * (rng.random() < 0.15)
    half = span * (rng.uniform(0.2, 0.7) if rng.random() < 0.6 else 0.5 / width)
    return [middle - half, middle + half]


def _maps(entities: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Bytes: 255 for true, and heights in HEIGHT_STEP."""
    maps, words = np.zeros((len(Map), CELLS, CELLS), np.uint8), entities[:, WORD]
    ends = np.rint(((spots_of(entities) + REACH) / CELL - 0.5) * 16).astype(np.int32)
    loops = [ends[(owners == owner) & (words == Word.WALL), 0] for owner in np.unique(owners)]
    cv2.polylines(maps[Map.WALL], loops, True, (255,), 1, cv2.LINE_AA, 4)
    cv2.fillPoly(maps[Map.ROOM], loops, (255,), cv2.LINE_8, 4)
    for opening, (a, b) in zip(entities[words != Word.WALL], ends[words != Word.WALL], strict=True):
        across = np.array([a[1] - b[1], b[0] - a[0]]) * (16 / np.linalg.norm(b - a))
        box = np.array([a - across, b - across, b + across, a + across]).astype(np.int32)
        kind = Map.DOOR if opening[WORD] == Word.DOOR else Map.WINDOW
        for channel, value in {
            kind: 255,
            Map.SILL: opening[LOW] / HEIGHT_STEP,
            Map.HEAD: opening[HIGH] / HEIGHT_STEP,
        }.items():
            cv2.fillConvexPoly(maps[channel], box, (float(value),), cv2.LINE_8, 4)
    return maps

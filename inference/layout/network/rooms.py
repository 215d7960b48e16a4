"""Choosing a scan's rooms among all the outlines that were proposed."""

import numpy as np
import shapely
from scipy import optimize, sparse

from roomwright.inference.layout.network.evidence import ReadEvidence
from roomwright.inference.layout.network.grid import Map
from roomwright.inference.layout.network.language import WORD, B, Word
from roomwright.inference.layout.search import fitted, is_sound, outline_cost, without_jogs
from roomwright.inference.progress import Progress

MAX_JOG = 0.12
SAME_ROOM = 0.2
SAMPLING = 0.16
FLOOR_REWARD, VOTE_REWARD, SWALLOWED_WALL_COST = 1.0, 0.4, 15.0
MAX_OVERLAP = 0.04  # metres by which two rooms may reach into each other


def proposed_loops(layouts: tuple[np.ndarray, ...]) -> list[np.ndarray]:
    loops = []
    for tokens in layouts:
        firsts, lasts = (np.flatnonzero(tokens[:, WORD] == word) for word in (Word.CORNER, Word.CLOSE))
        loops += [tokens[first:last, B] for first, last in zip(firsts, lasts, strict=True)]
    return [loop for loop in loops if is_sound(loop, closed=True) and shapely.LinearRing(loop).is_ccw]


def best_rooms(evidence: ReadEvidence, loops: list[np.ndarray], progress: Progress) -> list[np.ndarray]:
    """The set that explains the evidence best, among those whose rooms don't overlap."""
    groups, rooms, worths = _alike(loops), [], []
    for index, group in enumerate(groups):
        progress(index / len(groups), "Fitting walls")
        rooms.append(fitted(evidence, without_jogs(np.median(group, axis=0), MAX_JOG), closed=True))
        worths.append(_worth(evidence, rooms[-1]) + VOTE_REWARD * np.log(len(group)))
    if not rooms:
        return []
    floors = shapely.buffer([shapely.Polygon(room) for room in rooms], -MAX_OVERLAP)
    pairs = shapely.STRtree(floors).query(floors, "intersects").T
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    clashes = sparse.csr_array(
        (np.ones(pairs.size), pairs.ravel(), 2 * np.arange(len(pairs) + 1)), (len(pairs), len(rooms))
    )
    chosen = optimize.milp(-np.array(worths), integrality=1, bounds=(0, 1), constraints=(clashes, 0, 1)).x
    return sorted((rooms[index] for index in np.flatnonzero(chosen > 0.5)), key=lambda r: -shapely.Polygon(r).area)


def _alike(loops: list[np.ndarray]) -> list[list[np.ndarray]]:
    """Groups of loops with the same corners, which then start at the same one."""
    groups: list[list[np.ndarray]] = []
    middles = np.empty((len(loops), 2))
    for loop in loops:
        is_near = np.abs(middles[: len(groups)] - loop.mean(axis=0)).max(axis=1) < SAME_ROOM
        for group in (groups[index] for index in np.flatnonzero(is_near) if len(groups[index][0]) == len(loop)):
            rolled = np.roll(loop, -np.linalg.norm(loop - group[0][0], axis=1).argmin(), axis=0)
            if np.abs(rolled - group[0]).max() < SAME_ROOM:
                group.append(rolled)
                break
        else:
            middles[len(groups)] = loop.mean(axis=0)
            groups.append([loop])
    return groups


def _worth(evidence: ReadEvidence, corners: np.ndarray) -> float:
    floor = shapely.Polygon(corners)
    left, bottom, right, top = floor.bounds
    spots = np.mgrid[left:right:SAMPLING, bottom:top:SAMPLING].reshape(2, -1).T
    inside, deep = (spots[shapely.contains_xy(floor.buffer(-margin), *spots.T)] for margin in (0, 0.2))
    indoors = (2 * evidence.maps.at(Map.ROOM, inside) - 1).sum() * SAMPLING**2
    swallowed = evidence.maps.at(Map.WALL, deep).sum() * SAMPLING**2
    walls = outline_cost(evidence, np.vstack([corners, corners[0]]))
    return float(FLOOR_REWARD * indoors - SWALLOWED_WALL_COST * swallowed - walls)

"""The level, whole-sphere copy of a photograph that all computation is done on. It lives as long as the photograph."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from roomwright.inference.panorama.edges import Edges
from roomwright.inference.panorama.lines import find_up
from roomwright.scene import Panorama
from roomwright.scene.formats import gpano
from roomwright.scene.levelling import Levelling, turn_to_level


@dataclass(frozen=True, eq=False)
class _Found:
    """It must not refer to the photograph, which would then never be freed."""

    turn: np.ndarray | None
    copy: Panorama | None
    edges: Edges


_found: WeakKeyDictionary[Panorama, _Found] = WeakKeyDictionary()


def _find(panorama: Panorama) -> _Found:
    if panorama not in _found:
        placed = Levelling(panorama).level()
        edges = Edges(placed.rgb, placed.covered)
        up = find_up(edges.lines, gpano.up_of(gpano.tags_of(panorama.metadata.get("xmp", b""))))
        turn = turn_to_level(up) if up[2] < 1 else None
        level = placed if turn is None else Levelling(panorama, turn).level()
        edges = edges if turn is None else Edges(level.rgb, level.covered)
        _found[panorama] = _Found(turn, None if level is panorama else level, edges)
    return _found[panorama]


def levelling_of(panorama: Panorama) -> Levelling:
    return Levelling(panorama, _find(panorama).turn)


def level_copy(panorama: Panorama) -> Panorama:
    return _find(panorama).copy or panorama


def edges_of(panorama: Panorama) -> Edges:
    return _find(panorama).edges

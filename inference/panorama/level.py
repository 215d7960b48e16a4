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
        if up[2] < 1:
            level_with(panorama, turn_to_level(up))
        else:
            _found[panorama] = _Found(None, None if placed is panorama else placed, edges)
    return _found[panorama]


def level_with(panorama: Panorama, turn: np.ndarray | None) -> None:
    """Settles how a photograph is levelled, in place of its own lines."""
    level = Levelling(panorama, turn).level()
    _found[panorama] = _Found(turn, None if level is panorama else level, Edges(level.rgb, level.covered))


def levelling_of(panorama: Panorama) -> Levelling:
    return Levelling(panorama, _find(panorama).turn)


def level_copy(panorama: Panorama) -> Panorama:
    return _find(panorama).copy or panorama


def edges_of(panorama: Panorama) -> Edges:
    return _find(panorama).edges

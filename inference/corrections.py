"""The corrections that a click can ask for, and the answer that it gets."""

from dataclasses import dataclass
from typing import Literal

from roomwright.scene.layout import Kind, Layout

Proposer = Literal["network", "geometry", "both"]


@dataclass(frozen=True)
class Infill:
    """Predict these walls, doors or windows again. One wall may be given a spot in plan that it should pass `near`."""

    ids: tuple[int, ...]
    near: tuple[float, float] | None = None


@dataclass(frozen=True)
class Add:
    """Find a missing wall, door or window in front of the pose, or anywhere if there is no pose."""

    kind: Kind


@dataclass(frozen=True)
class Delete:
    ids: tuple[int, ...]


Correction = Infill | Add | Delete


@dataclass(frozen=True)
class Options:
    """The first layout is the answer, and the others are alternatives. It is the given one if nothing is better."""

    layouts: tuple[Layout, ...]
    note: str = ""

"""One room while it is being built: its materials, and which places are taken."""

from dataclasses import dataclass, field

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from roomwright.scene.layout import Layout, Wall
from roomwright.scene.rooms import Chain
from roomwright.training.homes.dice import Dice
from roomwright.training.homes.materials import Palette
from roomwright.training.homes.model import Builder, Range


@dataclass
class Site:
    build: Builder
    dice: Dice
    layout: Layout
    room: Chain
    purpose: str
    palette: Palette
    _taken: list[shapely.Polygon] = field(default_factory=list)
    _taken_levels: list[Range] = field(default_factory=list)

    @property
    def height(self) -> float:
        return self.room.walls[0].height

    def reserve(self, footprint: shapely.Polygon, levels: Range) -> None:
        self._taken.append(footprint)
        self._taken_levels.append(levels)

    def is_free(self, footprint: BaseGeometry, levels: Range) -> bool:
        if levels[1] > self.height or not self.room.polygon.contains(footprint):
            return False
        clashes = [levels[0] < top and bottom < levels[1] for bottom, top in self._taken_levels]
        return not (clashes and (shapely.intersects(self._taken, footprint) & clashes).any())

    def any_wall(self) -> Wall:
        return self.dice.choices(self.room.walls, [wall.length**1.5 for wall in self.room.walls])[0]


def footprint(origin: np.ndarray, direction: np.ndarray, x: Range, y: Range) -> shapely.Polygon:
    """A rectangle in the frame whose x runs along `direction`."""
    corners = np.array([(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])])
    return shapely.polygons(origin + corners @ np.array([direction, [-direction[1], direction[0]]]))

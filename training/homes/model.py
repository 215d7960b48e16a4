"""A home as parts and lights, and the builder that collects them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from math import atan2, cos, sin

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from roomwright.scene.layout import UP, Layout, Point, Wall
from roomwright.scene.sight import Surface
from roomwright.training.homes.materials import Colour, Material
from roomwright.training.homes.shapes import shape

Range = tuple[float, float]


@dataclass(frozen=True)
class Part:
    """A unit shape under a 3 x 4 `matrix`. `piece` numbers the object that it belongs to; the building is 0."""

    shape: str
    matrix: tuple[tuple[float, ...], ...]
    material: Material
    surface: Surface
    piece: int


@dataclass(frozen=True)
class Light:
    """A box of light with half sizes `axes`. It shines towards `normal`, or all round if that is zero."""

    centre: Point
    axes: np.ndarray
    normal: np.ndarray
    power: Colour
    daylight: bool = False


@dataclass(frozen=True)
class Mesh:
    """Triangles and their corners' normals (n, 3, 3), visible edges (m, 2, 3), and the part that each came from."""

    triangles: np.ndarray
    normals: np.ndarray
    parts: np.ndarray
    edges: np.ndarray
    edge_parts: np.ndarray


@dataclass(frozen=True, eq=False)
class Home:
    """The floor is z = 0. `obstacles` is the plan of what stands on it; `features` names what the home has.

    `lures` are the plans of things that networks misread: mirrors, wide openings, and what is built in.
    """

    seed: int
    layout: Layout
    parts: tuple[Part, ...]
    lights: tuple[Light, ...]
    obstacles: BaseGeometry
    features: frozenset[str]
    lures: tuple[BaseGeometry, ...]

    @cached_property
    def surfaces(self) -> np.ndarray:
        return np.array([part.surface for part in self.parts], np.uint8)

    @cached_property
    def mesh(self) -> Mesh:
        groups = defaultdict(list)
        for index, part in enumerate(self.parts):
            groups[part.shape].append(index)
        blocks = []
        for name, indices in groups.items():
            unit, matrices = shape(name), np.array([self.parts[index].matrix for index in indices], np.float32)
            linear, shift = matrices[:, :, :3].transpose(0, 2, 1), matrices[:, None, :, 3]
            normals = unit.normals.reshape(-1, 3).astype(np.float32) @ np.linalg.inv(matrices[:, :, :3])
            blocks.append((
                (unit.triangles.reshape(-1, 3).astype(np.float32) @ linear + shift).reshape(-1, 3, 3),
                (normals / np.sqrt(np.einsum("...k,...k", normals, normals))[..., None]).reshape(-1, 3, 3),
                np.repeat(indices, len(unit.triangles)),
                (unit.edges.reshape(-1, 3).astype(np.float32) @ linear + shift).reshape(-1, 2, 3),
                np.repeat(indices, len(unit.edges)),
            ))  # fmt: skip
        return Mesh(*(np.concatenate(column) for column in zip(*blocks, strict=True)))


@dataclass
class Builder:
    """Adds parts in the current frame: x along the back of the object, y towards its front, z up."""

    parts: list[Part] = field(default_factory=list)
    lights: list[Light] = field(default_factory=list)
    obstacles: list[shapely.Polygon] = field(default_factory=list)
    lures: list[BaseGeometry] = field(default_factory=list)
    features: set[str] = field(default_factory=set)
    _origin: Point = (0.0, 0.0, 0.0)
    _angle: float = 0.0
    _surface: Surface = Surface.WALL
    _piece: int = 0
    _piece_count: int = 0

    @contextmanager
    def at(self, origin: Point = (0, 0, 0), angle: float = 0.0, surface: Surface | None = None) -> Iterator[None]:
        """A frame inside the current one. Naming a surface starts a new object of that class."""
        outer = self._origin, self._angle, self._surface, self._piece
        self._origin, self._angle = self.to_world(*origin), self._angle + angle
        if surface is not None:
            self._piece_count += surface >= Surface.DOOR
            self._surface, self._piece = surface, self._piece_count * (surface >= Surface.DOOR)
        yield
        self._origin, self._angle, self._surface, self._piece = outer

    @contextmanager
    def on_wall(self, wall: Wall, along: float = 0.0, surface: Surface | None = None) -> Iterator[None]:
        x, y = wall.at(along)
        with self.at((x, y, 0), atan2(wall.direction[1], wall.direction[0]), surface):
            yield

    def to_world(self, x: float, y: float, z: float) -> Point:
        c, s = cos(self._angle), sin(self._angle)
        return self._origin[0] + c * x - s * y, self._origin[1] + s * x + c * y, self._origin[2] + z

    def put(self, name: str, material: Material, centre: Point, size: Point, turn: float = 0, tilt: float = 0) -> None:
        """A shape that is tilted about x, its top leaning back, and then turned about z."""
        c, s, ct, st = cos(self._angle + turn), sin(self._angle + turn), cos(tilt), sin(tilt)
        (x, y, z), (w, d, h) = self.to_world(*centre), (max(abs(side), 1e-4) for side in size)
        matrix = (c * w, -s * ct * d, s * st * h, x), (s * w, c * ct * d, -c * st * h, y), (0, st * d, ct * h, z)
        self.parts.append(Part(name, matrix, material, self._surface, self._piece))

    def box(self, material: Material, x: Range, y: Range, z: Range, name: str = "box") -> None:
        centre = (x[0] + x[1]) / 2, (y[0] + y[1]) / 2, (z[0] + z[1]) / 2
        self.put(name, material, centre, (x[1] - x[0], y[1] - y[0], z[1] - z[0]))

    def flat(self, name: str, material: Material, corner: Point, first: Point, second: Point) -> None:
        """A "triangle" or a "square" between a corner and its two neighbours."""
        origin, a, b = (np.array(self.to_world(*spot)) for spot in (corner, first, second))
        matrix = np.column_stack([a - origin, b - origin, np.cross(a - origin, b - origin), origin])
        if np.abs(matrix[:, 2]).max() > 1e-6:
            self.parts.append(Part(name, tuple(map(tuple, matrix)), material, self._surface, self._piece))

    def frame(self, material: Material, x: Range, y: Range, z: Range, bar: float, bottom: bool = True) -> None:
        """Bars inside the rim of an upright rectangle."""
        for side in ((x[0], x[0] + bar), (x[1] - bar, x[1])):
            self.box(material, side, y, z)
        for level in ((z[1] - bar, z[1]), (z[0], z[0] + bar))[: 1 + bottom]:
            self.box(material, (x[0] + bar, x[1] - bar), y, level)

    def lamp(self, centre: Point, colour: Colour, power: float, radius: float = 0.06, down: bool = False) -> None:
        axes = np.diag([radius, radius, 0 if down else radius])
        tint = colour[0] * power, colour[1] * power, colour[2] * power
        self.lights.append(Light(self.to_world(*centre), axes, -UP * down, tint))

    def daylight(self, centre: Point, width: float, height: float, share: float) -> None:
        """An upright panel that lets a share of the sky's light in, towards +y."""
        along = np.array([cos(self._angle), sin(self._angle), 0])
        axes, power = np.array([along * width / 2, UP * height / 2, UP * 0]), share * width * height
        self.lights.append(Light(self.to_world(*centre), axes, np.cross(UP, along), (power, power, power), True))

"""A home's triangles, materials and lights as arrays that Mitsuba can trace.

Materials are rows of a table, not Mitsuba plugins, so every home runs the same compiled kernels.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from roomwright.scene.rooms import room_at
from roomwright.training.homes import Home
from roomwright.training.render.backend import dr, mi
from roomwright.training.render.daylight import VIEW_WIDTH, Daylight
from roomwright.training.render.patterns import Patterns

Array = Any  # a Dr.Jit array; its classes exist only once a variant is set
LIGHT_CHOICES = 512


def upload(values: np.ndarray) -> Array:
    return mi.Float(np.ascontiguousarray(values, np.float32).ravel())


def vector(table: Array, index: Array, active: Array = True) -> Array:
    return dr.gather(mi.Vector3f, table, index, active)


@dataclass
class Hit:
    """`normal` is smooth and faces the ray. Where `valid` is false, `emission` is the view outdoors."""

    valid: Array
    distance: Array
    position: Array
    normal: Array
    part: Array
    albedo: Array
    roughness: Array
    metal: Array
    emission: Array


class Stage:
    def __init__(self, home: Home, daylight: Daylight, patterns: Patterns, eye: np.ndarray, texture_size: int) -> None:
        self.home, self._daylight, self._texture_size = home, daylight, texture_size
        self.sun, self.towards_sun = (
            vector(upload(v), dr.opaque(mi.UInt32, 0)) for v in (daylight.sun, daylight.towards_sun)
        )
        self._view = upload(daylight.view)
        self._load_materials(patterns)
        self.light_for(eye)
        self.show()

    def show(self, without: np.ndarray | None = None) -> None:
        """`without` marks the parts to leave out."""
        mesh = self.home.mesh
        shown = np.arange(len(mesh.parts)) if without is None else np.flatnonzero(~without[mesh.parts])
        faces = mi.TensorXu(dr.arange(mi.UInt32, 3 * len(shown)), (len(shown), 3))
        shape = mi.Mesh(
            "home", faces, mi.TensorXf(upload(mesh.triangles[shown]), (3 * len(shown), 3)), face_normals=True
        )
        self.scene = mi.load_dict({"type": "scene", "home": shape})
        self._normals, self._parts = upload(mesh.normals[shown]), mi.UInt32(mesh.parts[shown].astype(np.uint32))

    def _load_materials(self, patterns: Patterns) -> None:
        materials = [part.material for part in self.home.parts]
        textured = {m: slot for slot, m in enumerate(dict.fromkeys(m for m in materials if m.pattern), start=1)}
        size = self._texture_size
        self._texels = upload(
            np.array([np.ones((size, size, 3), np.float32), *(patterns.albedo(m, size) for m in textured)])
        )
        self._colours = upload(np.array([(1, 1, 1) if m.pattern else m.colour for m in materials]))
        self._finishes = upload(np.array([(m.roughness, m.metal, m.glow) for m in materials]))
        self._mappings = upload(np.array([(textured.get(m, 0), size / m.size, m.seed % size) for m in materials]))

    def light_for(self, eye: np.ndarray) -> None:
        """Lists each light as often as it should be sampled: most often, the strong ones in the camera's room."""
        lights, room = self.home.lights, room_at(self.home.layout, eye)
        centres = np.array([light.centre for light in lights])
        power = np.array([np.array(light.power) * (self._daylight.sky if light.daylight else 1) for light in lights])
        near = [1.0 if room_at(self.home.layout, centre) is room else 0.12 for centre in centres]
        weight = np.sqrt(power.sum(axis=1)) * near / (4 + np.linalg.norm(centres - eye, axis=1))
        counts = np.ceil(weight / weight.sum() * LIGHT_CHOICES).astype(int)
        listed = np.repeat(np.arange(len(lights)), counts)
        self.light_count = dr.opaque(mi.Float, len(listed))
        self.light_centres = upload(centres[listed])
        self.light_axes = upload(np.array([light.axes for light in lights])[listed])
        self.light_normals = upload(np.array([light.normal for light in lights])[listed])
        self.light_power = upload((power * (len(listed) / counts)[:, None])[listed])

    def hit(self, origin: Array, direction: Array, active: Array = True) -> Hit:
        found = self.scene.ray_intersect_preliminary(mi.Ray3f(origin, direction), active=active)
        valid, corner, (u, v) = found.is_valid() & active, found.prim_index * 3, found.prim_uv
        corners = [vector(self._normals, corner + k, valid) for k in range(3)]
        normal = dr.select(valid, dr.normalize(corners[0] * (1 - u - v) + corners[1] * u + corners[2] * v), -direction)
        normal = dr.mulsign(normal, -dr.dot(normal, direction))
        distance = dr.select(valid, found.t, 100.0)
        position, part = origin + direction * distance, dr.gather(mi.UInt32, self._parts, found.prim_index, valid)
        albedo = vector(self._colours, part, valid) * self._texture(part, position, normal, valid)
        roughness, metal, glow = vector(self._finishes, part, valid)
        emission = dr.select(valid, albedo * glow, self._outdoors(direction, active & ~valid))
        return Hit(valid, distance, position, normal, part, albedo, dr.maximum(roughness, 0.02), metal > 0, emission)

    def _texture(self, part: Array, position: Array, normal: Array, valid: Array) -> Array:
        """Patterns are projected along the nearest axis, so they run on from one part to the next."""
        slot, density, shift = vector(self._mappings, part, valid)
        level, size = dr.abs(normal.z) > 0.7, self._texture_size
        x = dr.select(level | (dr.abs(normal.y) > dr.abs(normal.x)), position.x, position.y) * density + shift
        y = dr.select(level, position.y, -position.z) * density
        return bilinear(self._texels, mi.UInt32(slot) * size * size, x + 512 * size, y + 512 * size, size, size, valid)

    def _outdoors(self, direction: Array, active: Array) -> Array:
        x = (dr.atan2(direction.x, direction.y) * dr.inv_two_pi + 1) * VIEW_WIDTH
        y = dr.safe_acos(direction.z) * dr.inv_two_pi * VIEW_WIDTH
        return bilinear(self._view, 0, x, y, VIEW_WIDTH, VIEW_WIDTH // 2, active)


def bilinear(texels: Array, first: Array, x: Array, y: Array, width: int, height: int, active: Array) -> Array:
    column, row = mi.UInt32(x), mi.UInt32(y)
    rows = [
        dr.lerp(*(vector(texels, start + (column + k) % width, active) for k in (0, 1)), x - mi.Float(column))
        for start in (first + (row + k) % height * width for k in (0, 1))
    ]
    return dr.lerp(*rows, y - mi.Float(row))

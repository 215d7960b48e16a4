"""Path tracing on a stage.

Light is smooth and costly, so it is traced on a coarse grid of rays and denoised. It is then carried to a fine grid
along surfaces, and multiplied by their colours there.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from roomwright.training.render.backend import ON_GPU, denoised, dr, mi
from roomwright.training.render.stage import Array, Hit, Stage, upload, vector

BOUNCES = 3
CANDIDATE_LIGHTS = 3
OFFSET = 1.5e-3
ALBEDO_FLOOR = 0.03
MAX_WAVEFRONT = 2**23 if ON_GPU else 2**20
SUBPIXELS = ((0.125, 0.625), (0.375, 0.125), (0.625, 0.875), (0.875, 0.375))


@dataclass(frozen=True, eq=False)
class Camera:
    """`rays` gives the unit direction through points of the image, with x and y from 0 to 1."""

    position: np.ndarray
    width: int
    height: int
    rays: Callable[[Array, Array], Array]

    def look(
        self, stage: Stage, width: int, height: int, pixel: Array, within: tuple[Array, Array]
    ) -> tuple[Hit, Array]:
        x, y = (mi.Float(pixel % width) + within[0]) / width, (mi.Float(pixel // width) + within[1]) / height
        direction = self.rays(x, y)
        return stage.hit(vector(upload(self.position), dr.opaque(mi.UInt32, 0)), direction), direction


def panoramic_camera(position: np.ndarray, turn: float, width: int) -> Camera:
    """Sees the home as if it had been turned counter-clockwise by `turn` about the camera."""

    def rays(x: Array, y: Array) -> Array:
        lon, lat = (x - 0.5) * dr.two_pi + dr.opaque(mi.Float, turn), (0.5 - y) * dr.pi
        return mi.Vector3f(dr.cos(lat) * dr.sin(lon), dr.cos(lat) * dr.cos(lon), dr.sin(lat))

    return Camera(position, width, width // 2, rays)


def first_hits(stage: Stage, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
    """At each pixel's centre: the part seen, or -1 for outdoors, and its distance."""
    hit, _ = camera.look(
        stage, camera.width, camera.height, dr.arange(mi.UInt32, camera.width * camera.height), (0.5, 0.5)
    )
    part, distance = dr.select(hit.valid, mi.Int32(hit.part), -1), hit.distance
    dr.eval(part, distance)
    return part.numpy().reshape(camera.height, -1), distance.numpy().reshape(camera.height, -1)


def radiance(stage: Stage, camera: Camera, samples: int, coarseness: int, seed: int) -> np.ndarray:
    """(height, width, 3), linear. The same seed gives the same noise, with or without the furniture."""
    width, height = camera.width // coarseness, camera.height // coarseness
    coarse, direction = camera.look(stage, width, height, dr.arange(mi.UInt32, width * height), (0.5, 0.5))
    dr.eval(vars(coarse), direction)
    total = dr.zeros(mi.Vector3f, width * height)
    batch = max(1, min(samples, MAX_WAVEFRONT // (width * height)))
    passes = -(-samples // batch)
    for index in range(passes):
        pixel = dr.arange(mi.UInt32, width * height * batch) // batch
        start = Hit(**{name: dr.gather(type(value), value, pixel) for name, value in vars(coarse).items()})
        light = _paths(stage, start, dr.gather(mi.Vector3f, direction, pixel), seed * 1000 + index)
        dr.eval(light)  # or the paths are traced again for each channel
        total += mi.Vector3f(*(dr.block_sum(channel, batch) for channel in light))
        dr.eval(total)
    light, normal = (
        np.nan_to_num(dr.ravel(image).numpy()).reshape(height, width, 3)
        for image in (total / (batch * passes) / (coarse.albedo + ALBEDO_FLOOR), coarse.normal)
    )
    smooth = denoised(light, normal, carefully=samples >= 32)
    return _shade_finely(stage, camera, coarse, upload(smooth), width, height)


def _shade_finely(stage: Stage, camera: Camera, coarse: Hit, light: Array, width: int, height: int) -> np.ndarray:
    pixel = dr.arange(mi.UInt32, camera.width * camera.height)
    image = dr.zeros(mi.Vector3f, camera.width * camera.height)
    for subpixel in SUBPIXELS:
        dx, dy = (dr.opaque(mi.Float, value) for value in subpixel)
        hit, _ = camera.look(stage, camera.width, camera.height, pixel, (dx, dy))
        x = (mi.Float(pixel % camera.width) + dx) * (width / camera.width) - 0.5
        y = (mi.Float(pixel // camera.width) + dy) * (height / camera.height) - 0.5
        total, weights = mi.Vector3f(0), mi.Float(0)
        for column, row in ((dr.round(x) + i, dr.round(y) + j) for i in (-1, 0, 1) for j in (-1, 0, 1)):
            index = mi.UInt32(dr.clip(row, 0, height - 1)) * width + mi.UInt32(dr.clip(column, 0, width - 1))
            normal, position = (dr.gather(mi.Vector3f, table, index) for table in (coarse.normal, coarse.position))
            off_plane = dr.abs(dr.dot(position - hit.position, hit.normal)) / (0.004 * hit.distance)
            apart = 1.6 * (dr.square(column - x) + dr.square(row - y)) + 12 * (1 - dr.dot(normal, hit.normal))
            weight = dr.exp(-apart) / (1 + dr.square(off_plane))
            weight *= dr.select(dr.gather(mi.Bool, coarse.valid, index), 1, 1e-6)
            total, weights = total + weight * vector(light, index), weights + weight
        image += hit.emission + dr.select(
            hit.valid, total / dr.maximum(weights, 1e-30) * (hit.albedo + ALBEDO_FLOOR), 0
        )
        dr.eval(image)
    return dr.ravel(image).numpy().reshape(camera.height, camera.width, 3) / len(SUBPIXELS)


def _paths(stage: Stage, hit: Hit, direction: Array, seed: int) -> Array:
    """The light that leaves each first hit towards the camera, less what the surface emits itself."""
    sampler = mi.load_dict({"type": "independent"})
    sampler.seed(dr.opaque(mi.UInt32, seed % 2**32), dr.width(direction))
    light, carried = mi.Vector3f(0), mi.Vector3f(1)
    for bounce in range(BOUNCES - 1):
        direct = _direct_light(stage, hit, sampler)
        frame = mi.Frame3f(hit.normal)
        base = dr.select(hit.metal, hit.albedo, 0.04)
        grazing = dr.power(1 - dr.clip(-dr.dot(direction, hit.normal), 0, 1), 5) * dr.square(1 - hit.roughness)
        gloss = (base + (1 - base) * grazing) * dr.select(hit.metal | (hit.roughness < 0.65), 1, 0)
        # Highlights of lamps on metal are not traced, so rough metal keeps a diffuse share.
        matte = hit.albedo * dr.select(hit.metal, hit.roughness, 1 - gloss)
        light += dr.minimum(carried * matte * direct, 30 if bounce == 0 else 6)
        odds = dr.clip(dr.sqrt(dr.mean(gloss)) * 1.1, 0, 0.95)
        mirrored, spread = sampler.next_1d() < odds, sampler.next_2d()
        facet = mi.warp.square_to_beckmann(spread, dr.square(hit.roughness))
        scattered = frame.to_world(mi.warp.square_to_cosine_hemisphere(spread))
        direction = dr.select(mirrored, mi.reflect(-direction, frame.to_world(facet)), scattered)
        carried *= dr.select(mirrored, gloss / odds, matte / (1 - odds))
        active = hit.valid & (dr.dot(direction, hit.normal) > 0)
        hit = stage.hit(hit.position + OFFSET * hit.normal, direction, active)
        # Diffuse bounces take their light from the lamps and windows directly.
        light += dr.select(mirrored & active, dr.minimum(carried * hit.emission, 6), 0)
    # The bounces that are left out add about a geometric series.
    return light + dr.minimum(carried * hit.albedo * _direct_light(stage, hit, sampler) / (1 - 0.75 * hit.albedo), 6)


def _direct_light(stage: Stage, hit: Hit, sampler: Array) -> Array:
    """Irradiance over pi, from the sun or one light. Several are weighed, and one shadow ray settles it."""
    origin = hit.position + OFFSET * hit.normal
    chosen = stage.sun * dr.maximum(dr.dot(hit.normal, stage.towards_sun), 0)
    # The sun seldom gets in, so it is tried less often than its strength suggests.
    score = total = 0.06 * dr.mean(chosen)
    target = origin + 40 * stage.towards_sun + 0.3 * mi.warp.square_to_uniform_sphere(sampler.next_2d())
    for _ in range(CANDIDATE_LIGHTS):
        index = mi.UInt32(sampler.next_1d() * stage.light_count * 0.99999)
        spot = vector(stage.light_centres, index)
        for axis in range(3):
            spot += vector(stage.light_axes, index * 3 + axis) * (2 * sampler.next_1d() - 1)
        facing, towards = vector(stage.light_normals, index), dr.normalize(spot - origin)
        emitted = dr.select(dr.squared_norm(facing) > 0, dr.maximum(-dr.dot(facing, towards), 0), 1)
        falloff = dr.maximum(dr.dot(hit.normal, towards), 0) * emitted / (dr.squared_norm(spot - origin) + 0.04)
        arriving = vector(stage.light_power, index) * falloff / CANDIDATE_LIGHTS
        weight = dr.mean(arriving)
        total = total + weight
        better = sampler.next_1d() * total < weight
        chosen, score, target = (
            dr.select(better, *pair) for pair in ((arriving, chosen), (weight, score), (spot, target))
        )
    ray = mi.Ray3f(origin, dr.normalize(target - origin))
    ray.maxt = dr.norm(target - origin)
    lit = hit.valid & (score > 0)
    return dr.select(lit & ~stage.scene.ray_test(ray, active=lit), chosen * total / score * dr.inv_pi, 0)

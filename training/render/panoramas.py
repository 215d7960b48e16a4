"""A labelled panorama from somewhere in a home."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import shapely
from PIL import Image

from roomwright.scene import Layout, save
from roomwright.scene.rooms import room_at, rooms
from roomwright.scene.sight import Surface
from roomwright.training.homes import Home
from roomwright.training.homes.dice import Dice
from roomwright.training.render.daylight import Daylight
from roomwright.training.render.patterns import Patterns
from roomwright.training.render.stage import Stage
from roomwright.training.render.tracer import first_hits, panoramic_camera, radiance

LURE = 0.4  # how much likelier a room is chosen for each metre of outline of its lures


@dataclass(frozen=True, eq=False)
class Shot:
    """Where the camera stands, how far the home is turned about it, and the weather."""

    eye: np.ndarray
    turn: float
    daylight: Daylight


@dataclass(frozen=True, eq=False)
class Rendering:
    """`surfaces` holds a `Surface` per pixel and `pieces` an object's id. The layout is of the camera's room.

    `pictures` has the room "furnished", and may have it "empty", and "thinned" of the pieces that `taken` marks.
    """

    pictures: dict[str, np.ndarray]
    surfaces: np.ndarray
    pieces: np.ndarray
    taken: np.ndarray
    layout: Layout

    def write(self, folder: Path, suffix: str) -> None:
        masks = {"mask": self.surfaces == Surface.FURNITURE, "thinned_mask": self.taken}
        labels = {"classes": self.surfaces, "objects": self.pieces}
        for name, pixels in (labels | {name: mask.astype(np.uint8) * 255 for name, mask in masks.items()}).items():
            Image.fromarray(pixels).save(folder / f"{name}.png", compress_level=1)
        for name, pixels in self.pictures.items():
            Image.fromarray(pixels).save(folder / f"{name}{suffix}", compress_level=1, quality=96, subsampling=0)
        save(self.layout, folder / "layout.txt")


def draw_shot(home: Home) -> Shot:
    dice, loops = Dice(f"shot {home.seed}"), rooms(home.layout)
    lures = [sum(lure.length for lure in home.lures if room.polygon.distance(lure) < 0.3) for room in loops]
    odds = [room.polygon.area * (1 + LURE * length) for room, length in zip(loops, lures, strict=True)]
    floor = dice.choices(loops, odds)[0].polygon
    left, bottom, right, top = floor.bounds
    spots = shapely.points([(dice.uniform(left, right), dice.uniform(bottom, top)) for _ in range(400)])
    spots = spots[shapely.contains(floor, spots)]
    to_walls = shapely.distance(floor.boundary, spots)
    to_things = np.nan_to_num(shapely.distance(home.obstacles, spots), nan=1.0)
    # Photographers keep to the middle of a room, and clear of the furniture.
    weights = np.minimum(to_walls, 2.5) ** 2 * np.where((to_walls > 0.45) & (to_things > 0.3), 1, 1e-6)
    to_lures = [shapely.distance(lure, spots) for lure in home.lures if floor.distance(lure) < 0.3]
    weights *= np.exp(-np.maximum(np.min(to_lures, axis=0) - 2.5, 0)) if to_lures else 1
    spot = dice.choices(list(spots), list(weights))[0]
    lights = [light for light in home.lights if shapely.contains_xy(floor, *light.centre[:2])]
    lamps_on = any(not light.daylight for light in lights)
    sunny_side = next((np.arctan2(-light.normal[1], -light.normal[0]) for light in lights if light.daylight), 0.0)
    eye = np.array([spot.x, spot.y, dice.uniform(0.9, 1.8)])
    return Shot(eye, dice.uniform(0, 2 * np.pi), Daylight.draw(dice, lamps_on, sunny_side))


def render_panorama(
    home: Home, shot: Shot, patterns: Patterns, width: int = 1024, samples: int = 12, empty: bool = True
) -> Rendering:
    stage = Stage(home, shot.daylight, patterns, shot.eye, texture_size=int(np.clip(width // 6, 64, 512)))
    camera = panoramic_camera(shot.eye, shot.turn, width)
    parts, _ = first_hits(stage, camera)
    surfaces = np.append(home.surfaces, np.uint8(Surface.WINDOW))[parts]
    pieces = np.array([*(part.piece for part in home.parts), 0], np.uint16)[parts]
    furnished = radiance(stage, camera, samples, 2, home.seed)
    exposure = auto_exposure(furnished[surfaces != Surface.WINDOW])
    pictures, taken = {"furnished": developed(furnished * exposure)}, _some_furniture(home, parts)
    for name, without in {"empty": home.surfaces == Surface.FURNITURE, "thinned": taken}.items() if empty else ():
        stage.show(without)
        pictures[name] = developed(radiance(stage, camera, samples, 2, home.seed) * exposure)
    return Rendering(pictures, surfaces, pieces, np.append(taken, False)[parts], _seen_layout(home, shot))


def _some_furniture(home: Home, seen: np.ndarray) -> np.ndarray:
    """Marks the parts of a few pieces that are in view, and of whatever stands on them."""
    dice, pieces = Dice(f"thinning {home.seed}"), np.array([part.piece for part in home.parts])
    loose = home.surfaces == Surface.FURNITURE
    areas = np.bincount(pieces, np.bincount(seen.ravel() + 1, minlength=len(pieces) + 1)[1:] * loose)
    taken, centres = np.zeros(len(pieces), bool), np.array([part.matrix for part in home.parts])[:, :, 3]
    for piece in dice.choices(range(len(areas)), list(areas**0.6), k=dice.randint(1, 5)) if areas.any() else ():
        corners = home.mesh.triangles[pieces[home.mesh.parts] == piece].reshape(-1, 3)
        top, plan = corners[:, 2].max(), shapely.multipoints(corners[::3, :2]).convex_hull
        carried = (pieces > piece) & (centres[:, 2] > 0.25) & shapely.contains_xy(plan, *centres[:, :2].T)
        carried &= (top > 0.2) & (centres[:, 2] < top + 0.4)
        taken |= loose & np.isin(pieces, [piece, *pieces[carried]])
    return taken


def auto_exposure(colours: np.ndarray) -> np.ndarray:
    """Gains for red, green and blue: a middle grey, and half of the colour cast taken out, as cameras do."""
    mean = np.minimum(colours[::7], np.percentile(colours[::7], 92)).mean(axis=0) + 1e-6
    return 0.36 / np.sqrt(mean * mean.mean())


def developed(light: np.ndarray) -> np.ndarray:
    """8-bit colours, with highlights rolled off."""
    light = np.maximum(light, 0).astype(np.float32)
    return np.rint(255 * (light / np.sqrt(1 + light * light)) ** (1 / 2.2)).astype(np.uint8)


def _seen_layout(home: Home, shot: Shot) -> Layout:
    """The camera's room with the camera at the origin, and each of its doors on its own side of the wall."""
    room = room_at(home.layout, shot.eye)
    assert room is not None
    openings = []
    for wall in room.walls:
        for opening in home.layout.openings_in(wall):
            x, y = wall.at(float(np.mean(opening.span(wall))))
            openings.append(replace(opening, wall0=wall.id, wall1=None, position=(x, y, opening.position[2])))
    x, y, z = -shot.eye
    return Layout(room.walls, tuple(openings)).moved(shift=(x, y, z)).moved(shot.turn)

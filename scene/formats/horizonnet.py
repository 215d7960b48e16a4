"""HorizonNet's corners of one room in a level panorama: pixels in text, or shares of the image in JSON."""

import json
from pathlib import Path

import numpy as np

from roomwright.scene import sphere
from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats import Export, scenescript
from roomwright.scene.layout import Layout, loop_of_walls
from roomwright.scene.rooms import camera_room, chains

SIZE = np.array([1024, 512])
CAMERA_HEIGHT = 1.6
CEILING = 50.0


def parse_corners(text: str) -> Layout:
    pixels = []
    for number, line in scenescript.meant_lines(text):
        try:
            x, y = map(float, line.split())
        except ValueError as error:
            raise RoomwrightError(f"Line {number}: expected two numbers, x and y, but found {line[:30]!r}.") from error
        if not (-1 <= x <= SIZE[0] and 0 <= y < SIZE[1]):
            raise RoomwrightError(f"Line {number}: the corner lies outside a panorama of 1024 x 512 pixels.")
        pixels.append((x, y))
    return _room(np.array(pixels))


def parse_json(text: str) -> Layout:
    try:
        return _room(np.array(json.loads(text)["uv"], float).reshape(-1, 2) * SIZE)
    except json.JSONDecodeError as error:
        raise RoomwrightError(f"Line {error.lineno}: this is not JSON ({error.msg}).") from error
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise RoomwrightError('This is not HorizonNet\'s JSON: it has no list "uv" of corners.') from error


def _room(pixels: np.ndarray) -> Layout:
    """Each corner comes twice: at the ceiling, and then at the floor."""
    u, v = np.nan_to_num(pixels, posinf=0, neginf=0).T
    rays = sphere.directions(u, v, SIZE[0])
    above, below = rays[0::2], rays[1::2]
    if (
        len(rays) % 2
        or len(rays) < 6
        or not ((above[:, 2] > 1e-3) & (above[:, 2] < 0.9999) & (below[:, 2] < -1e-3)).all()
    ):
        raise RoomwrightError("Expected at least three corners, each first above the horizon and then below it.")
    corners = below[:, :2] * CAMERA_HEIGHT / -below[:, 2:]
    rise = np.median(np.linalg.norm(corners, axis=1) * above[:, 2] / np.linalg.norm(above[:, :2], axis=1))
    walls = loop_of_walls(corners[::-1], -CAMERA_HEIGHT, CAMERA_HEIGHT + rise)
    return Layout(tuple(walls), scale_is_estimated=True)


def write(layout: Layout, path: Path, _: Export) -> None:
    """It has no place for doors, windows or a scale."""
    if len(chains(layout)) != 1 or not (room := camera_room(layout)).closed:
        raise RoomwrightError("HorizonNet's files hold a single closed room, with the camera inside it.")
    x, y = np.repeat(room.corners[:0:-1], 2, axis=0).T
    pixels = np.column_stack(sphere.project(x, y, np.resize([room.ceiling, room.floor], len(x)), SIZE[0]))
    pixels = np.roll(pixels, -2 * pixels[::2, 0].argmin(), axis=0)
    if path.suffix.lower() == ".json":
        text = json.dumps({"z0": CEILING, "z1": CEILING * room.floor / room.ceiling, "uv": (pixels / SIZE).tolist()})
    else:
        text = "\n".join(f"{u:.3f} {v:.3f}" for u, v in pixels)
    path.write_text(text + "\n", newline="\n")

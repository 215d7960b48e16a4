"""Layouts and pictures whose right answers are known."""

from dataclasses import replace

import numpy as np
import trimesh
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from roomwright.scene import Layout, Opening, Panorama, sphere
from roomwright.scene.layout import loop_of_walls, point
from roomwright.scene.metrics import entity_distances
from roomwright.scene.planes import RoomPlanes
from roomwright.scene.rooms import chains
from roomwright.training.homes.dice import Dice
from roomwright.training.homes.openings import with_openings
from roomwright.training.homes.plan import draw_plan

# The outline of the sample's yellow armchair, in widths of the panorama.
ARMCHAIR = np.array([
    (0.697, 0.418), (0.699, 0.34), (0.71, 0.316), (0.79, 0.314), (0.808, 0.34), (0.836, 0.36), (0.836, 0.405),
    (0.8, 0.412),
])  # fmt: skip


def box(left=-2.0, bottom=-1.5, right=3.0, top=2.5, floor=-1.5, height=2.6, first_id=0):
    corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    return Layout(tuple(loop_of_walls(corners, floor, height, first_id)))


def two_rooms():
    """Walls 1 and 7 are the faces of a partition, with a door through it."""
    walls = box(0, 0, 4, 3, 0).walls + box(4.1, 0, 7, 3, 0, first_id=4).walls
    door = Opening("door", 1000, 1, 7, (4.0, 1.5, 1.0), 0.9, 2.0)
    return Layout(walls, (door, Opening("window", 2000, 0, None, (2.0, 0.0, 1.5), 1.2, 1.1)))


def _plan(seed):
    dice = Dice(seed)
    while (layout := with_openings(dice, draw_plan(dice, 1 + seed % 4))) is None:
        pass
    return layout.moved(dice.uniform(0, 6), (dice.around(50), dice.around(50), dice.around(2)))


plans = st.integers(0, 10_000).map(_plan)


def with_bent_corner(layout, wall, distance=0.45):
    """The corner at the wall's start pulled into the room, and the ids of the two walls that meet there."""
    chain = next(chain for chain in chains(layout) if wall in chain.walls)
    before = chain.walls[chain.walls.index(wall) - 1]
    corner = point(wall.ends[0] + distance * (wall.normal + before.normal), wall.floor)
    return layout.updated([replace(before, b=corner), replace(wall, a=corner)]), (before.id, wall.id)


def with_pushed_wall(layout, wall, distance=0.45):
    """The wall moved into the room with its openings, its corners sliding along its neighbours."""
    walls = next(chain.walls for chain in chains(layout) if wall in chain.walls)
    before, after = walls[walls.index(wall) - 1], walls[(walls.index(wall) + 1) % len(walls)]
    a, b = (
        point(end + side.direction * distance / (side.direction @ wall.normal), wall.floor)
        for end, side in zip(wall.ends, (before, after), strict=True)
    )
    carried = [
        replace(o, position=point(o.position[:2] + distance * wall.normal, o.position[2]))
        for o in layout.openings
        if o.wall0 == wall.id
    ]
    return layout.updated([replace(before, b=a), replace(wall, a=a, b=b), replace(after, a=b), *carried])


def longest_wall(layout):
    return max(layout.walls, key=lambda wall: wall.length)


def worst_gap(found, truth, kind="wall"):
    """How far the true entity that is worst matched lies from a found one."""
    return float(entity_distances(found, truth, kind).min(axis=0, initial=np.inf).max())


def tiled_room(width=1024):
    """A panorama of `box()`, with a tiled floor, striped walls and a plain ceiling."""
    planes, rays = RoomPlanes(box(), width), sphere.all_directions(2 * width)
    seen = RoomPlanes(box(), 2 * width).seen_at(np.arange(2 * width)[None], np.arange(width)[:, None])
    pixels = np.full(rays.shape, 225.0)
    for index, plane in enumerate(planes.planes):
        spots = plane.spots(rays[seen == index])
        if index == 0:
            pixels[seen == 0] = np.where((spots % 0.3 < 0.03).any(axis=1)[:, None], (70, 60, 50), (190, 160, 120))
        elif index > 1:
            pixels[seen == index] = np.where(spots[:, :1] % 0.2 < 0.06, (130, 160, 175), (200, 210, 215))
    return Panorama(sphere.resized(pixels.astype(np.uint8), width))


def disc(width, lon, lat, radius):
    """A mask of the directions within `radius` of one, all in degrees."""
    lon, lat = np.radians([lon, lat])
    centre = np.cos(lat) * np.sin(lon), np.cos(lat) * np.cos(lon), np.sin(lat)
    return sphere.all_directions(width) @ centre > np.cos(np.radians(radius))


def yellow_share(rgb, mask):
    red, green, blue = rgb[mask].astype(float).T
    return float(np.mean((blue < 0.38 * red) & (green > 0.62 * red)))


def tilted(image, degrees):
    """As a camera sees it that is turned about x and y."""
    turn = Rotation.from_rotvec([*degrees, 0], degrees=True).as_matrix()
    return sphere.look_at(image, sphere.all_directions(image.shape[1]) @ turn.T)


def gpano_xmp(tags, as_elements=False):
    attributes = "".join(f' GPano:{name}="{value}"' for name, value in tags.items())
    elements = "".join(f"<GPano:{name}>{value}</GPano:{name}>" for name, value in tags.items())
    return (
        '<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:GPano="http://ns.google.com/photos/1.0/panorama/"'
        f"{'>' + elements if as_elements else attributes + '>'}</rdf:Description></rdf:RDF></x:xmpmeta>"
        '<?xpacket end="w"?>\0'
    ).encode()


def box_cloud(count=30_000):
    """A laser scan of `box()`, with a bed and a chest in it."""
    shapes = [[(-2, -1.5, -1.5), (3, 2.5, 1.1)], [(0, 0, -1.5), (2, 1.6, -1)], [(-1.9, -1, -1.5), (-1.4, 0, -0.6)]]
    mesh = trimesh.util.concatenate([trimesh.creation.box(bounds=bounds) for bounds in shapes])
    return trimesh.sample.sample_surface(mesh, count, seed=0)[0] + np.random.default_rng(0).normal(0, 0.003, (count, 3))

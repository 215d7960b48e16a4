"""What builders and owners do to a plain room, and what misleads the eye about where its walls are."""

from dataclasses import replace

import numpy as np

from roomwright.scene.layout import Layout
from roomwright.scene.sight import Surface
from roomwright.training.homes.dice import Dice
from roomwright.training.homes.materials import BLACK, MIRROR, Material, Palette, any_colour
from roomwright.training.homes.model import Range
from roomwright.training.homes.openings import CLEARANCE, partitions, with_opening
from roomwright.training.homes.site import Site, footprint


def knocked_through(dice: Dice, layout: Layout) -> Layout:
    """With some inner doors opened up nearly to the ceiling, and hatches in some partitions."""
    for wall, other, start, end in partitions(layout):
        ceiling, room = min(wall.height, other.height), end - start - 2 * CLEARANCE
        doors = [door for door in layout.openings if (door.wall0, door.wall1) == (wall.id, other.id)]
        width = min(dice.uniform(1.0, 3.6), room)
        middle = start + CLEARANCE + width / 2 + dice.betavariate(0.6, 0.6) * (room - width)
        head = dice.choice([ceiling - dice.uniform(0.06, 0.3), min(dice.uniform(2.0, 2.4), ceiling - 0.1)])
        if doors and dice.chance(0.4):
            rest = layout.updated(without=[doors[0].id])
            opened = with_opening(rest, "door", wall, other, middle, width, 0.0, head)
            layout = layout if opened is rest else opened
        elif dice.chance(0.2):
            layout = with_opening(layout, "window", wall, other, middle, width, dice.uniform(0.75, 1.2), head)
    return layout


def alter(site: Site) -> None:
    changes = {
        "bulkhead": (0.2, _bulkheads), "ledge": (0.2, _ledge), "platform": (0.08, _platform),
        "second floor finish": (0.15, _floor_zone), "ceiling panel": (0.15, _ceiling_panel),
        "wall panel": (0.3, _wall_panels), "pipes": (0.1, _pipes), "large mirror": (0.22, _large_mirror),
    }  # fmt: skip
    for name, (probability, change) in changes.items():
        if site.dice.chance(probability):
            change(site)
            site.build.features.add(name)


def _finishes(site: Site) -> Palette:
    return Palette.draw(site.dice, tiled=False)


def _block(site: Site, material: Material, depth: Range, z: Range, surface: Surface, in_the_way: bool) -> None:
    """A box against a wall, along all or part of it, if there is room."""
    dice = site.dice
    for _ in range(6):
        wall = site.any_wall()
        x = dice.choice([0.01, dice.uniform(0, 0.4)]) * wall.length, dice.choice([0.99, 0.6]) * wall.length
        y = 0.001, dice.uniform(*depth)
        base = footprint(wall.ends[0], wall.direction, x, y)
        if site.is_free(base, z) if in_the_way else site.room.polygon.contains(base):
            if in_the_way:
                site.reserve(base, z)
            with site.build.on_wall(wall, surface=surface):
                site.build.box(material, x, y, z)
            return


def _bulkheads(site: Site) -> None:
    dice, palette = site.dice, site.palette
    material = dice.choice([palette.ceiling, palette.ceiling, palette.wall, palette.wood, BLACK])
    z = site.height - min(dice.uniform(0.12, 0.5), site.height - 2.15), site.height
    for _ in range(dice.randint(1, 5)):
        _block(site, material, (0.1, 0.8), z, Surface.CEILING, in_the_way=True)


def _ledge(site: Site) -> None:
    material = site.dice.choice([site.palette.wall, site.palette.cabinet, _finishes(site).accent])
    for _ in range(site.dice.randint(1, 3)):
        _block(site, material, (0.15, 0.7), (0, site.dice.uniform(0.35, 1.0)), Surface.FIXTURE, in_the_way=True)


def _platform(site: Site) -> None:
    material = site.dice.choice([site.palette.floor, _finishes(site).floor])
    _block(site, material, (0.8, 2.2), (0, site.dice.uniform(0.08, 0.25)), Surface.FIXTURE, in_the_way=False)


def _floor_zone(site: Site) -> None:
    material = site.dice.choice([_finishes(site).floor, site.palette.wall])
    _block(site, material, (0.8, 3.5), (0, 0.002), Surface.FLOOR, in_the_way=False)


def _ceiling_panel(site: Site) -> None:
    other, z = _finishes(site), (site.height - 0.004, site.height)
    _block(site, site.dice.choice([other.accent, other.floor]), (0.8, 4), z, Surface.CEILING, in_the_way=False)


def _wall_panels(site: Site) -> None:
    """Another finish on part of a wall makes an upright edge that is no corner, or a level one that is no ceiling."""
    dice = site.dice
    for _ in range(dice.randint(1, 3)):
        wall, material = site.any_wall(), dice.choice([_finishes(site).accent, Material(any_colour(dice))])
        x = np.sort([dice.choice([0.005, dice.random()]), dice.choice([0.995, dice.random()])]) * wall.length
        z = dice.choice([0.0, 0.0, site.height - dice.uniform(0.3, 0.8)]), site.height
        if site.is_free(footprint(wall.ends[0], wall.direction, tuple(x), (0.001, 0.01)), z):
            with site.build.on_wall(wall, surface=Surface.WALL):
                site.build.flat("square", material, (x[0], 4e-4, z[0]), (x[1], 4e-4, z[0]), (x[0], 4e-4, z[1]))


def _large_mirror(site: Site) -> None:
    """It shows a room that is not there, and looks like a doorway or a wall knocked through."""
    dice = site.dice
    for _ in range(6):
        wall = site.any_wall()
        width = min(dice.spread(0.6, 3.2), wall.length - 0.1)
        start = 0.05 + dice.betavariate(0.6, 0.6) * (wall.length - 0.1 - width)
        x, z = (
            (start, start + width),
            (dice.choice([0.03, 0.12, 0.85]), min(dice.uniform(1.9, 2.8), site.height - 0.05)),
        )
        base = footprint(wall.ends[0], wall.direction, x, (0.001, 0.045))
        if width > 0.5 and site.is_free(base, z):
            site.reserve(base, (1.1, z[1]))
            site.build.lures.append(base)
            with site.build.on_wall(wall, surface=Surface.FIXTURE):
                site.build.box(MIRROR, x, (0.001, 0.03), z)
                if dice.chance(0.6):
                    trim = dice.choice([BLACK, site.palette.wood, site.palette.trim, site.palette.metal])
                    site.build.frame(trim, x, (0.001, 0.045), z, dice.uniform(0.015, 0.08))
            return


def _pipes(site: Site) -> None:
    dice = site.dice
    material = dice.choice([site.palette.metal, replace(site.palette.ceiling, roughness=0.4)])
    for _ in range(dice.randint(1, 5)):
        wall, width, out = site.any_wall(), dice.spread(0.04, 0.3), dice.uniform(0.2, 1.5)
        if site.room.polygon.contains(footprint(wall.ends[0], wall.direction, (0.05, wall.length - 0.05), (0.1, out))):
            with site.build.on_wall(wall, surface=Surface.FIXTURE):
                centre = wall.length / 2, out, site.height - width / 2 - 0.03
                site.build.put("rod", material, centre, (width, width, wall.length), np.pi / 2, np.pi / 2)

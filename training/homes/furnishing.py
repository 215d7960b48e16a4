"""Which things go into which room, and where."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import atan2, cos, sin

import numpy as np

from roomwright.scene.sight import Surface
from roomwright.training.homes import built_ins, fittings, furniture
from roomwright.training.homes.materials import Palette
from roomwright.training.homes.model import Range
from roomwright.training.homes.site import Site, footprint

TRIES = 10


@dataclass(frozen=True)
class Item:
    """Ranges of size in metres. `free` is the chance of standing away from the walls; `hung` is the height on one."""

    make: Callable[[Site, float, float, float], None]
    width: Range
    depth: Range
    height: Range
    free: float = 0.0
    hung: Range = (0.0, 0.0)
    surface: Surface = Surface.FURNITURE


FIXED = Surface.FIXTURE
ITEMS = {
    "sofa": Item(furniture.sofa, (1.5, 2.6), (0.85, 1.0), (0.75, 0.95), free=0.25),
    "armchair": Item(furniture.sofa, (0.75, 1.0), (0.75, 0.9), (0.75, 1.05), free=0.7),
    "bed": Item(furniture.bed, (1.0, 2.0), (2.0, 2.2), (0.85, 1.4)),
    "chair": Item(furniture.chair, (0.42, 0.5), (0.42, 0.5), (0.8, 1.0), free=0.5),
    "coffee table": Item(furniture.table, (0.5, 1.2), (0.5, 0.7), (0.35, 0.55), free=0.85),
    "table": Item(furniture.table, (0.8, 2.0), (0.5, 0.9), (0.7, 0.9), free=0.4),
    "dining set": Item(furniture.dining_set, (1.0, 2.1), (1.6, 1.8), (0.8, 1.0), free=1.0),
    "desk": Item(furniture.desk, (1.1, 1.8), (1.2, 1.35), (1.15, 1.25), free=0.1),
    "sideboard": Item(furniture.cabinet, (0.8, 1.9), (0.38, 0.5), (0.65, 1.2)),
    "nightstand": Item(furniture.cabinet, (0.4, 0.55), (0.36, 0.45), (0.45, 0.6)),
    "wardrobe": Item(furniture.cabinet, (0.9, 2.2), (0.5, 0.62), (1.8, 2.25)),
    "television": Item(furniture.television, (1.2, 1.9), (0.36, 0.45), (1.1, 1.3)),
    "bookcase": Item(furniture.shelves, (0.6, 1.8), (0.28, 0.4), (1.0, 2.25)),
    "floor lamp": Item(furniture.standing_lamp, (0.35, 0.45), (0.45, 0.5), (1.4, 1.8), free=0.15),
    "plant": Item(furniture.plant, (0.5, 0.9), (0.6, 0.9), (0.7, 2.0), free=0.2),
    "pouffe": Item(furniture.pouffe, (0.4, 0.9), (0.4, 0.6), (0.35, 0.48), free=0.7),
    "boxes": Item(furniture.boxes, (0.4, 0.9), (0.4, 0.7), (0.25, 1.3), free=0.3),
    "contraption": Item(furniture.contraption, (0.4, 1.8), (0.4, 1.0), (0.4, 2.1), free=0.35),
    "canvas": Item(furniture.leaning_canvas, (0.5, 1.4), (0.2, 0.4), (0.7, 1.9), free=0.2),
    "clothes rail": Item(furniture.clothes_rail, (0.7, 1.4), (0.45, 0.5), (1.5, 1.8), free=0.2),
    "rug": Item(furniture.rug, (1.2, 3.2), (0.9, 2.3), (0.008, 0.014), free=1.0),
    "kitchen": Item(fittings.counter, (1.6, 3.6), (0.6, 0.64), (2.05, 2.28), surface=FIXED),
    "counter": Item(fittings.counter, (1.2, 2.6), (0.6, 0.8), (0.9, 0.9), free=0.2, surface=FIXED),
    "fridge": Item(fittings.fridge, (0.6, 0.9), (0.6, 0.68), (1.5, 2.0), surface=FIXED),
    "built-in wardrobe": Item(fittings.built_in_wardrobe, (1.4, 3.0), (0.55, 0.65), (2.0, 2.25), surface=FIXED),
    "bath": Item(fittings.bath, (1.5, 1.8), (0.7, 0.85), (0.5, 0.6), surface=FIXED),
    "basin": Item(fittings.basin, (0.6, 1.3), (0.45, 0.52), (1.7, 2.0), surface=FIXED),
    "toilet": Item(fittings.toilet, (0.38, 0.42), (0.65, 0.7), (0.75, 0.82), surface=FIXED),
    "fireplace": Item(fittings.fireplace, (1.1, 1.6), (0.22, 0.35), (1.0, 1.25), surface=FIXED),
    "crowded kitchen": Item(built_ins.crowded_kitchen, (2.0, 4.0), (0.6, 0.66), (1.95, 2.2), surface=FIXED),
    "staircase": Item(built_ins.staircase, (2.0, 3.4), (0.75, 1.1), (1.5, 2.2), surface=FIXED),
    "steps": Item(built_ins.steps, (0.9, 3.0), (0.6, 1.6), (0.35, 1.0), surface=FIXED),
    "picture": Item(fittings.picture, (0.3, 1.3), (0.03, 0.04), (0.3, 0.95), hung=(1.05, 1.55)),
    "mirror": Item(fittings.mirror, (0.4, 1.0), (0.035, 0.045), (0.7, 1.4), hung=(0.5, 1.1)),
    "screen": Item(fittings.screen, (0.9, 1.4), (0.05, 0.07), (0.55, 0.8), hung=(1.0, 1.4)),
    "clock": Item(fittings.clock, (0.25, 0.55), (0.04, 0.05), (0.55, 0.55), hung=(1.5, 1.9)),
    "towel": Item(fittings.hanging_cloth, (0.4, 0.9), (0.06, 0.09), (0.5, 0.9), hung=(0.7, 1.0)),
    "drape": Item(fittings.hanging_cloth, (1.0, 3.2), (0.1, 0.14), (2.1, 2.25), hung=(0.02, 0.04), surface=FIXED),
    "wall shelves": Item(furniture.shelves, (0.5, 1.5), (0.2, 0.28), (0.35, 0.8), hung=(1.2, 1.5)),
    "sconce": Item(fittings.sconce, (0.14, 0.18), (0.17, 0.2), (0.15, 0.2), hung=(1.6, 1.9), surface=FIXED),
    "socket": Item(fittings.white_box, (0.08, 0.16), (0.01, 0.02), (0.08, 0.08), hung=(0.25, 1.3), surface=FIXED),
    "air conditioner": Item(fittings.white_box, (0.7, 1.0), (0.2, 0.24), (0.26, 0.3), hung=(2.0, 2.3), surface=FIXED),
}

# The expected number of each item in a room of ordinary size, the large things first.
ANYWHERE = {
    "plant": 0.6, "boxes": 0.3, "chair": 0.3, "picture": 1.6, "mirror": 0.2, "clock": 0.12, "wall shelves": 0.25,
    "sconce": 0.3, "socket": 2, "air conditioner": 0.12,
}  # fmt: skip
CONTENTS: dict[str, dict[str, float]] = {
    "living room": {
        "sofa": 1.3, "television": 0.6, "fireplace": 0.2, "dining set": 0.3, "armchair": 1.3, "coffee table": 1.2,
        "bookcase": 0.7, "sideboard": 0.7, "floor lamp": 0.7, "pouffe": 0.4, "rug": 0.7, "drape": 0.1,
    },
    "bedroom": {
        "bed": 1, "built-in wardrobe": 0.3, "wardrobe": 0.6, "desk": 0.4, "nightstand": 1.5, "sideboard": 0.5,
        "armchair": 0.4, "clothes rail": 0.15, "rug": 0.5, "screen": 0.3, "drape": 0.15,
    },
    "kitchen": {"kitchen": 1.4, "counter": 1, "fridge": 0.9, "dining set": 0.7, "sideboard": 0.3},
    "study": {"desk": 1.6, "bookcase": 1.8, "built-in wardrobe": 0.2, "armchair": 0.5, "table": 0.5, "rug": 0.3},
    "studio": {
        "table": 1.2, "sofa": 0.4, "bookcase": 0.8, "canvas": 1.5, "boxes": 1.2, "chair": 1, "clothes rail": 0.4,
        "floor lamp": 0.8, "drape": 0.5, "picture": 3, "counter": 0.2, "plant": 1,
    },
    "bathroom": {"bath": 0.9, "basin": 1, "toilet": 0.9, "towel": 1.5},
    "corridor": {"built-in wardrobe": 0.2, "sideboard": 0.5, "clothes rail": 0.2, "rug": 0.2},
}  # fmt: skip


BUILT_IN = {"crowded kitchen": 0.3, "staircase": 0.12, "steps": 0.08}


def build_in(site: Site) -> None:
    """Each in a finish of its own."""
    for name, probability in BUILT_IN.items() if site.purpose != "bathroom" else ():
        cabinet = Palette.draw(site.dice, tiled=False).cabinet
        own = replace(site, palette=replace(site.palette, cabinet=cabinet))
        if site.dice.chance(probability) and any(_place(own, ITEMS[name]) for _ in range(TRIES)):
            site.build.features.add(name)
            site.build.lures.append(site.build.obstacles[-1])


def furnish(site: Site) -> None:
    dice = site.dice
    fullness = dice.weighted({0.05: 1, 0.5: 1.5, 1.0: 5, 1.8: 2.5}) * max(1.0, site.room.polygon.area / 22) ** 0.7
    contents = CONTENTS[site.purpose]
    for name, expected in (contents | {k: v for k, v in ANYWHERE.items() if k not in contents}).items():
        wanted = int(expected * fullness + dice.random())
        for _ in range(min(wanted, 1) if name in ("bed", "toilet", "bath", "rug", "fireplace") else wanted):
            if any(_place(site, ITEMS[name]) for _ in range(TRIES)):
                site.build.features.add(name)


def crowd(site: Site) -> None:
    """More of anything, until in some rooms hardly any of the wall's foot shows."""
    dice = site.dice
    things = {
        "contraption": 4,
        "table": 2,
        "desk": 2,
        "sideboard": 2,
        "sofa": 1,
        "bookcase": 1,
        "chair": 2,
        "picture": 3,
    }
    for _ in range(int(dice.weighted({0.0: 4, 0.15: 3, 0.5: 2, 1.0: 1}) * site.room.polygon.length)):
        name = dice.weighted(things)
        if any(_place(site, ITEMS[name]) for _ in range(3)):
            site.build.features.add(name)


def _place(site: Site, item: Item) -> bool:
    dice, wall = site.dice, site.any_wall()
    w, d, h = (dice.uniform(*limits) for limits in (item.width, item.depth, item.height))
    if w > wall.length - 0.04:
        return False
    along = w / 2 + 0.02 + dice.betavariate(0.7, 0.7) * (wall.length - w - 0.04)
    z, angle = dice.uniform(*item.hung), atan2(wall.direction[1], wall.direction[0])
    gap = 0.002 if z or item.surface == FIXED else dice.uniform(0.02, 0.12)
    if dice.chance(item.free):
        gap = dice.uniform(0.4, 0.5 * site.room.polygon.area**0.5 + 0.4)
        angle += dice.weighted({0.0: 3, dice.around(0.8): 1.5 * (w < 1.3), np.pi: 0.7})
    origin = wall.at(along) + gap * wall.normal
    base = footprint(origin, np.array([cos(angle), sin(angle)]), (-w / 2, w / 2), (0, d))
    # Things may stand on a rug, and what stands on a low cabinet needs room above it.
    levels = (-1.0, -0.5) if h < 0.02 else (z, min(z + h + 0.3 * (z == 0), max(site.height, z + h)))
    if not site.is_free(base, levels):
        return False
    site.reserve(base, levels)
    if z < 0.1 and h > 0.02:
        site.build.obstacles.append(base)
    with site.build.at((origin[0], origin[1], z), angle, item.surface):
        item.make(site, w, d, h)
    return True

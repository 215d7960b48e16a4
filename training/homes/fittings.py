"""What is fixed in place: kitchens, bathrooms, built-in wardrobes, and what hangs on walls and ceilings."""

from math import cos, pi, sin

import numpy as np
import shapely

from roomwright.scene.sight import Surface
from roomwright.training.homes import materials
from roomwright.training.homes.furniture import clutter, divisions, fronts
from roomwright.training.homes.materials import BLACK, MIRROR, PORCELAIN, SCREEN, Material, pale
from roomwright.training.homes.site import Site


def counter(site: Site, w: float, d: float, h: float) -> None:
    build, dice, x = site.build, site.dice, (-w / 2, w / 2)
    worktop = dice.choice([site.palette.wood, materials.patterned(dice, "marble", materials.grey(dice), 1, 0.2)])
    build.box(BLACK, (x[0] + 0.01, x[1] - 0.01), (0, d - 0.08), (0, 0.1))
    fronts(site, site.palette.cabinet, x, d - 0.03, (0.1, 0.86), (0.55, dice.choice([0.25, 0.76])))
    build.box(worktop, x, (0, d), (0.86, 0.9))
    build.put("box", SCREEN, (w / 4, d / 2, 0.903), (min(0.55, w / 3), d * 0.75, 0.008))
    _tap(site, -w / 4, 0.9)
    clutter(site, (0.1 - w / 2, w / 2 - 0.1), (0.12, 0.25), 0.9, dice.randint(0, int(3 * w)))
    if h > 1.5:
        build.box(materials.patterned(dice, "tiles", pale(dice), 0.8, 0.2), x, (0, 0.02), (0.9, 1.45))
        fronts(site, site.palette.cabinet, x, 0.34, (1.45, h), (0.5, 1.0))


def _tap(site: Site, x: float, z: float) -> None:
    site.build.put("rod", site.palette.metal, (x, 0.07, z + 0.12), (0.025, 0.025, 0.24))
    site.build.put("rod", site.palette.metal, (x, 0.15, z + 0.23), (0.02, 0.02, 0.17), tilt=pi / 2)


def fridge(site: Site, w: float, d: float, h: float) -> None:
    fronts(site, site.dice.choice([PORCELAIN, site.palette.metal]), (-w / 2, w / 2), d, (0, h), (w, h / 2))


def built_in_wardrobe(site: Site, w: float, d: float, h: float) -> None:
    """Often finished like the walls, and nearly as high."""
    material = site.dice.choice([site.palette.wall, site.palette.trim, site.palette.cabinet])
    top = min(site.height - 0.02, h + site.dice.uniform(0, 0.6))
    fronts(site, material, (-w / 2, w / 2), d, (0, top), (site.dice.uniform(0.5, 0.9), 3.0))


def bath(site: Site, w: float, d: float, h: float) -> None:
    side = site.dice.choice([PORCELAIN, site.palette.wall, site.palette.accent])
    for y in ((0, 0.08), (d - 0.08, d)):
        site.build.box(side, (-w / 2, w / 2), y, (0, h))
    for x in ((-w / 2, 0.1 - w / 2), (w / 2 - 0.1, w / 2)):
        site.build.box(side, x, (0.08, d - 0.08), (0, h))
    site.build.box(PORCELAIN, (0.02 - w / 2, w / 2 - 0.02), (0.02, d - 0.02), (0.05, h + 0.02), "bowl")
    _tap(site, 0, h)


def basin(site: Site, w: float, d: float, h: float) -> None:
    fronts(site, site.palette.cabinet, (-w / 2, w / 2), d, (site.dice.choice([0, 0.3]), 0.76), (0.45, 0.7))
    site.build.box(PORCELAIN, (-0.24, 0.24), (0.08, d), (0.76, 0.88), "bowl")
    _tap(site, 0, 0.76)
    site.build.box(MIRROR, (-w / 2, w / 2), (0, 0.02), (1.1, h))


def toilet(site: Site, w: float, d: float, h: float) -> None:
    site.build.box(PORCELAIN, (-w / 2, w / 2), (0, 0.2), (0.35, h), "padded")
    site.build.box(PORCELAIN, (0.02 - w / 2, w / 2 - 0.02), (0.12, d), (0, 0.4), "bowl")
    site.build.box(PORCELAIN, (0.01 - w / 2, w / 2 - 0.01), (0.14, d), (0.4, 0.43), "disc")


def fireplace(site: Site, w: float, d: float, h: float) -> None:
    stone = site.dice.choice([site.palette.trim, materials.patterned(site.dice, "brick", pale(site.dice), 1.2)])
    site.build.frame(stone, (0.05 - w / 2, w / 2 - 0.05), (0, d - 0.05), (0, h - 0.05), 0.24, bottom=False)
    site.build.box(BLACK, (0.1 - w / 2, w / 2 - 0.1), (0, 0.03), (0, h - 0.1))
    site.build.box(site.palette.wood, (-w / 2, w / 2), (0, d), (h - 0.05, h))
    clutter(site, (0.1 - w / 2, w / 2 - 0.1), (d / 2, d / 2), h, 3)


def picture(site: Site, w: float, d: float, h: float) -> None:
    dice = site.dice
    site.build.frame(dice.choice([BLACK, site.palette.wood, site.palette.trim]), (-w / 2, w / 2), (0, d), (0, h), 0.025)
    mount = dice.choice([0.02, 0.07])
    site.build.box(PORCELAIN, (0.02 - w / 2, w / 2 - 0.02), (0, d * 0.5), (0.02, h - 0.02))
    art = materials.patterned(dice, "art", materials.WHITE, max(w, h) * 1.3)
    site.build.box(art, (mount - w / 2, w / 2 - mount), (0, d * 0.6), (mount, h - mount))


def mirror(site: Site, w: float, d: float, h: float) -> None:
    site.build.frame(site.palette.wood, (-w / 2, w / 2), (0, d), (0, h), 0.035)
    site.build.box(MIRROR, (0.03 - w / 2, w / 2 - 0.03), (0, d * 0.8), (0.03, h - 0.03))


def screen(site: Site, w: float, d: float, h: float) -> None:
    site.build.box(SCREEN, (-w / 2, w / 2), (0.02, d), (0, h))


def white_box(site: Site, w: float, d: float, h: float) -> None:
    """A switch, a socket or an air conditioner."""
    site.build.box(PORCELAIN, (-w / 2, w / 2), (0, d), (0, h), "padded" if w > 0.3 else "box")


def clock(site: Site, w: float, d: float, h: float) -> None:
    site.build.put("disc", site.palette.metal, (0, d / 3, h / 2), (w, w, d * 0.6), tilt=pi / 2)
    site.build.put("disc", PORCELAIN, (0, d / 2, h / 2), (w * 0.88, w * 0.88, d * 0.6), tilt=pi / 2)


def hanging_cloth(site: Site, w: float, d: float, h: float) -> None:
    material = materials.cloth(site.dice)
    for x in divisions((-w / 2, w / 2), 0.5):
        site.build.box(material, x, (0.02, d), (0, h), "pleats")


def sconce(site: Site, w: float, d: float, h: float) -> None:
    site.build.box(Material(site.palette.lamplight, glow=2.0), (-w / 2, w / 2), (0.02, d), (0, h), "shade")
    site.build.lamp((0, d / 2 + 0.01, h / 2), site.palette.lamplight, 0.3, 0.02)


def ceiling_lights(site: Site, lit: bool) -> None:
    build, dice, colour, top = site.build, site.dice, site.palette.lamplight, site.height
    style = dice.weighted({"dome": 3, "pendant": 3, "spots": 2.5, "strips": 1 + 3 * (top > 3), "chandelier": 1.2})
    spacing = dice.uniform(1.2, 2.2) if style == "spots" else dice.uniform(2.5, 4.5)
    left, bottom, right, far = site.room.polygon.bounds
    inside = site.room.polygon.buffer(-0.4)
    grid: list[tuple[float, ...]] = [
        (sum(x) / 2, sum(y) / 2) for x in divisions((left, right), spacing) for y in divisions((bottom, far), spacing)
    ]
    spots = [spot for spot in grid if shapely.contains_xy(inside, *spot)] or [inside.representative_point().coords[0]]
    power = site.room.polygon.area / len(spots) * dice.uniform(0.08, 0.2) * lit
    glass = Material(colour, glow=5.0) if lit else PORCELAIN
    drop, turn = min(dice.uniform(0.35, 1.0), top - 2.05), dice.choice([0, pi / 2])
    pendant = dice.choice(["shade", "ball"])
    build.features.add(f"{style} light")
    for x, y in spots:
        with build.at((float(x), float(y), top), turn, Surface.FIXTURE):
            if style in ("pendant", "chandelier"):
                build.put("rod", site.palette.metal, (0, 0, -drop / 2), (0.014, 0.014, drop))
                build.put("rod", site.palette.metal, (0, 0, -0.015), (0.11, 0.11, 0.03))
            if style == "pendant":
                build.put(pendant, Material(colour, glow=1.5) if lit else glass, (0, 0, -drop), (0.36, 0.36, 0.3))
            elif style == "chandelier":
                for angle in np.arange(6) * pi / 3:
                    arm = 0.15 * cos(angle), 0.15 * sin(angle), -drop
                    build.put("box", site.palette.metal, arm, (0.3, 0.015, 0.015), angle)
                    build.put("taper", glass, (2 * arm[0], 2 * arm[1], 0.05 - drop), (0.08, 0.08, 0.1))
            else:
                size = {"dome": (0.38, 0.38, 0.16), "spots": (0.1, 0.1, 0.012), "strips": (1.3, 0.12, 0.1)}[style]
                build.put({"dome": "ball", "spots": "rod", "strips": "box"}[style], glass, (0, 0, 0), size)
            if lit:
                z = {"dome": -0.3, "spots": -0.02, "strips": -0.25}.get(style, -drop - 0.26)
                build.lamp((0, 0, z), colour, power * (2.5 if style == "spots" else 1), 0.09, down=style == "spots")

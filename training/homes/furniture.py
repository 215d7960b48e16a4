"""Loose furniture. Each maker builds around x = 0, from its back at y = 0, within a width, depth and height."""

from dataclasses import replace
from itertools import pairwise
from math import cos, pi, sin

import numpy as np

from roomwright.scene.sight import Surface
from roomwright.training.homes import materials
from roomwright.training.homes.materials import BLACK, SCREEN, Material, any_colour, cloth, hsv, pale
from roomwright.training.homes.model import Range
from roomwright.training.homes.site import Site


def divisions(span: Range, step: float) -> list[Range]:
    edges = np.linspace(*span, max(1, round((span[1] - span[0]) / step)) + 1).tolist()
    return list(pairwise(edges))


def legs(site: Site, material: Material, w: float, d: float, h: float, girth: float = 0.045) -> None:
    name = site.dice.choice(["box", "taper", "rod"])
    for x in (girth - w / 2, w / 2 - girth):
        for y in (girth, d - girth):
            site.build.put(name, material, (x, y, h / 2), (girth, girth, h))


def clutter(site: Site, x: Range, y: Range, z: float, count: int, tallest: float = 0.35) -> None:
    dice = site.dice
    site.build.features.add("clutter")
    for _ in range(count):
        name = dice.choice(["box", "box", "vase", "rod", "bowl", "taper"])
        w, h = dice.uniform(0.06, 0.2), min(dice.uniform(0.04, 0.09 if name == "bowl" else 0.32), tallest)
        material = Material(any_colour(dice), roughness=dice.uniform(0.2, 0.7))
        with site.build.at(surface=Surface.FURNITURE):
            site.build.put(name, material, (dice.uniform(*x), dice.uniform(*y), z + h / 2), (w, w, h), dice.random())


def sofa(site: Site, w: float, d: float, h: float) -> None:
    build, dice = site.build, site.dice
    cover = site.palette.upholstery if dice.chance(0.6) else cloth(dice)
    lift, arm, arm_top = dice.uniform(0.04, 0.18), dice.uniform(0.09, 0.2), dice.uniform(0.54, 0.66)
    legs(site, site.palette.wood, w, d, lift + 0.02)
    build.box(cover, (0.02 - w / 2, w / 2 - 0.02), (0.02, d - 0.03), (lift, 0.33), "padded")
    build.box(cover, (-w / 2, w / 2), (0, 0.2), (lift, h - 0.08), "padded")
    for x in ((-w / 2, arm - w / 2), (w / 2 - arm, w / 2)):
        build.box(cover, x, (0.02, d - 0.02), (lift, arm_top), "padded")
    for left, right in divisions((arm - w / 2, w / 2 - arm), 0.7):
        build.box(cover, (left, right), (0.18, d), (0.31, 0.47), "padded")
        build.put(
            "cushion", cover, ((left + right) / 2, 0.26, (h + 0.42) / 2), (right - left + 0.03, 0.2, h - 0.42), 0, 0.2
        )
    pillow = cloth(dice)
    for side in (-1, 1)[: dice.randint(0, 1 + (w > 1.2))]:
        build.put("cushion", pillow, (side * (w / 2 - arm - 0.22), 0.44, 0.64), (0.42, 0.14, 0.4), side * 0.35, 0.4)


def bed(site: Site, w: float, d: float, h: float) -> None:
    build, dice = site.build, site.dice
    frame, linen = dice.choice([site.palette.wood, site.palette.upholstery]), Material(pale(dice), roughness=0.9)
    duvet, top = dice.choice([linen, cloth(dice)]), dice.uniform(0.48, 0.62)
    legs(site, site.palette.wood, w, d, 0.15, 0.06)
    build.box(frame, (-w / 2, w / 2), (0, 0.07), (0.1, h), dice.choice(["box", "padded"]))
    build.box(frame, (0.03 - w / 2, w / 2 - 0.03), (0.05, d - 0.03), (0.12, 0.3))
    build.box(linen, (0.04 - w / 2, w / 2 - 0.04), (0.07, d - 0.04), (0.28, top), "padded")
    build.box(duvet, (-w / 2, w / 2), (0.6, d), (dice.uniform(0.03, 0.3), top + 0.05), "padded")
    if dice.chance(0.5):
        build.box(cloth(dice), (-w / 2 - 0.015, w / 2 + 0.015), (d - 0.8, d - 0.2), (0.2, top + 0.065), "padded")
    for left, right in divisions((0.05 - w / 2, w / 2 - 0.05), 0.75):
        build.put("cushion", linen, ((left + right) / 2, 0.3, top + 0.12), (right - left - 0.04, 0.45, 0.16), 0, -0.5)


def chair(site: Site, w: float, d: float, h: float, seat: Material | None = None) -> None:
    build, wood = site.build, site.palette.wood
    legs(site, wood, w, d, 0.43, 0.032)
    build.box(seat or site.palette.upholstery, (-w / 2, w / 2), (0, d), (0.42, 0.47), "padded")
    for x in (0.03 - w / 2, w / 2 - 0.03):
        build.put("rod", wood, (x, 0.01, (h + 0.43) / 2), (0.03, 0.03, h - 0.43), tilt=0.1)
    build.put("padded", seat or wood, (0, 0.01, h - 0.1), (w, 0.035, 0.22), tilt=0.1)


def office_chair(site: Site, w: float, d: float, h: float) -> None:
    build, cover = site.build, site.dice.choice([BLACK, site.palette.upholstery])
    for turn in np.arange(5) * 2 * pi / 5:
        build.put("box", BLACK, (0.15 * cos(turn), d / 2 + 0.15 * sin(turn), 0.05), (0.3, 0.04, 0.05), turn)
    build.put("rod", site.palette.metal, (0, d / 2, 0.25), (0.05, 0.05, 0.42))
    build.put("cushion", cover, (0, d / 2, 0.48), (w * 0.85, d * 0.85, 0.1))
    build.put("cushion", cover, (0, 0.08, (h + 0.52) / 2), (w * 0.8, 0.09, h - 0.52), tilt=0.12)


def table(site: Site, w: float, d: float, h: float) -> None:
    build, dice = site.build, site.dice
    top = dice.choice([site.palette.wood, site.palette.cabinet])
    if abs(w - d) < 0.25 and dice.chance(0.6):
        build.box(top, (-w / 2, w / 2), (0, d), (h - 0.03, h), "disc")
        build.put("rod", site.palette.metal, (0, d / 2, h / 2 - 0.01), (0.06, 0.06, h - 0.02))
        build.put("disc", site.palette.metal, (0, d / 2, 0.012), (w * 0.55, w * 0.55, 0.024))
    else:
        build.box(top, (-w / 2, w / 2), (0, d), (h - dice.uniform(0.025, 0.06), h))
        legs(site, dice.choice([top, site.palette.metal]), w, d, h - 0.02)
    clutter(site, (-w / 4, w / 4), (d * 0.3, d * 0.7), h, dice.randint(0, 2 + int(2 * w)))


def dining_set(site: Site, w: float, d: float, h: float) -> None:
    with site.build.at((0, 0.4, 0)):
        table(site, w, d - 0.8, 0.75)
    seat = site.dice.choice([site.palette.wood, cloth(site.dice)])
    for left, right in divisions((0.08 - w / 2, w / 2 - 0.08), 0.62):
        for y, turn in ((0.06, 0.0), (d - 0.06, pi)):
            with site.build.at(((left + right) / 2, y, 0), turn + site.dice.around(0.12), Surface.FURNITURE):
                chair(site, 0.43, 0.44, h, seat)


def desk(site: Site, w: float, d: float, h: float) -> None:
    table(site, w, 0.65, 0.74)
    with site.build.at(surface=Surface.FURNITURE):
        site.build.put("box", SCREEN, (0, 0.15, h - 0.17), (0.58, 0.025, 0.34))
        site.build.put("box", BLACK, (0, 0.13, 0.84), (0.08, 0.03, 0.2))
    with site.build.at((site.dice.around(0.15), d - 0.1, 0), pi + site.dice.around(0.35), Surface.FURNITURE):
        office_chair(site, 0.58, 0.58, 1.0)


def fronts(site: Site, material: Material, x: Range, d: float, z: Range, step: Range) -> None:
    """A carcass with doors or drawers, of about `step` wide and high."""
    build, handles = site.build, site.dice.chance(0.75)
    build.box(material, x, (0, d - 0.02), z)
    for left, right in divisions(x, step[0]):
        for low, high in divisions(z, step[1]):
            build.box(material, (left + 0.004, right - 0.004), (d - 0.02, d), (low + 0.004, high - 0.004))
            if handles:
                drawer = high - low < right - left
                centre = (left + right) / 2 if drawer else right - 0.05, d + 0.012, (low + high) / 2
                build.put("box", site.palette.metal, centre, (0.14, 0.02, 0.014) if drawer else (0.014, 0.02, 0.16))


def cabinet(site: Site, w: float, d: float, h: float) -> None:
    dice = site.dice
    material, lift = dice.choice([site.palette.cabinet, site.palette.wood]), dice.choice([0.02, 0.14])
    legs(site, material, w, d, lift)
    fronts(site, material, (-w / 2, w / 2), d, (lift, h), (0.55, h if h > 1.4 else dice.choice([0.22, h])))
    if h < 1.4:
        if dice.chance(0.35):
            with site.build.at((w / 2 - 0.17, d / 2 - 0.14, h), surface=Surface.FURNITURE):
                standing_lamp(site, 0.28, 0.28, 0.48)
        clutter(site, (0.1 - w / 2, w / 2 - 0.2), (0.12, d - 0.12), h, dice.randint(0, 1 + int(3 * w)))


def television(site: Site, w: float, d: float, h: float) -> None:
    fronts(site, site.palette.cabinet, (-w / 2, w / 2), d, (0, 0.42), (0.6, 0.42))
    with site.build.at(surface=Surface.FURNITURE):
        site.build.box(SCREEN, (-0.4 * w, 0.4 * w), (0.14, 0.18), (0.49, h))
        site.build.box(BLACK, (-0.15, 0.15), (0.08, 0.17), (0.42, 0.5))


def shelves(site: Site, w: float, d: float, h: float) -> None:
    build, dice = site.build, site.dice
    material = dice.choice([site.palette.cabinet, site.palette.wood, site.palette.metal])
    build.frame(material, (-w / 2, w / 2), (0, d), (0, h), 0.025)
    if dice.chance(0.6):
        build.box(material, (0.02 - w / 2, w / 2 - 0.02), (0.002, 0.012), (0, h - 0.01))
    books = [Material(any_colour(dice)) for _ in range(6)]
    for low, high in divisions((0.03, h - 0.03), 0.36):
        build.box(material, (0.025 - w / 2, w / 2 - 0.025), (0.004, d - 0.004), (low - 0.01, low + 0.01))
        x, end = 0.03 - w / 2, w * dice.uniform(-0.5, 0.5) - 0.09
        while x < end:
            spine, tall = dice.uniform(0.025, 0.06), (high - low) * dice.uniform(0.55, 0.85)
            build.box(dice.choice(books), (x, x + spine - 0.002), (0.03, d * dice.uniform(0.7, 0.9)), (low, low + tall))
            x += spine
        if x < w / 2 - 0.3:
            clutter(site, (x + 0.1, w / 2 - 0.14), (d / 2, d / 2), low + 0.01, dice.randint(0, 2), (high - low) * 0.8)


def standing_lamp(site: Site, w: float, d: float, h: float) -> None:
    build, lit, light = site.build, site.dice.chance(0.6), site.palette.lamplight
    build.put("disc", site.palette.metal, (0, d / 2, 0.012), (w * 0.6, w * 0.6, 0.024))
    build.put("rod", site.palette.metal, (0, d / 2, (h - w * 0.6) / 2), (0.022, 0.022, h - w * 0.6))
    shade = Material(light, glow=1.2) if lit else Material(pale(site.dice))
    build.put("shade", shade, (0, d / 2, h - w * 0.33), (w, w, w * 0.66))
    if lit:
        build.lamp((0, d / 2, h - w * 0.3), light, 0.5, 0.03)


def plant(site: Site, w: float, d: float, h: float) -> None:
    build, dice = site.build, site.dice
    pot, leaf = min(0.36, h * 0.35), min(w * 0.5, dice.uniform(0.16, 0.4))
    green = Material(hsv(dice.uniform(0.24, 0.36), dice.uniform(0.45, 0.7), dice.uniform(0.28, 0.5)), roughness=0.4)
    build.put("taper", Material(any_colour(dice)), (0, d / 2, pot / 2), (pot * 0.9, pot * 0.9, pot))
    build.put("rod", site.palette.wood, (0, d / 2, h * 0.45), (0.018, 0.018, h * 0.85))
    for _ in range(int(14 * h / leaf)):
        turn, reach = dice.uniform(0, 2 * pi), dice.uniform(leaf * 0.4, max(leaf * 0.5, (w - leaf) / 2))
        centre = -reach * sin(turn), d / 2 + reach * cos(turn), dice.uniform(pot + leaf / 2, h - leaf / 3)
        build.put("leaf", green, centre, (leaf * 0.45, leaf, leaf * 0.15), turn, dice.uniform(-0.4, 1.0))


def pouffe(site: Site, w: float, d: float, h: float) -> None:
    site.build.box(cloth(site.dice), (-w / 2, w / 2), (0, d), (0, h), site.dice.choice(["cushion", "padded", "disc"]))


def boxes(site: Site, w: float, d: float, h: float) -> None:
    dice = site.dice
    for low, high in divisions((0, h), 0.35):
        material = Material(dice.choice([materials.timber, any_colour])(dice))
        size = w * dice.uniform(0.6, 0.85), d * dice.uniform(0.6, 0.85), high - low
        site.build.put("box", material, (0, d / 2, (low + high) / 2), size, dice.around(0.25))


def contraption(site: Site, w: float, d: float, h: float) -> None:
    """Any shapes, heaped up. It stands for the things in real rooms that have no model here."""
    dice = site.dice
    finishes = [cloth(dice), materials.wood(dice), materials.metal(dice), BLACK, Material(any_colour(dice))]
    finishes = dice.sample([*finishes, materials.patterned(dice, "art", materials.WHITE, 0.5)], dice.randint(1, 3))
    for low, high in divisions((0, h), dice.uniform(0.25, 0.8)):
        for _ in range(dice.randint(1, 5)):
            name = dice.choice(["box", "box", "padded", "cushion", "ball", "rod", "vase", "shade", "pleats"])
            wide, deep = w * dice.spread(0.08, 1), d * dice.spread(0.08, 1)
            centre = dice.around((w - wide) / 2), d / 2 + dice.around((d - deep) / 2), (low + high) / 2
            site.build.put(name, dice.choice(finishes), centre, (wide, deep, high - low), dice.around(0.2))


def leaning_canvas(site: Site, w: float, d: float, h: float) -> None:
    face = materials.patterned(site.dice, "art", materials.WHITE, 1.5)
    site.build.put("box", face, (0, d / 2, h / 2), (w, 0.03, h), tilt=(d - 0.06) / h)


def clothes_rail(site: Site, w: float, d: float, h: float) -> None:
    site.build.frame(site.palette.metal, (-w / 2, w / 2), (d / 2 - 0.012, d / 2 + 0.012), (0, h), 0.025)
    fabric = cloth(site.dice)
    for x in divisions((0.06 - w / 2, w / 2 - 0.06), 0.1):
        hem = h - site.dice.uniform(0.6, 1.25)
        site.build.box(replace(fabric, colour=any_colour(site.dice)), x, (0, d), (hem, h - 0.07), "padded")


def rug(site: Site, w: float, d: float, h: float) -> None:
    pattern = site.dice.weighted({"rug": 3, "carpet": 2})
    material = materials.patterned(site.dice, pattern, any_colour(site.dice), 1.2, 0.95)
    site.build.box(material, (-w / 2, w / 2), (0, d), (0, h), site.dice.weighted({"box": 5, "disc": 1}))

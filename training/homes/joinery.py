"""What fills the openings: doors, archways and windows, with their curtains, blinds and radiators."""

from dataclasses import replace
from itertools import pairwise
from math import pi

import numpy as np

from roomwright.scene.layout import Opening, Wall
from roomwright.scene.sight import Surface
from roomwright.training.homes.materials import BLACK, PORCELAIN, Material, any_colour, cloth, pale
from roomwright.training.homes.model import Range
from roomwright.training.homes.site import Site, footprint


def keep_openings_clear(site: Site) -> None:
    for wall in site.room.walls:
        for opening in site.layout.openings_in(wall):
            start, end = opening.span(wall)
            depth, sill = (1.0, 0.0) if opening.kind == "door" else (0.3, opening.sill + 0.15)
            clear = footprint(wall.ends[0], wall.direction, (start - 0.1, end + 0.1), (0, depth))
            site.reserve(clear, (sill, opening.head))


def build_joinery(site: Site, spare: bool) -> None:
    """`spare` windows are flush with the wall, and have nothing round them."""
    # The windows of a room are a set, so each one replays the same draws.
    style = site.dice.new_seed()
    for wall in site.room.walls:
        for opening in site.layout.openings_in(wall):
            if opening.wall0 == wall.id:
                with site.build.on_wall(wall, float(np.mean(opening.span(wall)))):
                    if opening.kind == "door":
                        _door(site, wall, opening)
                    elif opening.wall1 is not None:
                        _hatch(site, wall, opening)
                    else:
                        (_spare_window if spare else _window)(replace(site, dice=type(site.dice)(style)), wall, opening)


def _reveal(site: Site, material: Material, half: float, depth: float, z: Range, sill: Material) -> None:
    for x in (-half, half):
        site.build.flat("square", material, (x, 0, z[0]), (x, -depth, z[0]), (x, 0, z[1]))
    site.build.flat("square", material, (-half, 0, z[1]), (half, 0, z[1]), (-half, -depth, z[1]))
    with site.build.at(surface=Surface.FLOOR if z[0] < 1e-6 else None):
        site.build.flat("square", sill, (-half, 0, z[0]), (half, 0, z[0]), (-half, -depth, z[0]))


def _thickness(site: Site, wall: Wall, opening: Opening) -> float:
    return 0.2 if opening.wall1 is None else -float(wall.local(site.layout.wall(opening.wall1).ends[0])[1])


def _hatch(site: Site, wall: Wall, hatch: Opening) -> None:
    site.build.features.add("hatch")
    with site.build.at(surface=Surface.WINDOW):
        depth = _thickness(site, wall, hatch)
        _reveal(site, site.palette.wall, hatch.width / 2, depth, (hatch.sill, hatch.head), site.palette.wood)


def _door(site: Site, wall: Wall, door: Opening) -> None:
    build, dice, palette = site.build, site.dice, site.palette
    half, head, inner = door.width / 2, door.head, door.wall1 is not None
    depth = _thickness(site, wall, door)
    states = {"open door": 4.5, "shut door": 3, "doorway": 1.5, "archway": 0.8}
    state = dice.weighted(states if inner else {"shut door": 4, "glazed door": 1})
    if inner and (door.width > 2.0 or door.head > site.height - 0.2 + 1e-6 or door.head > 2.5):
        state = "open plan"
    build.features.add(state)
    with build.at(surface=Surface.DOOR):
        framed = state not in ("archway", "open plan") and dice.chance(0.85)
        _reveal(site, palette.trim if framed else palette.wall, half, depth, (0, head), palette.floor)
        if framed:
            bar = dice.uniform(0.04, 0.1)
            for y in ((0, 0.022), (-depth - 0.022, -depth)):
                build.frame(palette.trim, (-half - bar, half + bar), y, (0, head + bar), bar, bottom=False)
        if state == "archway":
            build.box(palette.wall, (-half, half), (-depth, 0), (head - min(half, 0.4), head), "arch")
        elif state == "glazed door":
            _sashes(site, palette.trim, half, -0.08, (0, head), 0.09)
            build.daylight((0, 0.03, head / 2), door.width, head, 0.8)
        elif state in ("open door", "shut door"):
            material = dice.choice(
                [palette.trim, palette.trim, palette.wood, Material(any_colour(dice), roughness=0.4)]
            )
            swing = dice.uniform(1.35, 1.75) if state == "open door" else 0.0
            sides, panels = [-1, 1] if door.width > 1.15 else [dice.choice([-1, 1])], dice.choice([0, 0, 1, 2, 3])
            for side in sides:
                with build.at((side * half, 0.0 if swing else -0.04, 0), pi - swing if side > 0 else swing):
                    _leaf(site, material, door.width / len(sides), head, panels)


def _leaf(site: Site, material: Material, width: float, height: float, panels: int) -> None:
    build = site.build
    build.box(material, (0.003, width - 0.003), (-0.02, 0.02), (0.006, height - 0.003))
    for index in range(panels):
        z = 0.2 + index * (height - 0.22) / panels, 0.1 + (index + 1) * (height - 0.22) / panels
        build.frame(material, (0.12, width - 0.12), (-0.03, 0.03), z, 0.025)
    build.box(site.palette.metal, (width - 0.09, width - 0.05), (-0.06, 0.06), (1.0, 1.04))
    for y in (-0.06, 0.06):
        build.put("rod", site.palette.metal, (width - 0.12, y, 1.02), (0.02, 0.02, 0.13), pi / 2, pi / 2)


def _sashes(site: Site, material: Material, half: float, y: float, z: Range, bar: float) -> None:
    build, dice = site.build, site.dice
    edges = np.linspace(-half, half, max(1, round(2 * half / dice.uniform(0.5, 1.2))) + 1)
    transoms = dice.choice([[], [], [0.72], [0.5], [0.33, 0.66], [0.25, 0.5, 0.75]])
    for left, right in pairwise(edges):
        build.frame(material, (left, right), (y - 0.03, y + 0.03), z, bar)
        if len(transoms) > 1:
            build.put("box", material, ((left + right) / 2, y, (z[0] + z[1]) / 2), (0.02, 0.028, z[1] - z[0]))
    for share in transoms:
        build.put("box", material, (0, y, z[0] + share * (z[1] - z[0])), (2 * half, 0.03, bar / len(transoms)))


def _spare_window(site: Site, wall: Wall, window: Opening) -> None:
    build, dice, half, z = site.build, site.dice, window.width / 2, (window.sill, window.head)
    material, bar = dice.choice([site.palette.trim, PORCELAIN, BLACK, site.palette.wood]), dice.uniform(0.02, 0.06)
    depth, lap = dice.uniform(0.01, 0.09), dice.choice([0, bar])
    build.features.add("flush window")
    with build.at(surface=Surface.WINDOW):
        _reveal(site, site.palette.wall, half, depth, z, site.palette.trim)
        y = (0, 0.015) if lap else (-depth, 0.02 - depth)
        build.frame(material, (-half - lap, half + lap), y, (z[0] - lap, z[1] + lap), bar)
        for x in np.linspace(-half, half, dice.choice([2, 3, 3, 4]))[1:-1]:
            build.box(material, (x - bar / 2, x + bar / 2), (-depth, 0.02 - depth), z)
    build.daylight((0, 0.03, window.position[2]), window.width, window.height, 1.0)


def _window(site: Site, wall: Wall, window: Opening) -> None:
    build, dice, palette = site.build, site.dice, site.palette
    half, z, depth = window.width / 2, (window.sill, window.head), dice.uniform(0.1, 0.4)
    material = dice.choice([palette.trim, PORCELAIN, PORCELAIN, BLACK, palette.wood])
    cover = dice.weighted({"bare window": 6, "blind": 1.5, "net curtain": 1.5})
    build.features.add(cover)
    with build.at(surface=Surface.WINDOW):
        _reveal(site, palette.wall, half, depth, z, palette.trim)
        _sashes(site, material, half, 0.04 - depth, z, dice.uniform(0.03, 0.07))
        if dice.chance(0.3):
            build.frame(palette.trim, (-half - 0.07, half + 0.07), (0, 0.02), (z[0] - 0.07, z[1] + 0.07), 0.07)
        if dice.chance(0.6):
            build.box(palette.trim, (-half - 0.04, half + 0.04), (-0.02, 0.05), (z[0] - 0.03, z[0] + 0.004))
        if cover == "blind":
            slat, pitch = Material(pale(dice), glow=0.15), dice.uniform(0.05, 0.09)
            for level in np.arange(z[1] - 0.03, z[1] - window.height * dice.uniform(0.25, 1), -pitch):
                build.put("box", slat, (0, -0.02, level), (2 * half - 0.02, pitch, 0.003), tilt=0.9)
        if cover == "net curtain":
            _drape(site, Material(pale(dice), glow=dice.uniform(0.4, 1.3)), (-half - 0.05, half + 0.05), 0.07, z)
    build.daylight((0, 0.11 if cover == "net curtain" else 0.03, window.position[2]), window.width, window.height, 1.0)
    start, end = window.span(wall)
    if window.sill > 0.7 and dice.chance(0.4):
        _radiator(site, min(half, 0.7), window.sill - 0.15)
        site.reserve(footprint(wall.ends[0], wall.direction, (start, end), (0, 0.03)), (0, window.sill))
    if site.purpose not in ("bathroom", "kitchen") and dice.chance(0.5):
        _curtains(site, window, min(0.45, start - 0.03, wall.length - end - 0.03))
        site.reserve(footprint(wall.ends[0], wall.direction, (start - 0.45, end + 0.45), (0, 0.2)), (1.0, wall.height))


def _drape(site: Site, material: Material, x: Range, y: float, z: Range) -> None:
    edges = np.linspace(*x, max(1, round((x[1] - x[0]) / 0.5)) + 1)
    for left, right in pairwise(edges):
        site.build.box(material, (left, right), (y - 0.035, y + 0.035), z, "pleats")


def _curtains(site: Site, window: Opening, overhang: float) -> None:
    dice, half = site.dice, window.width / 2
    top = dice.choice([site.height - 0.03, min(window.head + 0.15, site.height - 0.03)])
    z = (0.03 if dice.chance(0.75) else max(window.sill - 0.15, 0.03)), top
    material, gap = cloth(dice), half * dice.weighted({0.9: 4, 0.6: 3, 0.15: 1})
    site.build.features.add("curtains")
    with site.build.at(surface=Surface.FIXTURE):
        for x in ((-half - overhang, -gap), (gap, half + overhang)):
            _drape(site, material, x, 0.16, z)
        site.build.put("rod", site.palette.metal, (0, 0.16, top), (0.03, 0.03, 2 * (half + overhang)), pi / 2, pi / 2)


def _radiator(site: Site, half: float, top: float) -> None:
    site.build.features.add("radiator")
    with site.build.at(surface=Surface.FIXTURE):
        top = min(top, 0.8)
        site.build.box(PORCELAIN, (-half, half), (0.04, 0.07), (0.17, top - 0.02))
        for x in np.arange(-half, half, 0.06):
            site.build.box(PORCELAIN, (x, x + 0.04), (0.03, 0.11), (0.15, top))

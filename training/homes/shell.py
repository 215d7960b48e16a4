"""A room's bare fabric: floor, ceiling, walls, mouldings, beams and columns."""

import numpy as np
import shapely

from roomwright.scene.layout import Point, Wall, point
from roomwright.scene.rooms import triangles
from roomwright.scene.sight import Surface
from roomwright.training.homes.materials import Material, any_colour
from roomwright.training.homes.model import Range
from roomwright.training.homes.site import Site, footprint

Moulding = tuple[Material, float, Range]  # its finish, how far it stands out, and its band of height


def build_shell(site: Site, pitch: float) -> None:
    """With a `pitch`, the ceiling rises by that much a metre from the walls' tops to a ridge."""
    build, dice, palette = site.build, site.dice, site.palette
    levels = (Surface.FLOOR, palette.floor, 0.0), (Surface.CEILING, palette.ceiling, site.height)
    if pitch:
        _roof(site, pitch)
    for surface, material, z in levels[: 1 if pitch else 2]:
        with build.at(surface=surface):
            for a, b, c in triangles(site.room.polygon):
                build.flat("triangle", material, point(a, z), point(b, z), point(c, z))
    mouldings = _mouldings(site)
    accent_share = dice.weighted({0.0: 5, 0.25: 4, 0.6: 1})
    for wall in site.room.walls:
        material = palette.accent if dice.chance(accent_share) else palette.wall
        with build.on_wall(wall, surface=Surface.WALL):
            for (x0, x1), (z0, z1) in _solid_parts(site, wall, (0, wall.height)):
                build.flat("square", material, (x0, 0, z0), (x1, 0, z0), (x0, 0, z1))
            for finish, depth, band in mouldings:
                for (x0, x1), rise in _solid_parts(site, wall, band):
                    # A moulding runs on round an outer corner; at an inner one the next wall hides the excess.
                    reach = depth * 0.98
                    build.box(finish, (x0 - reach * (x0 == 0), x1 + reach * (x1 == wall.length)), (0, depth), rise)
    if dice.chance(0.5 if site.height > 3.2 else 0.14):
        _beams(site)
    if site.room.polygon.area > 30 and dice.chance(0.3):
        _column(site)


def _roof(site: Site, pitch: float) -> None:
    left, bottom, right, top = site.room.polygon.bounds
    ridge = (bottom + top) / 2

    def raised(spot: np.ndarray) -> Point:
        return point(spot, site.height + pitch * ((top - bottom) / 2 - abs(spot[1] - ridge)))

    site.build.features.add("pitched ceiling")
    for eaves in (bottom - 1, top + 1):
        side = shapely.box(left - 1, eaves, right + 1, ridge)
        with site.build.at(surface=Surface.CEILING):
            for corners in triangles(site.room.polygon & side):
                site.build.flat("triangle", site.palette.ceiling, *map(raised, corners))
        for wall in site.room.walls:
            if len(ends := shapely.get_coordinates(shapely.LineString(wall.ends) & side)) == 2:
                # The layout ends at the eaves, so a gable counts as ceiling.
                with site.build.at(surface=Surface.CEILING):
                    a, b = (point(end, site.height) for end in ends)
                    site.build.flat("triangle", site.palette.wall, a, b, raised(ends[1]))
                    site.build.flat("triangle", site.palette.wall, a, raised(ends[1]), raised(ends[0]))


def _solid_parts(site: Site, wall: Wall, band: Range) -> list[tuple[Range, Range]]:
    """Rectangles that cover a band of the wall's height, around its openings."""
    parts, start = [], 0.0
    for opening in sorted(site.layout.openings_in(wall), key=lambda opening: opening.span(wall)):
        if opening.sill < band[1] and opening.head > band[0]:
            span = opening.span(wall)
            parts += [((start, span[0]), band), (span, (band[0], opening.sill)), (span, (opening.head, band[1]))]
            start = span[1]
    return [(x, z) for x, z in (*parts, ((start, wall.length), band)) if z[1] - z[0] > 1e-6]


def _mouldings(site: Site) -> list[Moulding]:
    dice, trim, top = site.dice, site.palette.trim, site.height
    cornice, dado, rail = dice.uniform(0.05, 0.14), dice.uniform(0.85, 1.4), top - dice.uniform(0.3, 0.6)
    panelling = dice.choice([site.palette.accent, trim, Material(any_colour(dice))])
    options: dict[str, tuple[float, list[Moulding]]] = {
        "skirting board": (0.75, [(trim, 0.015, (0, dice.uniform(0.05, 0.16)))]),
        "cornice": (0.3, [(trim, 0.025, (top - cornice, top)), (trim, 0.06, (top - cornice * 0.5, top))]),
        "dado": (0.1, [(panelling, 0.006, (0, dado)), (trim, 0.02, (dado, dado + 0.04))]),
        "picture rail": (0.06, [(site.palette.ceiling, 0.004, (rail, top)), (trim, 0.02, (rail - 0.03, rail))]),
    }
    chosen = [name for name, (probability, _) in options.items() if dice.chance(probability)]
    site.build.features.update(chosen)
    return [moulding for name in chosen for moulding in options[name][1]]


def _beams(site: Site) -> None:
    dice, wall = site.dice, site.any_wall()
    material = dice.choice([site.palette.ceiling, site.palette.ceiling, site.palette.wood, site.palette.metal])
    spacing, half = dice.spread(0.6, 3.5), dice.uniform(0.04, 0.16)
    drop = min(dice.uniform(0.08, 0.35), site.height - 2.2)
    site.build.features.add("beams")
    with site.build.on_wall(wall, surface=Surface.CEILING):
        for along in np.arange(-15 + dice.random(), 15, spacing):
            line = shapely.LineString([wall.at(along) - 30 * wall.normal, wall.at(along) + 30 * wall.normal])
            for span in shapely.get_parts(line.intersection(site.room.polygon.buffer(-0.01))):
                if span.length > 0.5:
                    front = wall.local(np.array(span.coords))[1]
                    across = front.min() - 0.01, front.max() + 0.01
                    site.build.box(material, (along - half, along + half), across, (site.height - drop, site.height))


def _column(site: Site) -> None:
    wall, half = site.any_wall(), site.dice.uniform(0.08, 0.25)
    along, front = wall.length * site.dice.uniform(0.3, 0.7), site.dice.uniform(1.8, 3.5)
    x, y = (along - half, along + half), (front - half, front + half)
    base = footprint(wall.ends[0], wall.direction, x, y)
    if site.is_free(base.buffer(1.0), (0, 1)):
        site.reserve(base, (0, site.height))
        site.build.obstacles.append(base)
        site.build.features.add("column")
        with site.build.on_wall(wall, surface=Surface.FIXTURE):
            site.build.box(site.palette.wall, x, y, (0, site.height), site.dice.choice(["box", "disc"]))

"""What is built in and looks like furniture: a kitchen in a living room, crowded with things, and stairs."""

from math import atan2, hypot, pi

from roomwright.training.homes import materials
from roomwright.training.homes.fittings import counter, fridge
from roomwright.training.homes.furniture import clutter, divisions
from roomwright.training.homes.materials import BLACK, SCREEN, Material
from roomwright.training.homes.site import Site

RISE = 0.18


def crowded_kitchen(site: Site, w: float, d: float, h: float) -> None:
    """Units with an oven, perhaps a fridge at one end, and above them cupboards or open shelves and a hood."""
    build, dice = site.build, site.dice
    tall = dice.uniform(0.55, 0.7) * dice.chance(0.6)
    with build.at((w / 2 - tall / 2, 0, 0)):
        if tall:
            fridge(site, tall - 0.01, d, dice.uniform(1.4, h))
    with build.at((-tall / 2, 0, 0)):
        w, has_shelves = w - tall, dice.chance(0.6)
        counter(site, w, d, 0.9 if has_shelves else h)
        clutter(site, (0.1 - w / 2, w / 2 - 0.1), (0.1, d - 0.2), 0.9, dice.randint(2, int(7 * w)))
        build.put("box", site.palette.metal, (w / 4, d - 0.02, 0.5), (0.58, 0.03, 0.68))
        build.put("box", SCREEN, (w / 4, d - 0.015, 0.44), (0.48, 0.03, 0.4))
        if has_shelves:
            build.put("taper", site.palette.metal, (w / 4, 0.25, 1.8), (0.6, 0.5, 0.4))
            for level, _ in divisions((1.35, h), 0.3):
                build.box(site.palette.cabinet, (-w / 2, w / 4 - 0.3), (0, 0.26), (level - 0.03, level))
                clutter(site, (0.1 - w / 2, w / 4 - 0.4), (0.1, 0.16), level, int(4 * w), tallest=0.24)


def staircase(site: Site, w: float, d: float, h: float) -> None:
    """It climbs along a wall, with a banister."""
    build, dice = site.build, site.dice
    tread, body = _finishes(site)
    count, way, is_open = round(h / RISE), dice.choice([-1, 1]), dice.chance(0.35)
    rail, spacing = dice.choice([tread, BLACK, site.palette.trim]), dice.choice([1, 1, 3])
    for step in range(count):
        x, top = way * w * ((step + 0.5) / count - 0.5), h * (step + 1) / count
        build.put("box", tread, (x, d / 2, top - 0.02), (w / count + 0.02, d, 0.04))
        if not is_open:
            build.put("box", body, (x, d / 2 - 0.01, (top - 0.04) / 2), (w / count, d - 0.02, top - 0.04))
        if step % spacing == 0 and top + 0.9 < site.height:
            build.put("rod", rail, (x, d - 0.04, top + 0.45), (0.03, 0.03, 0.9))
    share = min((site.height - 1.1) / h, 1)
    middle = way * w * (share - 1) / 2, d - 0.04, share * h / 2 + 0.98
    build.put("box", rail, middle, (0.05, 0.05, share * hypot(w, h)), way * pi / 2, atan2(w, h))


def steps(site: Site, w: float, d: float, h: float) -> None:
    """A few, which rise towards a wall."""
    (tread, body), count = _finishes(site), max(round(h / RISE), 2)
    for step in range(count):
        depth, top = d * (1 - step / count), h * (step + 1) / count
        site.build.box(body, (0.01 - w / 2, w / 2 - 0.01), (0, depth - 0.02), (top - h / count, top - 0.03))
        site.build.box(tread, (-w / 2, w / 2), (0, depth), (top - 0.03, top))


def _finishes(site: Site) -> tuple[Material, Material]:
    palette = site.palette
    tread = site.dice.choice([palette.floor, palette.wood, palette.trim, materials.cloth(site.dice)])
    return tread, site.dice.choice([tread, palette.wall, palette.trim])

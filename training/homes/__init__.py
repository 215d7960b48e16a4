"""One seeded model of a home, which the renderer and the scan simulators all look at."""

from dataclasses import replace

import shapely

from roomwright.scene.rooms import Chain, rooms
from roomwright.training.homes.alterations import alter, knocked_through
from roomwright.training.homes.dice import Dice
from roomwright.training.homes.fittings import ceiling_lights
from roomwright.training.homes.furnishing import build_in, crowd, furnish
from roomwright.training.homes.joinery import build_joinery, keep_openings_clear
from roomwright.training.homes.materials import Palette
from roomwright.training.homes.model import Builder, Home
from roomwright.training.homes.openings import with_lower_windows, with_openings
from roomwright.training.homes.plan import ROOM_COUNTS, draw_plan
from roomwright.training.homes.shell import build_shell
from roomwright.training.homes.site import Site

__all__ = ["Home", "make_home"]

ALTERED_SHARE, PITCHED_SHARE, MATCHING_SHARE = 0.7, 0.1, 0.6
SPARE_WINDOW_SHARE, LOW_WINDOW_SHARE = 0.35, 0.35


def make_home(seed: int, room_count: int | None = None, plain: bool = False) -> Home:
    """A `plain` home has no alterations."""
    dice, build = Dice(seed), Builder()
    room_count = room_count or dice.weighted(ROOM_COUNTS)
    while (layout := with_openings(dice, draw_plan(dice, room_count))) is None:
        pass
    # Alterations have dice of their own, so that leaving them out changes nothing else.
    whims = Dice(f"alterations {seed}")
    is_altered = whims.chance(ALTERED_SHARE) and not plain
    if is_altered:
        before, layout = layout, knocked_through(whims, layout)
        build.lures += (shapely.LineString(layout.corners(new)[:2, :2]) for new in layout.changed_from(before))
    glazing = Dice(f"frames {seed}")
    is_spare = glazing.chance(SPARE_WINDOW_SHARE)
    layout = with_lower_windows(layout, glazing.uniform(1.8, 2.3)) if glazing.chance(LOW_WINDOW_SHARE) else layout
    # Where rooms are decorated alike, an opening between them is easily taken for more of one room.
    decor = Dice(f"decor {seed}")
    throughout = Palette.draw(decor, tiled=False) if is_altered and decor.chance(MATCHING_SHARE) else None
    fitter = Dice(f"built in {seed}")
    for room in rooms(layout):
        purpose = _purpose(dice, room)
        palette = Palette.draw(dice, tiled=purpose == "bathroom")
        site = Site(build, dice, layout, room, purpose, palette if purpose == "bathroom" else throughout or palette)
        keep_openings_clear(site)
        build_shell(site, pitch=whims.uniform(0.15, 0.7) if is_altered and whims.chance(PITCHED_SHARE) else 0.0)
        build_joinery(site, is_spare)
        if is_altered:
            alter(replace(site, dice=whims))
            build_in(replace(site, dice=fitter))
        furnish(site)
        if is_altered:
            crowd(replace(site, dice=whims))
        has_window = any(o.kind == "window" for wall in room.walls for o in layout.openings_in(wall))
        ceiling_lights(site, lit=not has_window or dice.chance(0.55))
        build.features.add(purpose)
    obstacles = shapely.union_all(build.obstacles)
    features, lures = frozenset(build.features), tuple(build.lures)
    return Home(seed, layout, tuple(build.parts), tuple(build.lights), obstacles, features, lures)


def _purpose(dice: Dice, room: Chain) -> str:
    area = room.polygon.area
    if room.polygon.buffer(-0.92).is_empty:
        return "corridor"
    return dice.weighted({
        "bathroom": 6 * (area < 8) + (area < 14),
        "bedroom": 3 * (7 < area < 35) + 0.5,
        "kitchen": 1.3,
        "study": 1.0,
        "living room": 4 * (area > 13),
        "studio": 0.4 + 3 * (area > 35),
    })  # fmt: skip

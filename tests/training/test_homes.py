import os
import subprocess
import sys
from itertools import combinations

import numpy as np
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from roomwright.scene.rooms import chains, room_at, rooms
from roomwright.scene.sight import Surface
from roomwright.training.homes import make_home
from roomwright.training.homes.furnishing import ITEMS
from roomwright.training.scans.rays import RayCaster

homes = st.integers(0, 100_000).map(make_home)
DIGEST = """
import hashlib
from roomwright.training.homes import make_home
homes = [make_home(seed) for seed in range(6)]
print(hashlib.sha256(repr([(home.layout, home.parts) for home in homes]).encode()).hexdigest())
"""


def test_same_seed_gives_the_same_home_in_another_process():
    digests = {
        subprocess.check_output([sys.executable, "-c", DIGEST], env=os.environ | {"PYTHONHASHSEED": salt})
        for salt in "12"
    }
    assert len(digests) == 1
    assert make_home(1).layout != make_home(2).layout


@given(homes)
def test_rooms_are_closed_apart_and_all_reached_through_doors(home):
    layout = home.layout
    assert all(chain.closed and chain.polygon.area > 3 for chain in chains(layout))
    assert all(a.polygon.distance(b.polygon) > 0.05 for a, b in combinations(rooms(layout), 2))
    owner = {wall.id: index for index, room in enumerate(rooms(layout)) for wall in room.walls}
    links = [{owner[door.wall0], owner[door.wall1]} for door in layout.openings if door.wall1 is not None]
    reached = {0}
    for _ in links:
        reached = reached.union(*(link for link in links if link & reached))
    assert len(reached) == len(rooms(layout))


@given(homes)
def test_openings_lie_within_their_walls_and_apart(home):
    for wall in home.layout.walls:
        openings = home.layout.openings_in(wall)
        edges = [0, *np.ravel(sorted(opening.span(wall) for opening in openings)), wall.length]
        assert (np.diff(edges) > 0).all()
        assert all(opening.sill > -1e-9 and opening.head < wall.top for opening in openings)


@settings(max_examples=15)
@given(homes)
def test_built_walls_stand_where_the_layout_says(home):
    caster = RayCaster(home)
    for wall in home.layout.walls:
        along = np.linspace(0.03, wall.length - 0.03, 9)
        spots = np.column_stack([[wall.at(each) for each in along] + 5e-4 * wall.normal, np.full(9, wall.top - 0.01)])
        # A painted panel is a skin of less than half a millimetre.
        assert caster.distances(spots, np.append(-wall.normal, 0)).max() < 7e-4


@settings(max_examples=15)
@given(homes)
def test_furniture_stays_indoors(home):
    centres = np.array([part.matrix for part in home.parts if part.surface == Surface.FURNITURE]).reshape(-1, 3, 4)
    floors = shapely.union_all([room.polygon.buffer(0.05) for room in rooms(home.layout)])
    assert shapely.contains_xy(floors, *centres[:, :2, 3].T).all()
    assert all(room_at(home.layout, np.array(light.centre)) for light in home.lights if not light.daylight)


def test_homes_vary():
    some = [make_home(seed) for seed in range(120)]
    assert {len(rooms(home.layout)) for home in some} >= {1, 2, 3, 5, 8, 10}
    wanted = {*ITEMS, "corridor", "column", "beams", "skirting board", "cornice", "curtains", "radiator", "clutter"}
    wanted |= {"open plan", "hatch", "pitched ceiling", "bulkhead", "ledge", "wall panel", "flush window"}
    assert wanted <= set().union(*(home.features for home in some))
    slanted = [any(np.abs(wall.direction).min() > 0.1 for wall in home.layout.walls) for home in some]
    assert 0.1 < np.mean(slanted) < 0.7
    assert np.ptp([home.layout.walls[0].height for home in some]) > 1.5

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples import box, box_cloud
from roomwright.inference.layout.evidence import Aperture, Line, backing, overlaps
from roomwright.inference.layout.scan.cloud import Cloud
from roomwright.inference.layout.scan.index import PlanIndex
from roomwright.inference.layout.scan.relief import Relief
from roomwright.scene import Scan


@given(st.integers(0, 10_000))
def test_index_misses_no_spot_near_a_stretch(seed):
    rng = np.random.default_rng(seed)
    spots, reach = rng.uniform(-9, 9, (2000, 2)), rng.uniform(0, 1)
    line = Line.through(*spots[:2])
    near = (np.abs(line.across(spots)) < reach) & (np.abs(line.along(spots) - 2) < 2)
    found = PlanIndex(spots).near(line, reach, 0, 4)
    assert set(np.flatnonzero(near)) <= set(found)
    assert len(set(found)) == len(found) < 400


def test_door_ends_at_the_inner_edge_of_its_casing():
    wall, ups = box()[0], np.linspace(-1.5, 0.5, 100)
    jambs = [(*wall.at(along), up) for along in (0.95, 1.0, 1.9, 1.95) for up in ups]
    points = np.vstack([jambs, [point for point in box_cloud() if point[1] > -1.4]])
    relief = Relief(Cloud.of(Scan(points, np.zeros(len(points)))), wall, 0.012)
    door = relief.within_casing(Aperture("door", 0.96, 1.94, -1.5, 0.5, 1))
    assert (door.start, door.end) == pytest.approx((1.0, 1.9), abs=0.005)


def test_aperture_is_backed_by_those_that_match_it():
    whole, pane, apart = (Aperture("window", start, end, 1, 2, 0.8) for start, end in ((0, 2), (0, 1), (3, 4)))
    assert overlaps([whole, pane], [whole, pane, apart]).tolist() == [[1, 0.5, 0], [0.5, 1, 0]]
    assert backing([whole, pane, apart], [pane], 2) == pytest.approx([0.2, 0.8, 0])
    assert backing([whole], [], 2).tolist() == [0]

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples import box, disc, plans, two_rooms
from roomwright.scene import Layout, sphere
from roomwright.scene.levelling import turn_to_level
from roomwright.scene.metrics import average_f1, plane_distance, volume_iou
from roomwright.scene.patch import Region
from roomwright.scene.planes import RoomPlanes
from roomwright.scene.rooms import chains, other_face, rooms
from roomwright.scene.sight import pick
from roomwright.scene.strokes import Stroke, painted


def test_panorama_looks_along_y_with_x_to_the_right():
    rays = sphere.directions(np.array([511.5, 767.5, 511.5]), np.array([255.5, 255.5, -0.5]), 1024)
    assert np.allclose(rays, [(0, 1, 0), (1, 0, 0), (0, 0, 1)])


@given(st.floats(0, 1023), st.floats(0, 511))
def test_pixel_is_projected_back_to_itself(u, v):
    assert np.allclose(sphere.project(*3 * sphere.directions(np.array(u), np.array(v), 1024), 1024), (u, v), atol=1e-6)


@given(plans, st.randoms(use_true_random=False))
def test_rooms_are_rebuilt_whatever_the_order_and_direction(layout, random):
    walls = [wall.reversed() if random.random() < 0.5 else wall for wall in layout.walls]
    random.shuffle(walls)
    assert {frozenset(room.walls) for room in rooms(Layout(tuple(walls)))} == {
        frozenset(r.walls) for r in rooms(layout)
    }
    assert sum(len(room.walls) for room in rooms(layout)) == len(walls)


def test_open_and_crossing_outlines_are_accepted():
    assert [(chain.closed, len(chain.walls)) for chain in chains(box().updated(without=[2]))] == [(False, 3)]
    first, second, third, fourth = box(0, 0, 2, 2).walls
    bow = Layout((first, replace(second, b=third.b), third.reversed(), replace(fourth, a=third.a)))
    assert rooms(bow)[0].polygon.area == pytest.approx(2)


def test_partition_has_another_face_and_an_outer_wall_has_none():
    assert other_face(two_rooms(), 1, np.array([4, 1.0])).id == 7
    assert other_face(two_rooms(), 0, np.array([1, 0.0])) is None


def test_pick_finds_openings_and_sees_through_walls_that_face_away():
    def picked(origin, ray):
        return pick(two_rooms(), np.array(origin, float), np.array(ray, float))[0]

    assert picked((2, 1.5, 1.5), (1, 0, 0)) == 1000
    assert picked((6, 1.5, 1.5), (-1, 0, 0)) == 1000
    assert picked((2, 0.5, 1.5), (1, 0, 0)) == 1
    assert picked((1, -5, 1.5), (0, 1, 0)) == 2
    assert pick(two_rooms(), np.array([2, 1.5, 9]), np.array([1.0, 0, 0])) is None


@given(plans)
def test_layout_scores_full_marks_against_itself(layout):
    turned_round = replace(layout, walls=tuple(wall.reversed() for wall in layout.walls))
    assert average_f1(turned_round, layout, "wall") == 100
    assert volume_iou(turned_round, layout) == pytest.approx(1)


def test_scores_of_a_shifted_box():
    shifted = box().moved(shift=(0.52, 0, 0))
    assert average_f1(shifted, box(), "wall") == 50
    assert plane_distance(shifted, box(), "wall") == pytest.approx(0.52)
    assert volume_iou(shifted, box()) == pytest.approx(4.48 / 5.52)
    assert np.isnan(average_f1(shifted, box(), "door"))


def test_each_pixel_shows_the_nearest_plane():
    planes, rays = RoomPlanes(box(), 256), sphere.all_directions(256)
    seen = planes.seen_at(np.arange(256)[None], np.arange(128)[:, None])
    for index in range(6):
        x, y, z = planes.planes[index].points(*planes.planes[index].spots(rays[seen == index]).T)
        assert np.abs([(x - 0.5) / 2.5, (y - 0.5) / 2, (z + 0.2) / 1.3]).max(axis=0) == pytest.approx(1, abs=1e-4)


@given(st.integers(0, 63), st.integers(1, 30), st.integers(0, 5))
def test_region_wraps_tightly_round_a_mask(left, width, margin):
    mask = np.zeros((32, 64), bool)
    mask[10:14, (left + np.arange(width)) % 64] = True
    region, again = Region.around(mask, margin), np.zeros_like(mask)
    region.paste(again, region.cut(mask), region.cut(mask))
    assert (region.height, region.width) == (4 + 2 * margin, width + 2 * margin)
    assert np.array_equal(again, mask)


def test_stroke_crosses_the_seam_and_the_eraser_rubs_it_out():
    stroke = Stroke(np.array([(0.95, 0.25), (1.05, 0.25)]), 0.01)
    assert painted([stroke], 400)[100, [390, 10, 200]].tolist() == [True, True, False]
    eraser = Stroke(np.array([(0.025, 0.25)]), 0.02, erases=True)
    assert painted([stroke, eraser], 400)[100, [390, 10]].tolist() == [True, False]


@pytest.mark.parametrize(("lon", "lat"), [(0, 0), (179, -40), (30, -85), (0, 90)])
def test_look_around_brush_and_lasso_are_round_on_the_sphere(lon, lat):
    centre, expected = np.array([lon / 360 + 0.5, 0.25 - lat / 360]), disc(2048, lon, lat, 12)
    angles = np.linspace(0, 2 * np.pi, 40)[:, None]
    rim = np.hstack([np.cos(angles), np.sin(angles), 0 * angles + 1 / np.tan(np.radians(12))])
    lasso = sphere.ray_places(rim @ turn_to_level(sphere.place_rays(centre)))
    for stroke in (Stroke(centre[None], 12 / 360, on_sphere=True), Stroke(lasso, None, on_sphere=True)):
        assert (painted([stroke], 2048) ^ expected).sum() < 0.05 * expected.sum()

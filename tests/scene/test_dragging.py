from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples import box, worst_gap
from roomwright.scene import Opening, RoomwrightError
from roomwright.scene.dragging import Handle, dragged, handle_at
from roomwright.scene.lengths import measurable, parse_length
from roomwright.scene.rooms import room_at

ROOM = box().updated([Opening("window", 2000, 2, None, (1.0, 2.5, 0.2), 1.0, 1.0)])


def ray(*point):
    return np.array(point) / np.linalg.norm(point)


def test_handles_are_found_and_corners_come_first():
    assert handle_at(ROOM, ray(0, 2.5, -1.5), 0.02) == Handle((2,), at_ceiling=False)
    assert handle_at(ROOM, ray(2.98, 2.5, 1.1), 0.02) == Handle((1, 2), at_ceiling=True)
    assert handle_at(ROOM, ray(0, 2.5, -1.0), 0.02) is None


@pytest.mark.parametrize("z", [-1.5, 1.1])
def test_boundary_moves_its_wall_and_the_window_stays_at_its_pixels(z):
    moved = dragged(ROOM, Handle((2,), z > 0), ray(0.4, 3, z))
    assert worst_gap(moved, box(top=3)) < 1e-9
    assert moved.corners(moved[2000]) == pytest.approx(ROOM.corners(ROOM[2000]) * 3 / 2.5)


def test_corner_keeps_right_angles_unless_it_is_dragged_freely():
    assert worst_gap(dragged(ROOM, Handle((1, 2), False), ray(4, 2, -1.5)), box(right=4, top=2)) < 1e-9
    alone = dragged(ROOM, Handle((1, 2), False), ray(4, 2, -1.5), freely=True)
    assert np.allclose([wall.ends[0] for wall in alone.walls], [(-2, -1.5), (3, -1.5), (4, 2), (-2, 2.5)])


def test_ceiling_dragged_freely_changes_the_height():
    assert worst_gap(dragged(ROOM, Handle((2,), True), ray(1, 2.5, 1.4), freely=True), box(height=2.9)) < 1e-9


def test_end_of_an_open_outline_follows_its_wall():
    moved = dragged(box().updated(without=[1]), Handle((2,), False), ray(0, 3, -1.5))
    assert np.allclose(moved.wall(2).ends, [(3, 3), (-2, 3)])


@given(st.sampled_from([(0,), (2,), (0, 1), (3, 0)]), st.tuples(*[st.floats(-9, 9)] * 3), st.booleans(), st.booleans())
def test_no_drag_breaks_the_room(walls, point, at_ceiling, freely):
    moved = dragged(ROOM, Handle(walls, at_ceiling), ray(point[0], point[1], point[2] or 1), freely) or ROOM
    assert len(room_at(moved, np.zeros(2)).walls) == 4
    start, end = moved[2000].span(moved.wall(2))
    assert -1e-6 < start <= end < moved.wall(2).length + 1e-6


@pytest.mark.parametrize(
    ("typed", "metres"),
    [
        ("2.45", 2.45), (" 2,45 M ", 2.45), ("245cm", 2.45), ("2450 mm", 2.45), (".9", 0.9), ("8 ft", 2.4384),
        ("8' 1\"", 2.4638), ("8’1”", 2.4638), ("8'1", 2.4638), ("97 in", 2.4638),
    ],
)  # fmt: skip
def test_lengths_as_people_type_them(typed, metres):
    assert parse_length(typed) == pytest.approx(metres)


@pytest.mark.parametrize("typed", ["", "tall", "-2", "2 3", "2m 45", "1.2.3", "2,450 mm", "1e3"])
def test_other_text_is_refused(typed):
    with pytest.raises(RoomwrightError):
        parse_length(typed)


def test_one_true_length_scales_everything():
    lengths = measurable(ROOM, [2000])
    assert list(lengths)[:3] == ["Width of window 2000", "Height of window 2000", "Height of the camera"]
    scaled = replace(ROOM, scale_is_estimated=True).measured(lengths["Height of the ceiling"], 5.2)
    assert measurable(scaled, [2000]) == pytest.approx({name: 2 * value for name, value in lengths.items()})
    assert not scaled.scale_is_estimated

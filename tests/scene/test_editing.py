import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples import box, plans, two_rooms
from roomwright.scene import RoomwrightError, editing
from roomwright.scene.editing import Grip
from roomwright.scene.formats import scenescript
from roomwright.scene.lengths import Ruler, parse_length
from roomwright.scene.rooms import name_of, rooms, with_name

FLAT = two_rooms()


def areas(layout):
    return [round(room.polygon.area, 2) for room in rooms(layout)]


def test_both_faces_of_a_partition_move_with_their_door():
    moved = editing.dragged(FLAT, Grip(1, None), np.array([-1.0, 0.3]))
    assert areas(moved) == [9, 11.7]
    assert (moved[1000].position, moved[1000].wall1) == (pytest.approx((3, 1.5, 1)), 7)
    assert editing.dragged(FLAT, Grip(1, None), np.array([-5.0, 0])) is None


def test_dragged_wall_snaps_into_line_with_another():
    stepped = editing.dragged(FLAT, Grip(0, None), np.array([0, -1.0]))
    assert editing.dragged(stepped, Grip(0, None), np.array([0, 0.96]), reach=0.1).wall(0).a[1] == pytest.approx(0)


def test_opening_slides_and_stretches_within_its_wall():
    assert editing.dragged(FLAT, Grip(2000, None), np.array([9.0, 1]))[2000].span(FLAT[0]) == pytest.approx((2.8, 4))
    assert editing.dragged(FLAT, Grip(2000, 0), np.array([-0.4, 0]))[2000].span(FLAT[0]) == pytest.approx((1, 2.6))


def test_split_spares_the_window_and_merge_undoes_it():
    split = editing.split(FLAT, 0, np.array([1.5, 0]))
    assert (split[0].length, split[2000].wall0) == (pytest.approx(1.4), 8)
    merged = editing.merged(split, {0, 8})
    assert (len(merged.walls), merged.wall(merged[2000].wall0).length, areas(merged)) == (8, 4, areas(FLAT))
    with pytest.raises(RoomwrightError, match="follow one another"):
        editing.merged(FLAT, {0, 2})


def test_door_becomes_a_window_under_the_same_head():
    window = editing.converted(FLAT, FLAT[1000])[2001]
    assert (window.kind, window.sill, window.head) == ("window", pytest.approx(0.9), pytest.approx(2))


@pytest.mark.parametrize(
    ("entity", "name", "size"),
    [(0, "Length", 3.5), (2, "Height", 3), (1000, "Width", 1), (2000, "Sill", 0.3), (2000, "From the left", 0.25)],
)
def test_typed_size_holds(entity, name, size):
    assert editing.sizes_of(editing.resized(FLAT, entity, name, size), entity)[name] == pytest.approx(size)


def test_drawn_room_gives_way_to_its_neighbour():
    drawn = editing.with_room(
        box(0, 0, 4, 3, 0), editing.rectangle(FLAT, np.array([7.0, 3]), np.array([3.0, 0])), 0, 2.6
    )
    assert areas(drawn) == [12, 8.7]


def test_name_outlasts_the_walls():
    named = editing.dragged(with_name(FLAT, rooms(FLAT)[1], "Study"), Grip(1, None), np.array([-1.0, 0]))
    assert [name_of(named, room) for room in rooms(named)] == ["", "Study"]


@given(st.floats(0, 50))
def test_length_is_read_back_as_it_was_written(metres):
    for imperial in (False, True):
        assert parse_length(Ruler(imperial, True).length(metres), imperial) == pytest.approx(metres, abs=0.007)


@given(plans, st.randoms(use_true_random=False))
def test_rooms_stay_closed_and_openings_on_their_walls(layout, random):
    count = len(rooms(layout))
    for _ in range(6):
        entity, shift = random.choice(list(layout)), np.array([random.uniform(-1, 1), random.uniform(-1, 1)])
        grip = Grip(entity.id, random.choice([None, 0, 1]))
        layout = editing.dragged(layout, grip, shift, 0.05, random.random() < 0.2) or layout
    assert len(rooms(layout)) == count
    for opening in layout.openings:
        wall = layout.wall(opening.wall0)
        assert abs(wall.local(np.array(opening.position))[1]) < 1e-3
        assert -1e-3 < opening.span(wall)[0] < opening.span(wall)[1] < wall.length + 1e-3
    assert len(scenescript.parse(scenescript.as_text(layout)).walls) == len(layout.walls)

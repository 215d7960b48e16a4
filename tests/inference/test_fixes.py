from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from examples import box, longest_wall, plans, two_rooms, with_bent_corner, with_pushed_wall, worst_gap
from roomwright.inference import Add, Delete, Infill, fix, fix_options
from roomwright.scene import Layout, Pose, RoomwrightError, Wall
from roomwright.scene.formats.scenescript import as_text, parse
from roomwright.scene.layout import point
from roomwright.scene.metrics import volume_iou
from roomwright.scene.rooms import chains, rooms


def facing(layout, opening):
    centre = np.array(opening.position[:2])
    return Pose.facing(np.append(centre + layout.wall(opening.wall0).normal, 0), centre)


def shared_door(layout):
    return next(door for door in layout.openings if door.wall1 is not None)


def assert_sound(layout):
    assert len(list(parse(as_text(layout)))) == len(list(layout))
    for opening in layout.openings:
        wall = layout.wall(opening.wall0)
        start, end = opening.span(wall)
        assert start > -0.02
        assert end < wall.length + 0.02
        assert abs(wall.local(np.array(opening.position))[1]) < 0.02


def test_bent_corner_comes_back_and_nothing_else_changes(walk, walk_truth):
    wrong, ids = with_bent_corner(walk_truth, longest_wall(walk_truth))
    fixed = fix(walk, wrong, Infill(ids))
    assert worst_gap(fixed, walk_truth) < 0.06
    assert sum(wall != fixed[wall.id] for wall in wrong.walls if wall.id not in ids) <= 2
    assert {entity.id for entity in fixed} == {entity.id for entity in wrong}


def test_pushed_wall_goes_back_with_its_corners_and_openings(walk, walk_truth):
    wall = walk_truth.wall(walk_truth.of_kind("window")[0].wall0)
    fixed = fix(walk, with_pushed_wall(walk_truth, wall), Infill((wall.id,)))
    assert worst_gap(fixed, walk_truth) < 0.06
    assert worst_gap(fixed, walk_truth, "window") < 0.06


def test_right_wall_is_left_alone(walk, walk_truth):
    assert fix(walk, walk_truth, Infill((longest_wall(walk_truth).id,))) == walk_truth


def test_whole_room_is_predicted_again(walk, walk_truth):
    ids = tuple(wall.id for wall in rooms(walk_truth)[0].walls)
    wrong, _ = with_bent_corner(walk_truth, walk_truth.wall(ids[0]))
    assert worst_gap(fix(walk, wrong, Infill(ids)), walk_truth) < 0.1


def test_door_is_refitted_and_names_both_walls(walk, walk_truth):
    door = shared_door(walk_truth)
    moved = point(door.position[:2] + 0.25 * walk_truth.wall(door.wall0).direction, door.position[2])
    fixed = fix(walk, walk_truth.updated([replace(door, position=moved, width=0.6)]), Infill((door.id,)))
    assert worst_gap(fixed, walk_truth, "door") < 0.15
    assert {fixed[door.id].wall0, fixed[door.id].wall1} == {door.wall0, door.wall1}


def test_missing_door_is_added(walk, walk_truth):
    door = shared_door(walk_truth)
    fixed = fix(walk, walk_truth.updated(without=[door.id]), Add("door"), pose=facing(walk_truth, door))
    assert worst_gap(fixed, walk_truth, "door") < 0.15


def test_missing_wall_closes_its_room(walk, walk_truth):
    wall = next(w for w in walk_truth.walls if w.length > 2 and not walk_truth.openings_in(w))
    fixed = fix(walk, walk_truth.updated(without=[wall.id]), Add("wall"))
    assert all(chain.closed for chain in chains(fixed))
    assert worst_gap(fixed, walk_truth) < 0.06


def test_deleted_partition_is_found_again(walk, walk_truth):
    door = shared_door(walk_truth)
    merged = fix(walk, walk_truth, Delete((door.wall0,)))
    fixed = fix(walk, merged, Add("wall"), pose=facing(walk_truth, door))
    assert [len(rooms(each)) for each in (merged, fixed)] == [len(rooms(walk_truth)) - 1, len(rooms(walk_truth))]
    assert worst_gap(fixed, walk_truth) < 0.15


def test_deleting_a_partition_merges_the_rooms_and_tells_of_its_door(walk):
    options = fix_options(walk, two_rooms(), Delete((1,)))
    (merged,) = rooms(options.layouts[0])
    assert (len(merged.walls), merged.polygon.area) == (4, pytest.approx(21))
    assert [opening.id for opening in options.layouts[0].openings] == [2000]
    assert "door 1000" in options.note


def test_deleting_a_cut_corner_joins_its_neighbours(walk):
    first, second, *_ = box(0, 0, 4, 3, 0).walls
    bevel = replace(first, id=9, a=(3.5, 0.0, 0.0), b=(4.0, 0.5, 0.0))
    cut = box(0, 0, 4, 3, 0).updated([replace(first, b=bevel.a), replace(second, a=bevel.b), bevel])
    assert worst_gap(fix(walk, cut, Delete((9,))), box(0, 0, 4, 3, 0)) < 1e-6


@given(plans, st.data())
def test_any_deletion_leaves_a_sound_layout(walk, layout, data):
    for _ in range(3):
        entity = data.draw(st.sampled_from(list(layout)))
        before, layout = layout, fix(walk, layout, Delete((entity.id,)))
        assert layout != before
        assert_sound(layout)


@pytest.mark.parametrize("clicks", [2, pytest.param(12, marks=pytest.mark.slow)])
@settings(max_examples=8)
@given(data=st.data())
def test_any_clicks_keep_rooms_closed_and_openings_on_their_walls(walk, walk_truth, clicks, data):
    layout = walk_truth.moved(shift=(data.draw(st.floats(-0.5, 0.5)), data.draw(st.floats(-0.5, 0.5)), 0))
    for _ in range(clicks):
        ids = data.draw(
            st.lists(st.sampled_from([entity.id for entity in layout]), min_size=1, max_size=3, unique=True)
        )
        layout = data.draw(st.sampled_from(fix_options(walk, layout, Infill(tuple(ids))).layouts))
        assert [chain.closed for chain in chains(layout)] == [True] * len(rooms(walk_truth))
        assert_sound(layout)


def test_mistaken_requests_are_refused(walk, walk_truth):
    with pytest.raises(RoomwrightError, match="no wall, door or window with id 77"):
        fix(walk, walk_truth, Infill((77,)))
    with pytest.raises(RoomwrightError, match="outside the scan"):
        fix(walk, walk_truth.moved(shift=(300, 0, 0)), Infill((0,)))
    with pytest.raises(RoomwrightError, match="faces no wall"):
        fix(walk, walk_truth, Add("door"), pose=Pose(90, 0, 0, 0))


def test_most_of_a_room_is_corrected_without_collapsing(walk, walk_truth):
    for room in rooms(walk_truth):
        for index in range(len(room.walls)):
            wrong, ids = with_bent_corner(walk_truth, room.walls[index], 0.3)
            fixed = fix(walk, wrong, Infill((room.walls[index - 2].id, *ids)))
            assert volume_iou(fixed, walk_truth) > 0.97


def test_wall_that_cuts_across_the_room_becomes_a_corner_again(walk, walk_truth):
    walls = max(rooms(walk_truth), key=lambda room: room.polygon.area).walls
    before, wall = max(pairwise(walls), key=lambda pair: pair[0].length * pair[1].length)
    gone = [wall.id, *(opening.id for each in (before, wall) for opening in walk_truth.openings_in(each))]
    wrong = walk_truth.updated([replace(before, b=wall.b)], without=gone)
    assert worst_gap(fix(walk, wrong, Infill((before.id,))), walk_truth) < 0.06


def test_false_alcove_goes_with_one_click_on_its_back(walk, walk_truth):
    walls = rooms(walk_truth)[0].walls
    index = next(n for n, wall in enumerate(walls) if abs(wall.direction @ walls[n - 1].direction) < 0.01)
    before, wall = walls[index - 1], walls[index]
    middle = wall.at(wall.length / 2)
    a, b, c = (
        point(spot, wall.floor) for spot in (wall.ends[0] - 0.6 * wall.normal, middle - 0.6 * wall.normal, middle)
    )
    alcove = [replace(before, b=a), replace(wall, id=90, a=a, b=b), replace(wall, id=91, a=b, b=c), replace(wall, a=c)]
    fixed = fix(walk, replace(walk_truth, openings=()).updated(alcove), Infill((90,)))
    assert len(fixed.walls) == len(walk_truth.walls)
    assert worst_gap(fixed, walk_truth) < 0.06


def test_walls_drawn_in_one_line_are_not_closed_into_a_room(walk):
    corners = [(4.066928281053, 2.331800198666), (4.11199923408, 2.353258923151), (4.248690663347, 2.418339058429)]
    corners = np.array(corners) * 20 - (81, 46)
    layout = Layout(tuple(Wall(n, point(a, 0), point(b, 0), 2.5) for n, (a, b) in enumerate(pairwise(corners))))
    assert fix(walk, layout, Add("wall")) == layout

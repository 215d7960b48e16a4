from dataclasses import replace

import numpy as np
import pytest

from examples import box, box_cloud, longest_wall, with_bent_corner, with_pushed_wall, worst_gap
from roomwright.inference import Infill, estimate_layout, fix, refine, suggest
from roomwright.scene import RoomwrightError, Scan, load
from roomwright.scene.metrics import average_f1, plane_distance
from roomwright.scene.storeys import floors, storey_at
from roomwright.training.generate import FIRST_UNSEEN_SEED, generate_filmed_walk

FAR = (500_000.0, 5_400_000.0, 300.0)


@pytest.fixture(scope="module")
def spoiled(walk_truth):
    wrong, bent = with_bent_corner(walk_truth, longest_wall(walk_truth))
    return wrong.updated(without=[1000, *(o.id for o in wrong.openings if o.wall0 in bent)])


def test_wrong_corner_and_missing_door_find_themselves(walk, walk_truth, spoiled):
    found = refine(walk, spoiled)
    assert worst_gap(found, walk_truth) < 0.06
    assert worst_gap(found, walk_truth, "door") < 0.15


def test_true_layout_stays(walk, walk_truth):
    assert refine(walk, walk_truth) == walk_truth


def test_what_was_set_or_deleted_by_hand_is_left_alone(walk, walk_truth, spoiled):
    assert len(suggest(walk, spoiled)) >= 2
    assert refine(walk, spoiled, by_hand=[*spoiled, *walk_truth.openings]) == spoiled


def test_suggestions_can_be_accepted_in_any_order(walk, spoiled):
    first, second = suggest(walk, spoiled)[:2]
    assert set(first.applied_to(second.applied_to(spoiled))) == set(second.applied_to(first.applied_to(spoiled)))


def test_photograph_alone_finds_a_wrong_corner(room, room_truth):
    wrong, _ = with_bent_corner(room_truth, longest_wall(room_truth))
    found = refine(room, wrong, source="pictures")
    assert plane_distance(found, room_truth, "wall") < 0.5 * plane_distance(wrong, room_truth, "wall")


def test_walk_without_frames_has_no_pictures(walk, walk_truth):
    with pytest.raises(RoomwrightError, match="no pictures"):
        refine(walk, walk_truth, source="pictures")


def test_each_storey_gets_its_own_walls_and_fixes():
    points = np.vstack([box_cloud(), box_cloud() * (0.8, 1, 1) + (0, 0, 2.85)])
    scan = Scan(points, np.zeros(len(points)))
    found = estimate_layout(scan)
    assert floors(found) == pytest.approx([-1.5, 1.35], abs=0.02)
    assert worst_gap(storey_at(found, 0), box()) < 0.05
    assert worst_gap(storey_at(found, 2), box(-1.6, -1.5, 2.4, 2.5, 1.35)) < 0.05
    wall = longest_wall(storey_at(found, 2))
    fixed = fix(scan, with_pushed_wall(found, wall), Infill((wall.id,)))
    assert worst_gap(fixed, found) < 0.05
    assert storey_at(fixed, 0) == storey_at(found, 0)


def test_map_coordinates_change_nothing(walk):
    near = replace(walk, trajectory=None)
    far = estimate_layout(replace(near, points=walk.points + FAR))
    assert average_f1(far, estimate_layout(near).moved(shift=FAR), "wall") > 98


@pytest.mark.slow
def test_frames_alone_find_a_wrong_corner(tmp_path):
    folder = generate_filmed_walk(tmp_path, FIRST_UNSEEN_SEED + 502, None, 10, 2)
    truth = load(folder / "ase_scene_language.txt")
    wrong, _ = with_bent_corner(truth, longest_wall(truth))
    found = refine(load(folder), wrong, source="pictures")
    assert plane_distance(found, truth, "wall") < 0.5 * plane_distance(wrong, truth, "wall")

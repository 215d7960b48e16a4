from dataclasses import replace

import numpy as np
import pytest

from examples import longest_wall, worst_gap
from roomwright.inference import estimate_layout
from roomwright.scene import RoomwrightError, Scan, load
from roomwright.scene.layout import rotation_z
from roomwright.scene.metrics import average_f1, volume_iou
from roomwright.scene.rooms import chains, rooms
from roomwright.training.generate import FIRST_UNSEEN_SEED, generate_scan


def test_sample_walk_gives_its_rooms_and_the_door_between_them(walk, walk_truth):
    found = estimate_layout(walk)
    assert [chain.closed for chain in chains(found)] == [True] * len(rooms(walk_truth))
    assert average_f1(found, walk_truth, "wall") > 85
    assert volume_iou(found, walk_truth) > 0.93
    assert any(door.wall1 is not None for door in found.of_kind("door"))


def test_layout_follows_the_scans_frame(walk):
    turn, shift = 1.1, (4000.0, -250.0, 31.0)
    positions = walk.trajectory.positions @ rotation_z(turn).T + shift
    moved = replace(
        walk, points=walk.points @ rotation_z(turn).T + shift, trajectory=replace(walk.trajectory, positions=positions)
    )
    assert volume_iou(estimate_layout(moved), estimate_layout(walk).moved(turn, shift)) > 0.97


def test_points_without_a_walk_are_enough(walk, walk_truth):
    found = estimate_layout(replace(walk, trajectory=None))
    assert worst_gap(found, replace(walk_truth, walls=(longest_wall(walk_truth),), openings=())) < 0.2


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (np.zeros((10, 3)), "10 usable points"),
        (np.random.default_rng(0).uniform(0, 1, (5000, 3)) * (900, 900, 3), "the limit for a layout"),
        (np.random.default_rng(0).uniform(0, 0.3, (5000, 3)), "No room was found"),
        (np.random.default_rng(0).uniform(0, 5, (5000, 3)) * (1, 0, 0), "No room was found"),
    ],
    ids=["few", "vast", "a lump", "a line"],
)
def test_hopeless_scans_are_refused(points, cause):
    with pytest.raises(RoomwrightError, match=cause):
        estimate_layout(Scan(points, np.full(len(points), 0.01)))


@pytest.mark.slow
def test_unseen_homes(tmp_path):
    scores = []
    for seed in range(FIRST_UNSEEN_SEED + 700, FIRST_UNSEEN_SEED + 720):
        folder = generate_scan(tmp_path, seed, "aria")
        found, truth = estimate_layout(load(folder)), load(folder / "ase_scene_language.txt")
        scores.append([average_f1(found, truth, kind) for kind in ("wall", "door")])
    assert (np.nanmean(scores, axis=0) > 62).all()

import numpy as np
import pytest
import torch

from examples import ARMCHAIR, box, longest_wall, with_bent_corner, with_pushed_wall, worst_gap
from roomwright.inference import Add, Infill, estimate_layout, fix, furniture_mask
from roomwright.inference.panorama.corners import settled_on_corners
from roomwright.inference.panorama.edges import Edges
from roomwright.inference.panorama.evidence import PhotoEvidence
from roomwright.inference.panorama.reading import Reading
from roomwright.scene import Panorama, Pose, RoomwrightError, load, sphere
from roomwright.scene.metrics import average_f1, volume_iou
from roomwright.scene.planes import RoomPlanes
from roomwright.scene.rooms import room_at
from roomwright.scene.sight import nearest_walls
from roomwright.scene.strokes import Stroke, painted


def test_sample_room_is_found(room_layout, room_truth):
    assert volume_iou(room_layout, room_truth) > 0.9
    assert average_f1(room_layout, room_truth, "wall") > 80
    assert worst_gap(room_layout, room_truth, "door") < 0.35
    assert worst_gap(room_layout, room_truth, "window") < 0.45


def test_corners_move_onto_upright_edges():
    planes = RoomPlanes(box(), 2048)
    shades = np.uint8([60, 200, 110, 170])[planes.wall_seen]  # with no floor or ceiling to go by
    edges, rays = Edges(np.broadcast_to(shades[:, None], (1024, 2048, 3)).copy()), sphere.headings(192)
    latitudes = np.arctan2([[1.1], [-1.5]], nearest_walls(box().walls, rays)[1])
    vague = Reading(latitudes, np.full_like(latitudes, 0.03), np.zeros(192), np.empty(0), np.empty(0), 1.5)
    rough, true = (np.array([wall.ends[0] for wall in own.walls]) for own in (box(right=3.1), box()))
    settled = settled_on_corners(PhotoEvidence(vague, edges, -1.5, 1.1), edges, rough)
    turns = [np.degrees(np.abs(np.arctan2(*own.T) - np.arctan2(*true.T))).max() for own in (rough, settled)]
    assert turns[0] > 0.8
    assert turns[1] < 0.25


def test_camera_height_sets_the_scale_and_is_estimated_without(room, room_layout, room_truth):
    height = -room_truth.walls[0].floor
    assert volume_iou(estimate_layout(room, camera_height=height / 2).moved(scale=2), room_layout) > 0.98
    assert -estimate_layout(room).walls[0].floor == pytest.approx(height, abs=0.25)
    with pytest.raises(RoomwrightError, match="in metres"):
        estimate_layout(room, camera_height=160)


def test_seam_may_lie_anywhere(room, room_truth):
    rolled = Panorama(np.roll(sphere.resized(room.pixels, 1024), 400, axis=1))
    found = estimate_layout(rolled, camera_height=-room_truth.walls[0].floor)
    assert volume_iou(found, room_truth.moved(-2 * np.pi * 400 / 1024)) > 0.88


def test_clicks_work_on_a_photograph(room, room_truth):
    wall = longest_wall(room_truth)
    wrong, ids = with_bent_corner(room_truth, wall, 0.6)
    assert worst_gap(fix(room, wrong, Infill(ids)), room_truth) < 0.25
    assert worst_gap(fix(room, with_pushed_wall(room_truth, wall, 0.6), Infill((wall.id,))), room_truth) < 0.25
    door = room_truth.of_kind("door")[0]
    pose = Pose.facing(np.zeros(3), np.array(door.position))
    assert worst_gap(fix(room, room_truth.updated(without=[door.id]), Add("door"), pose=pose), room_truth, "door") < 0.3


def test_furniture_is_found_and_the_ceiling_is_not(room):
    mask = furniture_mask(room)
    assert mask[painted([Stroke(ARMCHAIR, None)], room.width)].mean() > 0.85
    assert not mask[: room.width // 8].any()


@pytest.mark.parametrize("level", [0, 255, None], ids=["black", "white", "noise"])
def test_picture_of_nothing_still_gives_a_closed_room(level):
    noise = np.random.default_rng(0).integers(0, 256, (256, 512, 3), np.uint8)
    found = estimate_layout(Panorama(noise if level is None else np.full_like(noise, level)))
    assert room_at(found, np.zeros(2))


def test_missing_model_and_device_are_explained(room, tmp_path, monkeypatch):
    with pytest.raises(RoomwrightError, match="'abacus' is not available"):
        estimate_layout(Panorama(room.pixels), device="abacus")
    monkeypatch.setenv("ROOMWRIGHT_MODELS", str(tmp_path))
    with pytest.raises(RoomwrightError, match=r"model is missing from .* model\.safetensors"):
        estimate_layout(Panorama(room.pixels))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_gpu_agrees_with_cpu(room):
    assert volume_iou(*(estimate_layout(Panorama(room.pixels), device=name) for name in ("cuda", "cpu"))) > 0.98


@pytest.mark.slow
def test_real_photographs(shared_data):
    scores = [
        volume_iou(
            estimate_layout(load(shared_data / "panoramas" / f"{p.parent.name}.jpg"), camera_height=1.6), load(p)
        )
        for p in shared_data.glob("labels/*/layout.txt")
    ]
    assert np.mean(scores) > 0.72

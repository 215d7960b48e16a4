import gc
import weakref

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from examples import ARMCHAIR, gpano_xmp, tilted, yellow_share
from roomwright.inference import estimate_layout, furniture_mask, remove
from roomwright.inference.panorama.level import levelling_of
from roomwright.inference.removal.photo import RELIT_REACH
from roomwright.scene import Panorama, RoomwrightError, load, save, sphere
from roomwright.scene.metrics import volume_iou
from roomwright.scene.panorama import Crop
from roomwright.scene.strokes import Stroke, painted

WIDTH = 1536
MASK = painted([Stroke(ARMCHAIR, None)], WIDTH)


@pytest.fixture(scope="module")
def pixels(room):
    return sphere.resized(room.pixels, WIDTH)


def cropped(pixels, path, left, top, wide, high, factor=1, **more):
    tags = {"FullPanoWidthPixels": WIDTH, "FullPanoHeightPixels": WIDTH // 2, "CroppedAreaLeftPixels": left}
    tags |= {"CroppedAreaTopPixels": top, "CroppedAreaImageWidthPixels": wide, "CroppedAreaImageHeightPixels": high}
    xmp = gpano_xmp({name: value * factor for name, value in tags.items()}, **more)
    Image.fromarray(np.roll(pixels, -left, axis=1)[top : top + high, :wide]).save(path, xmp=xmp, lossless=True)
    return load(path)


@pytest.mark.parametrize("tilt", [(0, 0), (1.5, 0), (-7, 5), (18, -20)])
def test_tilt_is_found(pixels, tilt):
    assert levelling_of(Panorama(tilted(pixels, tilt))).tilt == pytest.approx(np.hypot(*tilt), abs=0.25)


def test_recorded_pose_levels_a_camera_on_its_side_but_not_a_level_picture(pixels):
    pose = {"xmp": gpano_xmp({"PosePitchDegrees": 20, "PoseRollDegrees": 70})}
    # Panorama to world is Rx(pitch) Ry(roll), as the GPano specification has it.
    turn = Rotation.from_euler("XY", (20, 70), degrees=True)
    lying = sphere.look_at(pixels, sphere.all_directions(WIDTH) @ turn.as_matrix().T)
    assert levelling_of(Panorama(lying, pose)).turn[2] == pytest.approx(turn.as_matrix()[2], abs=0.01)
    stale = {"xmp": gpano_xmp({"PosePitchDegrees": 4, "PoseRollDegrees": -3})}
    assert levelling_of(Panorama(pixels, stale)).tilt == 0


def test_tilted_photograph_gets_a_level_layout_and_keeps_its_own_pixels(pixels, room_truth):
    photo, mask = Panorama(tilted(pixels, (9, -6))), tilted(MASK.view(np.uint8), (9, -6)) > 0
    layout = estimate_layout(photo, camera_height=1.5)
    assert volume_iou(layout, room_truth) > 0.88
    assert furniture_mask(photo)[mask].mean() > 0.85
    result = remove(photo, layout, mask, keep_shadows=True)
    assert yellow_share(result.rgb, mask) < 0.01
    assert np.array_equal(result.pixels[~mask], photo.pixels[~mask])
    lifted = remove(photo, layout, mask)
    rays, changed = sphere.all_directions(WIDTH), (lifted.pixels != photo.pixels).any(axis=2)
    nearest_in_mask = (rays[changed][::50] @ rays[mask][::50].T).max(axis=1)
    assert nearest_in_mask.min() > np.cos(2 * np.pi * RELIT_REACH)


def test_partial_panorama_is_placed_and_exported_at_its_own_size(pixels, room_truth, tmp_path):
    photo = cropped(pixels, tmp_path / "band.webp", 0, 130, WIDTH, 540)
    layout = estimate_layout(photo, camera_height=1.5)
    assert volume_iou(layout, room_truth) > 0.85
    save(remove(photo, layout, MASK[130:670]), tmp_path / "out.png")
    result = load(tmp_path / "out.png")
    assert (result.crop, result.pixels.shape) == (photo.crop, photo.pixels.shape)
    assert yellow_share(result.rgb, MASK[130:670]) < 0.01


@pytest.mark.parametrize("more", [{}, {"as_elements": True}, {"factor": 3}], ids=["attributes", "elements", "resized"])
def test_crop_across_the_seam_lands_on_its_own_pixels(pixels, more, tmp_path):
    photo = cropped(pixels, tmp_path / "part.webp", 1000, 100, 1100, 550, **more)
    assert photo.crop == Crop(WIDTH, 1000, 100)
    level = levelling_of(photo).level()
    assert level.covered.sum() == 1100 * 550
    assert np.array_equal(level.pixels[level.covered], pixels[level.covered])


def test_ordinary_photograph_is_refused_even_at_two_to_one(pixels, tmp_path):
    Image.fromarray(pixels[300:600, 400:1000]).save(tmp_path / "wide.jpg")
    with pytest.raises(RoomwrightError, match=r"ordinary photograph.*edges don't meet"):
        load(tmp_path / "wide.jpg")
    Image.fromarray(pixels).save(tmp_path / "drum.jpg", xmp=gpano_xmp({"ProjectionType": "cylindrical"}))
    with pytest.raises(RoomwrightError, match="'cylindrical'"):
        load(tmp_path / "drum.jpg")


def test_real_panoramas_are_not_taken_for_ordinary_ones(shared_data):
    assert all(load(path).crop is None for path in sorted(shared_data.glob("panoramas/*.jpg"))[::4])


@pytest.mark.parametrize("tilt", [(0, 0), (5, 0)])
def test_closed_photograph_is_freed(pixels, tilt):
    photo = Panorama(tilted(pixels, tilt))
    estimate_layout(photo)
    alive = weakref.ref(photo)
    del photo
    gc.collect()
    assert alive() is None

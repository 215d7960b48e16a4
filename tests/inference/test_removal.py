import numpy as np
import pytest

from examples import ARMCHAIR, box, disc, tiled_room, yellow_share
from roomwright.inference import remove
from roomwright.scene import Panorama, RoomwrightError, sphere
from roomwright.scene.strokes import Stroke, painted

WIDTH = 1024


@pytest.fixture(scope="module")
def empty():
    return tiled_room(WIDTH)


def covered(panorama, mask, colour=(200, 30, 160)):
    return Panorama(np.where(mask[..., None], np.array(colour, np.uint8), panorama.pixels))


def error(one, other, where):
    return float(np.abs(one.rgb[where].astype(float) - other.rgb[where]).mean())


@pytest.mark.parametrize(
    ("lon", "lat"),
    [(20, -52), (0, -5), (5, -31), (180, -58), (0, -90), (0, 90)],
    ids=["floor", "wall", "floor and wall", "seam", "nadir", "zenith"],
)
def test_patterns_continue_and_nothing_else_changes(empty, lon, lat):
    mask = disc(WIDTH, lon, lat, 11)
    given = covered(empty, mask)
    result = remove(given, box(), mask, keep_shadows=True)
    flat = covered(empty, mask, empty.rgb[mask].mean(axis=0))
    assert error(result, empty, mask) < 0.4 * error(flat, empty, mask) + 1
    assert np.array_equal(result.pixels[~mask], given.pixels[~mask])
    assert np.array_equal(given.pixels, covered(empty, mask).pixels)


def test_shadow_goes_unless_it_is_kept(empty):
    mask, shadow = disc(WIDTH, 30, -60, 8), disc(WIDTH, 34, -64, 11)
    given = covered(Panorama(np.where(shadow[..., None], empty.pixels * 0.7, empty.pixels).astype(np.uint8)), mask)
    result = remove(given, box(), mask)
    assert error(result, empty, shadow & ~mask) < 0.3 * error(given, empty, shadow & ~mask)
    assert error(result, given, ~disc(WIDTH, 30, -60, 35)) == 0


def test_armchair_leaves_the_sample(room, room_layout):
    mask = painted([Stroke(ARMCHAIR, None)], room.width)
    result = remove(room, room_layout, mask)
    assert yellow_share(room.rgb, mask) > 0.5
    assert yellow_share(result.rgb, mask) < 0.01


def test_depth_alpha_and_metadata_are_kept_with_a_mask_of_another_size(empty):
    alpha = np.full((*empty.pixels.shape[:2], 1), 40000, np.uint16)
    deep = Panorama(np.dstack([covered(empty, disc(WIDTH, 0, -55, 8)).pixels * np.uint16(257), alpha]), {"xmp": b"x"})
    result = remove(deep, box(), disc(300, 0, -55, 10), keep_shadows=True)
    assert (result.pixels.dtype, result.metadata) == (np.uint16, deep.metadata)
    assert np.array_equal(result.pixels[..., 3:], alpha)
    assert error(result, empty, disc(WIDTH, 0, -55, 8)) < 12


@pytest.mark.parametrize("layout", [box(), box().updated(without=[2])], ids=["closed", "open"])
def test_whole_wall_takes_the_colour_of_the_others(empty, layout):
    mask = disc(WIDTH, 5, 0, 58)
    result = remove(covered(empty, mask), layout, mask)
    assert error(result, empty, disc(WIDTH, 5, 0, 15)) < 35


def test_single_pixel_and_smallest_panorama(empty):
    small, mask = Panorama(sphere.resized(empty.pixels, 256)), np.zeros((128, 256), bool)
    mask[5, 0] = True
    assert error(remove(covered(small, mask), box(), mask), small, mask) < 5


@pytest.mark.parametrize(
    ("mask", "layout", "cause"),
    [
        (np.zeros((8, 16), bool), box(), "mask is empty"),
        (np.ones((8, 16), bool), box(), "nearly the whole"),
        (np.ones((8, 16, 3), np.uint8), box(), "2D array of booleans"),
        (disc(64, 0, 0, 20), box(floor=0), "not a panorama's"),
    ],
)
def test_refusals_name_the_cause(empty, mask, layout, cause):
    with pytest.raises(RoomwrightError, match=cause):
        remove(empty, layout, mask)


def test_hole_at_the_edge_of_a_plain_rug_is_filled_from_the_rug(empty):
    with_rug, mask = covered(empty, disc(WIDTH, 0, -62, 22), (215, 215, 225)), disc(WIDTH, 0, -52, 10)
    assert error(remove(covered(with_rug, mask), box(), mask, keep_shadows=True), with_rug, mask) < 8

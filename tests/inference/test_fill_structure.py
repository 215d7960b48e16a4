"""What must run through a fill, and what must stay out of it, in a plain room with one feature at a time."""

import numpy as np
import pytest

from examples import box, disc
from roomwright.inference import remove
from roomwright.scene import Opening, Panorama, sphere
from roomwright.scene.patch import grown
from roomwright.scene.planes import RoomPlanes

WIDTH = 1024
WALL, FLOOR, DARK = (205, 200, 190), (150, 120, 90), (60, 50, 45)


@pytest.fixture(scope="module")
def seen():
    """For each pixel of `box()`: whether it is wall, and the x, y and height above the floor of what it shows."""
    planes, rays = RoomPlanes(box(), WIDTH), sphere.all_directions(WIDTH)
    ids, points = planes.seen_at(*np.meshgrid(np.arange(WIDTH), np.arange(WIDTH // 2))), np.zeros_like(rays)
    for index, plane in enumerate(planes.planes):
        points[ids == index] = np.transpose(plane.points(*plane.spots(rays[ids == index]).T))
    return ids > 1, points[..., 0], points[..., 1], points[..., 2] + 1.5


def plain_room(seen, feature, grain=2):
    colours = np.where(feature[..., None], DARK, np.where(seen[3][..., None] > 0.001, WALL, FLOOR))
    return (colours + np.random.default_rng(0).normal(0, grain, (*feature.shape, 1))).round().astype(np.uint8)


def filled(pixels, mask, layout=None):
    given = Panorama(np.where(mask[..., None], np.uint8((200, 30, 160)), pixels))
    return remove(given, layout or box(), mask, keep_shadows=True).pixels.astype(float)


@pytest.mark.parametrize(
    ("lon", "lat", "layout"),
    [(5, -30, box()), (50, -21, box()), (180, -44, box()), (5, -30, box(top=2.58))],
    ids=["straight", "round a corner", "across the seam", "layout a little off"],
)
def test_skirting_board_runs_through(seen, lon, lat, layout):
    board, mask = seen[0] & (seen[3] < 0.12), disc(WIDTH, lon, lat, 13)
    pixels = plain_room(seen, board)
    errors = np.abs(filled(pixels, mask, layout) - pixels).mean(axis=2)
    assert np.median(errors[mask & board]) < 15
    assert errors[mask].mean() < 7


@pytest.mark.parametrize("turn", [0, 0.6], ids=["square", "diagonal"])
def test_lone_joint_crosses_the_hole(seen, turn):
    _, x, y, z = seen
    joint, mask = (np.abs(x * np.cos(turn) + (y - 1) * np.sin(turn)) < 0.012) & (z < 0.001), disc(WIDTH, 0, -56, 12)
    pixels = plain_room(seen, joint)
    errors = np.abs(filled(pixels, mask) - pixels).mean(axis=2)
    assert np.median(errors[mask & joint]) < 25
    assert errors[mask].mean() < 6


def test_picture_beside_the_hole_is_not_copied(seen):
    is_wall, x, y, z = seen
    picture = is_wall & (y > 2.4) & (np.abs(x - 1.1) < 0.25) & (np.abs(z - 1.5) < 0.4) & (np.sin(40 * x + 30 * z) > 0)
    pixels, mask = plain_room(seen, picture), disc(WIDTH, 0, 0, 14)
    assert np.abs(filled(pixels, mask) - WALL)[mask].max() < 16


def test_wall_in_two_colours_keeps_both(seen):
    pixels, mask = plain_room(seen, seen[0] & (seen[3] < 1.2)), disc(WIDTH, 0, -5, 15)
    assert np.percentile(np.abs(filled(pixels, mask) - pixels)[mask], 95) < 12


def test_fill_has_the_grain_of_its_surroundings(seen):
    pixels, mask = plain_room(seen, np.zeros_like(seen[0]), grain=8), disc(WIDTH, 0, -55, 12)
    grain = [
        np.abs(np.diff(image[..., 1], axis=0, prepend=0))[mask].mean() for image in (filled(pixels, mask), 1.0 * pixels)
    ]
    assert 0.6 < grain[0] / grain[1] < 1.25


def test_margin_of_a_mask_crosses_the_seam():
    mask = np.zeros((32, 64), bool)
    mask[10, [0, 30]] = True
    assert np.flatnonzero(grown(mask, 2)[10]).tolist() == [0, 1, 2, 28, 29, 30, 31, 32, 62, 63]


def test_window_behind_the_hole_is_completed_as_a_rectangle(seen):
    is_wall, x, y, z = seen
    across, up = (np.abs(x - 0.3) - 0.7) * is_wall * (y > 2.4) + (y <= 2.4), np.abs(z - 1.55) - 0.65
    frame = is_wall & (np.maximum(across, up) < 0)
    glass = frame & (np.maximum(across, up) < -0.05) & (np.abs(x - 0.3) > 0.02)
    pixels = np.where(glass[..., None], np.uint8(254), plain_room(seen, frame))
    mask = is_wall & (y > 2.4) & (x > -0.9) & (x < 0.4) & (z > 0.3) & (z < 1.25)
    rough = Opening("window", 2000, 2, None, (0.35, 2.5, 0.1), 1.3, 1.25)
    result = filled(pixels, mask, box().updated([rough]))
    assert np.median(result[mask & glass]) > 240
    assert np.percentile(np.abs(result - WALL)[mask & (np.maximum(across, up) > 0.08)], 98) < 14

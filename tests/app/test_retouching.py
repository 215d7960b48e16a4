import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from driving import LEFT, PLAIN
from examples import ARMCHAIR, box, disc, longest_wall, tiled_room, with_pushed_wall, yellow_share
from roomwright import resources
from roomwright.app.removals import Removal
from roomwright.scene import Panorama, load, save, sphere
from roomwright.scene.strokes import Stroke, painted
from roomwright.widgets import style

WIDTH = 1024
CHAIR = painted([Stroke(ARMCHAIR, None)], WIDTH)
SEAT = ARMCHAIR.mean(axis=0)


@pytest.fixture
def without_chair(designer):
    designer.press("L")
    designer.drag(ARMCHAIR)
    designer.press("Return")
    return designer


def tick(user, column):
    table = user.window.panels.removals.table
    cell = table.visualRect(table.model().index(0, column))
    QTest.mouseClick(table.viewport(), LEFT, PLAIN, QPoint(cell.left() + 9, cell.center().y()))
    user.wait()


def test_removal_is_hidden_redone_locked_and_taken_back(without_chair, room_truth):
    user, first, original = without_chair, without_chair.picture, without_chair.document.picture.original[0]
    tick(user, 0)
    assert np.array_equal(user.picture, original)
    tick(user, 0)
    assert np.array_equal(user.picture, first)

    user.press("Shift+V")
    second = user.picture
    assert (second != first)[CHAIR].mean() > 0.1
    tick(user, 1)
    user.document.edit("Spoil", layout=with_pushed_wall(room_truth, longest_wall(room_truth)).moved(0.2))
    user.press("Shift+V")
    assert (np.array_equal(user.picture, second), user.status) == (True, "Removal 1 is locked.")

    user.press("Ctrl+Z")
    tick(user, 1)
    user.window.menus.actions["edit_mask"].trigger()
    assert np.array_equal(user.picture, original)
    assert (painted(user.document.state.mask, WIDTH) == CHAIR).mean() > 0.998


def test_original_is_restored_and_light_is_weakened_on_screen_and_in_the_export(without_chair, tmp_path):
    user, original = without_chair, without_chair.document.picture.original[0]
    (patch,) = user.document.patches
    assert patch.region.cut(user.picture != original)[~patch.hole].any()
    user.window.panels.removals.light.setValue(0)
    assert not patch.region.cut(user.picture != original)[~patch.hole].any()

    user.press("R")
    user.drag([SEAT])
    spot = painted([Stroke(SEAT[None], 0.007)], WIDTH)
    assert np.array_equal(user.picture[spot], original[spot])
    user.press("Ctrl+E")
    user.choose(tmp_path / "out.png")
    assert np.array_equal(load(tmp_path / "out.png").rgb, user.picture)
    user.press("Shift+R")
    user.press("]")
    user.drag([SEAT])
    assert yellow_share(user.picture, spot) < 0.01


def test_second_removal_beside_the_first_brings_none_of_it_back(without_chair):
    without_chair.press("B")
    without_chair.drag([(ARMCHAIR[:, 0].min() - 0.025, SEAT[1])])
    without_chair.press("Return")
    assert len(without_chair.document.state.removals) == 2
    assert yellow_share(without_chair.picture, CHAIR) < 0.02


def test_room_is_emptied_in_one_action(designer):
    designer.press("Ctrl+Return")
    assert [removal.name for removal in designer.document.state.removals] == ["Furniture"]
    assert yellow_share(designer.picture, CHAIR) < 0.05
    assert designer.document.history.count() == 1


def test_logo_at_the_nadir_goes_with_the_tripod(start, room, tmp_path):
    pixels = sphere.resized(room.pixels, WIDTH)
    pixels[445:] = (200, 0, 0)
    Image.fromarray(pixels).save(tmp_path / "logo.png")
    user = start(tmp_path / "logo.png", resources.SAMPLE_PANORAMA.with_suffix(".txt"))
    user.press("T")
    assert user.picture[445:, :, 1].mean() > 0.6 * sphere.resized(room.pixels, WIDTH)[445:, :, 1].mean()


@pytest.mark.slow
def test_click_selects_the_armchair(designer):
    designer.press("O")
    designer.click(sphere.place_rays(SEAT))
    mask, original = painted(designer.document.state.mask, WIDTH), designer.document.picture.original[0]
    assert yellow_share(original, CHAIR & ~mask) < 0.1
    assert mask.sum() < 1.5 * CHAIR.sum()


def test_patches_come_from_where_the_user_says_and_the_relit_area_shows(start, tmp_path):
    pixels = tiled_room().pixels.copy()
    pixels[disc(1024, 20, -50, 6)] = 200, 40, 40
    pixels[disc(1024, -90, -55, 16)] = 190, 160, 120  # floor without joints
    save(Panorama(np.roll(pixels, 2, axis=1)), tmp_path / "a.png")
    save(box(), tmp_path / "a.txt")
    user, hole = start(tmp_path / "a.png", tmp_path / "a.txt"), disc(1024, 20, -50, 5)
    user.window.views.photo.gestures.radius = 0.03
    user.drag([(0.5 + 20 / 360, 0.25 + 50 / 360)])
    user.press("Return")
    tiled = user.picture[hole].std(axis=0).mean()
    user.press("S")
    user.drag([(0.24, 0.25 + 55 / 360), (0.26, 0.25 + 55 / 360)])
    assert user.picture[hole].std(axis=0).mean() < 0.6 * tiled
    user.press("4")
    assert style.RELIT in user.window.views.shown.masks


def test_edit_mask_gives_back_the_very_mask():
    first = (Stroke(np.array([(0.3, 0.3)]), 0.02),)
    second = Stroke(np.array([(0.33, 0.3)]), 0.02), Stroke(np.array([(0.3, 0.3)]), 0.01, erases=True)
    removal = Removal("Removal 1", (first, second), False)
    assert (painted(removal.as_strokes(), 1024) != removal.mask(1024)).sum() < 60

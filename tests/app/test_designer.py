import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from examples import ARMCHAIR, longest_wall, with_pushed_wall, worst_gap, yellow_share
from roomwright import resources
from roomwright.scene import load, save, sphere
from roomwright.scene.strokes import Stroke, painted

ON_RUG = [(0.48, 0.39), (0.5, 0.39)]


def yellow_on_screen(user, view):
    pixels = user.sees(view)
    return yellow_share(pixels, np.ones(pixels.shape[:2], bool))


def test_armchair_is_painted_over_removed_compared_undone_and_exported(start, room, tmp_path):
    user = start()
    flat, space = user.window.views.photo.flat, user.window.views.space
    assert len(user.document.layout.walls) >= 4
    assert not user.window.isWindowModified()
    user.press("2")
    before = [yellow_on_screen(user, view) for view in (flat, space)]
    assert min(before) > 0.001

    user.press("L")
    user.drag(ARMCHAIR)
    user.press("B")
    user.drag([*ARMCHAIR, ARMCHAIR[0]])
    user.press("Return")
    assert user.document.state.mask == ()
    assert yellow_on_screen(user, flat) < 0.15 * before[0]
    assert yellow_on_screen(user, space) < 0.3 * before[1]

    QTest.keyPress(user.window, Qt.Key.Key_C)
    assert yellow_on_screen(user, flat) == pytest.approx(before[0], rel=0.05)
    QTest.keyRelease(user.window, Qt.Key.Key_C)
    user.press("Ctrl+Z")
    assert np.array_equal(user.picture, room.rgb)
    assert len(user.document.state.mask) == 2
    user.press("Ctrl+Shift+Z")

    user.press("Ctrl+E")
    user.choose(tmp_path / "empty.png")
    exported = load(tmp_path / "empty.png").rgb
    assert yellow_share(exported, painted([Stroke(ARMCHAIR, None)], room.width)) < 0.01
    assert np.array_equal(exported, user.picture)
    assert np.array_equal(exported[:, : room.width // 2], room.rgb[:, : room.width // 2])
    assert not user.window.isWindowModified()


def test_stroke_that_touches_a_removal_extends_it(designer):
    for path in (ON_RUG, [(0.5, 0.39), (0.52, 0.39)], [(0.15, 0.42)]):
        designer.drag(path)
        designer.press("Return")
    assert [len(removal.sittings) for removal in designer.document.state.removals] == [2, 1]


def test_erased_mask_removes_nothing(designer):
    designer.drag(ON_RUG)
    for keys in ("E", "]", "]"):
        designer.press(keys)
    designer.drag(ON_RUG)
    designer.press("Return")
    assert (designer.document.state.removals, designer.status) == ((), "Nothing is painted.")


def test_cancelling_keeps_the_mask_and_the_picture(designer):
    designer.drag(ON_RUG)
    designer.press("Return", wait=False)
    assert designer.window.status.cancel.isVisible()
    QTest.mouseClick(designer.window.status.cancel, Qt.MouseButton.LeftButton)
    assert not designer.window.worker.busy
    assert (len(designer.document.state.mask), designer.document.state.removals) == (1, ())
    designer.press("Return")
    assert len(designer.document.state.removals) == 1


@pytest.mark.parametrize("in_3d", [False, True])
def test_click_fixes_a_wall_and_the_fill_on_it_is_redone(designer, room_truth, tmp_path, in_3d):
    wall = longest_wall(room_truth)
    save(with_pushed_wall(room_truth, wall, 0.6), tmp_path / "wrong.txt")
    designer.press("Ctrl+O")
    designer.choose(tmp_path / "wrong.txt")
    designer.drag([sphere.ray_places(designer.on(wall.id, up=0.05))])
    designer.press("Return")
    first_fill = designer.picture

    designer.press("F")
    designer.click(designer.on(wall.id, up=0.93), in_3d=in_3d)
    assert worst_gap(designer.document.layout, room_truth) < 0.25
    assert not np.array_equal(designer.picture, first_fill)
    designer.press("Ctrl+Z")
    assert np.array_equal(designer.picture, first_fill)


def test_unreadable_file_and_failed_job_leave_the_document(designer, tmp_path):
    designer.drag(ON_RUG)
    scene, state = designer.document.scene, designer.document.state
    (tmp_path / "<b>cut.jpg").write_bytes(resources.SAMPLE_PANORAMA.read_bytes()[:9000])
    designer.press("Ctrl+O")
    designer.choose(tmp_path / "<b>cut.jpg")
    assert "<b>cut.jpg: The image is damaged or cut short" in designer.message
    designer.answer("Ok")
    assert (designer.document.scene, designer.document.state) == (scene, state)

    designer.press("L")
    designer.drag([(0.002, 0.002), (0.998, 0.002), (0.998, 0.498), (0.002, 0.498)])
    designer.press("Return")
    assert "Removing failed.\n\nThe mask covers nearly the whole" in designer.message
    designer.answer("Ok")
    assert (len(designer.document.state.mask), designer.document.state.removals) == (2, ())


def test_closing_asks_first_and_saves_a_project(designer, start, tmp_path):
    designer.drag(ON_RUG)
    designer.press("Return")
    designer.press("Ctrl+Q")
    assert designer.message == "Save your work on room?"
    designer.answer("Cancel")
    assert designer.window.isVisible()
    designer.press("Ctrl+Q")
    designer.answer("Save")
    designer.choose(tmp_path / "edited")
    assert not designer.window.isVisible()
    again = start(tmp_path / "edited.roomwright")
    assert np.array_equal(again.picture, designer.picture)

import numpy as np
import pytest

from driving import SHIFT
from examples import longest_wall, with_bent_corner, with_pushed_wall, worst_gap
from roomwright import resources
from roomwright.scene import load, save
from roomwright.scene.metrics import average_f1


@pytest.fixture
def outer_wall(walk_truth):
    return longest_wall(walk_truth)


def test_recording_is_opened_corrected_with_one_click_and_saved(start, walk_truth, outer_wall, tmp_path):
    user = start(resources.SAMPLE_PANORAMA, resources.SAMPLE_PANORAMA.with_suffix(".txt"))
    user.press("Ctrl+Shift+O")
    user.choose(resources.SAMPLE_WALK)
    assert average_f1(user.document.layout, walk_truth, "wall") > 85
    assert not user.window.views.photo.isVisible()
    drawn = user.sees(user.window.views.space)
    user.press("1")
    assert (user.sees(user.window.views.space) != drawn).any(axis=2).sum() > 10_000

    save(with_pushed_wall(walk_truth, outer_wall), tmp_path / "wrong.txt")
    user.press("Ctrl+O")
    user.choose(tmp_path / "wrong.txt")
    user.click(user.on(outer_wall.id, up=0.9), in_3d=True)
    assert worst_gap(user.document.layout, walk_truth) < 0.06
    assert user.window.isWindowModified()

    user.press("Ctrl+L")
    user.choose(tmp_path / "fixed.txt")
    assert worst_gap(load(tmp_path / "fixed.txt"), user.document.layout) < 1e-5
    assert not user.window.isWindowModified()


def test_further_clicks_cycle_within_one_undo_step(annotator, walk_truth, outer_wall):
    user = annotator(with_pushed_wall(walk_truth, outer_wall))
    shown = [user.document.layout]
    for _ in range(2):
        user.click(user.on(outer_wall.id, up=0.9))
        shown.append(user.document.layout)
    assert shown[2] != shown[1]
    assert (user.status.startswith("Alternative 2 of"), user.document.history.count()) == (True, 1)
    user.press("Ctrl+Z")
    assert user.document.layout == shown[0]
    user.press("Ctrl+Y")
    assert user.document.layout == shown[2]


def test_gathered_walls_are_fixed_together(annotator, walk_truth, outer_wall):
    wrong, ids = with_bent_corner(walk_truth, outer_wall)
    user = annotator(wrong)
    for wall_id in ids:
        user.click(user.on(wall_id, along=0.07), SHIFT)
    assert (user.document.selection, user.document.hover) == (set(ids), ids[-1])
    assert len(user.window.panels.entities.selectedItems()) == 2
    user.press("Return")
    assert worst_gap(user.document.layout, walk_truth) < 0.06


def test_window_is_deleted_and_added_again(annotator, walk_truth):
    user, window = annotator(walk_truth), walk_truth.of_kind("window")[0]
    place = user.on(window.id)
    user.press("V")
    user.click(place)
    user.press("Del")
    assert window.id not in user.document.layout
    user.press("Shift+W")
    user.click(place)
    assert worst_gap(user.document.layout, walk_truth, "window") < 0.15
    assert [user.document.history.text(step) for step in (0, 1)] == ["Delete", "Add Window"]


def test_missing_wall_is_added_by_a_click_on_the_floor(annotator, walk_truth):
    wall = next(wall for wall in walk_truth.walls if not walk_truth.openings_in(wall))
    user = annotator(walk_truth.updated(without=[wall.id]))
    user.press("Shift+A")
    user.click(np.mean([wall.a, wall.b], axis=0))
    assert worst_gap(user.document.layout, walk_truth) < 0.06


def test_no_click_is_dropped_while_the_worker_is_busy(annotator, walk_truth, outer_wall):
    other = walk_truth.wall(walk_truth.of_kind("window")[0].wall0)
    user = annotator(with_pushed_wall(with_pushed_wall(walk_truth, outer_wall), other))
    for place in [user.on(wall.id, along=0.07) for wall in (outer_wall, other)]:
        user.click(place, wait=False)
    user.wait()
    assert worst_gap(user.document.layout, walk_truth) < 0.06


def test_failed_save_keeps_the_work_unsaved(annotator, walk_truth, outer_wall, tmp_path):
    user = annotator(with_pushed_wall(walk_truth, outer_wall))
    user.click(user.on(outer_wall.id, up=0.9))
    user.press("Ctrl+Q")
    user.answer("Save")
    user.choose(tmp_path / "plan.dwg")
    assert "plan.dwg: A project's name ends in .roomwright" in user.message
    assert user.window.isVisible()
    assert user.window.isWindowModified()

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer

from examples import longest_wall, with_pushed_wall, worst_gap
from roomwright import resources
from roomwright.scene import save


@pytest.fixture
def wall(walk_truth):
    return longest_wall(walk_truth)


@pytest.fixture
def user(start, walk_truth, wall, tmp_path):
    save(with_pushed_wall(walk_truth, wall, 1.0), tmp_path / "given.txt")
    return start(resources.SAMPLE_WALK, tmp_path / "given.txt")


def test_one_key_leads_to_the_wrong_wall(user, walk_truth, wall):
    for _ in range(user.window.reviewing.doubted.index(wall.id) + 1):
        user.press("N")
    view = user.window.views.space
    assert (view.position_of(user.on(wall.id)) - view.rect().center()).manhattanLength() < 10
    user.press("Return")
    assert worst_gap(user.document.layout, walk_truth) < 0.1
    assert wall.id not in user.window.reviewing.doubted


def test_old_place_shows_for_a_moment(user, wall, qtbot):
    view, seen = user.window.views.space, []
    user.press("5")
    user.document.history.indexChanged.connect(lambda: QTimer.singleShot(200, lambda: seen.append(user.sees(view))))
    user.document.highlight(frozenset([wall.id]), None)
    user.press("Return")
    qtbot.waitUntil(lambda: bool(seen) and not np.array_equal(user.sees(view), seen[0]), timeout=10_000)


def test_rough_drag_hints_where_a_wall_belongs(user, walk_truth, wall):
    grip = user.on(wall.id)[:2]
    user.pull(grip, grip - 0.8 * wall.normal, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    assert worst_gap(user.document.layout, walk_truth) < 0.06

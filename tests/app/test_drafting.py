import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from driving import LEFT, SHIFT
from examples import two_rooms, with_pushed_wall
from roomwright.scene import save
from roomwright.scene.rooms import name_of, rooms

ALT = Qt.KeyboardModifier.AltModifier


@pytest.fixture
def user(annotator):
    user = annotator(two_rooms())
    user.press("V")
    return user


def areas(user):
    return sorted(room.polygon.area for room in rooms(user.document.layout))


def test_wall_corner_and_window_are_dragged_in_one_step_each(user):
    user.pull((3.99, 0.5), (3, 0.5))
    assert areas(user) == pytest.approx([9, 11.7], abs=0.1)
    user.pull((0, 3), (0.5, 2.5))
    assert areas(user)[0] == pytest.approx(6.25, abs=0.1)
    user.pull((2, 0), (1.5, 0))
    assert user.document.layout[2000].position[0] == pytest.approx(1.5, abs=0.03)
    assert [user.document.history.text(n) for n in range(4)] == ["Move Wall", "Move Corner", "Move Window", ""]


def test_wall_is_split_and_its_corner_removed_again(user):
    user.click(np.array([1.0, 3, 1]), ALT)
    assert sorted(wall.length for wall in user.document.layout.walls)[0] == pytest.approx(1, abs=0.03)
    user.click(np.array([1.0, 3, 1]), ALT | SHIFT)
    assert len(user.document.layout.walls) == 8


def test_sizes_are_typed_in_metres_or_feet(user):
    fields = user.window.panels.inspector.fields
    user.click(user.on(2000))
    assert fields["Width"].text() == "1.20 m"
    user.type_in(fields["Width"], "95 cm")
    assert user.document.layout[2000].width == pytest.approx(0.95)
    user.do("imperial")
    user.type_in(fields["Width"], "4")
    assert (user.document.layout[2000].width, fields["Width"].text()) == (pytest.approx(1.2192), "4' 0\"")
    user.type_in(fields["Width"], "40")
    assert ("does not fit" in user.status, fields["Width"].text(), user.document.history.count()) == (True, "4' 0\"", 2)


def test_window_is_nudged_and_made_a_door(user):
    user.click(user.on(2000))
    for key in ("Right", "Shift+Right"):
        user.press(key)
    user.press("Shift+X")
    assert user.document.layout[1001].position == pytest.approx((2.11, 0, 1.025))
    assert user.document.history.count() == 2


def test_wall_and_room_are_drawn(user):
    user.press("U")
    user.pull((5.5, 0.02), (5.53, 2.97))
    assert len(areas(user)) == 3
    user.press("Shift+U")
    user.pull((0, 2.5), (4, 3.7))
    assert areas(user)[0] == pytest.approx(2.4, abs=0.15)


def test_room_is_named_by_a_double_click(user):
    plan = user.window.views.plan
    QTest.mouseDClick(plan, LEFT, pos=plan.position_of(np.array([5.5, 1.5])))
    user.shown(QInputDialog).setTextValue("<b>Study</b>")
    user.shown(QInputDialog).accept()
    assert [name_of(user.document.layout, room) for room in rooms(user.document.layout)] == ["", "<b>Study</b>"]


def test_any_two_points_are_measured(user):
    user.press("M")
    user.pull((0.02, 0), (3.98, 3))
    assert user.status == "Distance: 5.00 m"


def test_two_points_of_a_panorama_are_measured(designer):
    designer.press("M")
    wall = max(designer.document.layout.walls, key=lambda wall: wall.length)
    for up in (0.25, 0.75):
        designer.click(designer.on(wall.id, up))
    assert float(designer.status.split()[-2]) == pytest.approx(wall.height / 2, abs=0.06)


def test_reference_gives_scores_and_what_differs(user, tmp_path):
    save(with_pushed_wall(two_rooms(), two_rooms()[3]), tmp_path / "truth.txt")
    user.do("reference")
    user.choose(tmp_path / "truth.txt")
    assert user.window.comparing.differing == {0, 2, 3}
    user.pull((0, 1.5), (0.45, 1.5))
    assert user.window.status.scores.text() == "AvgF1: walls 100, doors 100, windows 100"

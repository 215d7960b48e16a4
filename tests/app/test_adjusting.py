import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from driving import SHIFT
from examples import ARMCHAIR, longest_wall, tilted, with_pushed_wall, worst_gap, yellow_share
from roomwright import resources
from roomwright.scene import load, save, sphere
from roomwright.scene.strokes import Stroke, painted
from roomwright.widgets.scale_dialog import ScaleDialog


@pytest.fixture
def wall(room_truth):
    return longest_wall(room_truth)


@pytest.fixture
def user(start, room_truth, wall, tmp_path):
    """With the Select tool, at the sample with one wall too near."""
    save(with_pushed_wall(room_truth, wall, 0.5), tmp_path / "given.txt")
    user = start(resources.SAMPLE_PANORAMA, tmp_path / "given.txt")
    user.press("V")
    return user


def foot(wall, along=0.5, front=0.0):
    return sphere.ray_places(np.append(wall.at(along * wall.length) + front * wall.normal, wall.floor))


@pytest.mark.parametrize("view", ["flat", "look"])
@pytest.mark.parametrize("snapping", [True, False])
def test_boundary_dragged_roughly_snaps_to_the_photograph(user, room_truth, wall, view, snapping):
    user.drag([foot(wall)], button=Qt.MouseButton.RightButton)
    modifier = Qt.KeyboardModifier.NoModifier if snapping else Qt.KeyboardModifier.ControlModifier
    user.drag([foot(wall, front=0.5), foot(wall, front=0.3), foot(wall, front=0.09)], view, modifier)
    user.wait()
    assert (worst_gap(user.document.layout, room_truth) < 0.03) == snapping
    assert worst_gap(user.document.layout, room_truth) < 0.16
    assert [user.document.history.text(step) for step in range(user.document.history.count())] == ["Move Boundary"]


def test_corner_is_dragged_alone_with_shift(user, wall):
    before = user.document.layout
    user.drag([foot(before.wall(wall.id), 0), foot(wall, 0.1, 1.2)], modifier=SHIFT)
    user.wait()
    assert sum(user.document.layout[w.id] != w for w in before.walls) == 2
    assert user.document.layout.wall(wall.id).ends[0] == pytest.approx(
        wall.at(0.1 * wall.length) + 1.2 * wall.normal, abs=0.1
    )


def test_escape_abandons_a_drag(user, wall):
    flat, before = user.window.views.photo.flat, user.document.layout
    QTest.mousePress(flat.surface, Qt.MouseButton.LeftButton, pos=flat.position_of(foot(wall, front=0.5)))
    listed = user.window.panels.entities.topLevelItem(0).text(1), user.window.panels.entities.topLevelItem(1).text(1)
    QTest.mouseMove(flat.surface, flat.position_of(foot(wall, front=1.5)))
    assert listed != (
        user.window.panels.entities.topLevelItem(0).text(1),
        user.window.panels.entities.topLevelItem(1).text(1),
    )
    user.press("Esc")
    QTest.mouseRelease(flat.surface, Qt.MouseButton.LeftButton, pos=flat.position_of(foot(wall, front=1.5)))
    assert (user.document.layout, user.document.history.count()) == (before, 0)


def test_one_typed_length_sets_the_scale_and_outlives_a_new_estimate(user, wall):
    def sizes():
        return user.window.status.scale.text(), user.window.panels.entities.topLevelItem(0).text(1)

    assert all("≈" in text for text in sizes())
    user.click(user.on(wall.id, up=0.93))
    user.press("Ctrl+M")
    dialog, length = user.shown(ScaleDialog), user.document.layout.wall(wall.id).length
    assert dialog.choice.currentText() == f"Length of wall {wall.id}"
    QTest.keyClicks(dialog.typed, "530\r")
    assert "That is 530.00 m" in dialog.remark.text()
    dialog.typed.selectAll()
    QTest.keyClicks(dialog.typed, "530 cm\r")
    assert user.document.layout.wall(wall.id).length == pytest.approx(5.3)
    assert not any("≈" in text for text in sizes())
    user.window.menus.actions["estimate"].trigger()
    user.wait()
    assert sizes()[0] == f"Camera {1.5 * 5.3 / length:.2f} m…"
    for _ in range(2):
        user.press("Ctrl+Z")
    assert all("≈" in text for text in sizes())


def test_look_around_view_turns_and_its_lasso_removes_from_a_tilted_photograph(start, room, tmp_path):
    Image.fromarray(pixels := tilted(sphere.resized(room.pixels, 1536), (6, 8))).save(tmp_path / "tilted.png")
    user = start(tmp_path / "tilted.png")
    assert user.status.startswith("The camera was tilted by")
    look = user.window.views.photo.look
    user.drag([ARMCHAIR.mean(axis=0)], button=Qt.MouseButton.RightButton)
    assert yellow_share(user.sees(look), np.s_[look.height() // 2, look.width() // 2 - 9 : look.width() // 2 + 9]) == 1

    user.press("L")
    user.drag(ARMCHAIR, "look")
    user.press("B")
    user.drag([*ARMCHAIR, ARMCHAIR[0]], "look")
    user.press("Return")
    user.press("Ctrl+E")
    user.choose(tmp_path / "empty.png")
    exported, mask = load(tmp_path / "empty.png").rgb, painted([Stroke(ARMCHAIR, None)], 1536).view(np.uint8)
    assert yellow_share(exported, tilted(mask, (6, 8)) > 0) < 0.01
    assert np.array_equal(exported[:, :700], pixels[:, :700])

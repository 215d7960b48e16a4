import gzip
import shutil

import numpy as np
import pytest
import trimesh
from PySide6.QtGui import QOpenGLContext
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from driving import LEFT
from examples import box, box_cloud, longest_wall, with_bent_corner, with_pushed_wall, worst_gap
from roomwright import resources
from roomwright.scene import save
from roomwright.scene.sight import pick

TRUTH = resources.SAMPLE_WALK / "ase_scene_language.txt"


@pytest.fixture
def filmed(walk, tmp_path):
    """The sample walk with plain frames, whose brightness is their number."""
    from PIL import Image

    folder = shutil.copytree(resources.SAMPLE_WALK, tmp_path / "filmed")
    (folder / "rgb").mkdir()
    for index in range(len(walk.trajectory.times)):
        Image.new("RGB", (64, 64), (index % 200,) * 3).save(folder / "rgb" / f"vignette{index:07d}.jpg")
    return folder


def test_timeline_shows_the_frame_in_which_a_click_fixes_a_wall(start, filmed, walk, walk_truth, qtbot, tmp_path):
    wall = longest_wall(walk_truth)
    save(wrong := with_pushed_wall(walk_truth, wall), tmp_path / "wrong.txt")
    user = start(filmed, tmp_path / "wrong.txt")
    views, times = user.window.views, walk.trajectory.times
    eyes = map(walk.trajectory.wearer_at, times)
    index, hit = next(
        (n, hit)
        for n, eye in enumerate(eyes)
        if n > 9 and (hit := pick(wrong, eye.position, eye.ahead)) and hit[0] == wall.id
    )
    views.timeline.slider.setValue(int(times[index] - times[0]) // 1000)
    qtbot.waitUntil(lambda: abs(np.median(user.sees(views.frame)[views.frame.height() // 2]) - index % 200) < 2)
    spot = views.frame.position_of(hit[1])
    assert (spot - views.frame.rect().center()).manhattanLength() < 20
    QTest.mouseClick(views.frame, LEFT, pos=spot)
    user.wait()
    assert worst_gap(user.document.layout, walk_truth) < 0.06


def test_walk_is_played_through_the_wearers_eyes_and_then_taken_by_hand(start, walk, qtbot):
    user = start(resources.SAMPLE_WALK, TRUTH)
    camera, slider = user.window.views.space.camera, user.window.views.timeline.slider
    user.press("I")
    user.press("K")
    qtbot.waitUntil(lambda: slider.value() > 400)
    user.press("K")
    eye = walk.trajectory.wearer_at(walk.trajectory.times[0] + 1000 * slider.value())
    assert np.allclose([camera.pose.position, camera.ahead], [eye.position, eye.ahead], atol=1e-3)
    user.press("Shift+I")
    for key in ("W", "W", "W", "S"):
        user.press(key)
    assert camera.pose.position[:2] == pytest.approx(eye.position[:2] + 0.3 * camera.pose.heading, abs=1e-3)
    middle = user.window.views.space.position_of(camera.pose.position + 3 * camera.ahead)
    assert (middle - user.window.views.space.rect().center()).manhattanLength() < 5


def test_points_are_clipped_coloured_and_filtered(start, walk):
    user = start(resources.SAMPLE_WALK, TRUTH)
    panel, space = user.window.panels.scan, user.window.views.space
    seen = [user.sees(space)]
    for change in (lambda: panel.clip.setValue(40), lambda: panel.colour.setCurrentIndex(1)):
        change()
        seen.append(user.sees(space))
        assert (seen[-1] != seen[-2]).any(axis=2).sum() > 1000
    panel.filter.activated.emit(1)
    user.wait()
    assert 0 < len(user.document.scene.points) < len(walk.points)
    assert user.document.scene.deviations.max() <= 0.0101


def test_points_accumulate_and_corrections_stay(start, walk, tmp_path, qtbot):
    folder = shutil.copytree(resources.SAMPLE_WALK, tmp_path / "growing")
    file = folder / "semidense_points.csv.gz"
    whole = file.read_bytes()
    lines = gzip.decompress(whole).splitlines(keepends=True)
    file.write_bytes(gzip.compress(b"".join(lines[: len(lines) // 2])))
    user = start(folder, TRUTH)
    user.document.highlight(frozenset([2000]), None)
    user.press("Del")
    user.do("watch")
    file.write_bytes(whole[:9000])
    qtbot.wait(1800)
    file.write_bytes(whole)
    qtbot.waitUntil(lambda: len(user.document.scene.points) == len(walk.points), timeout=60_000)
    assert (2000 in user.document.layout, user.message) == (False, None)

    (tmp_path / "other.csv").write_bytes(b"".join(lines[:900]).replace(walk.frame.encode(), b"elsewhere"))
    user.do("add_scan")
    user.choose(tmp_path / "other.csv")
    assert "another world frame" in user.message
    user.answer("Ok")
    user.do("add_folder")
    user.choose(resources.SAMPLE_WALK)
    assert len(user.document.scene.points) == 2 * len(walk.points)


def test_cloud_at_map_coordinates_is_clicked_and_read_again_in_another_unit(start, tmp_path):
    far = (500_000.0, 5_400_000.0, 300.0)
    np.savetxt(tmp_path / "a.obj", box_cloud() + far, "v %.4f %.4f %.4f")
    save(with_pushed_wall(truth := box().moved(shift=far), truth[2]), tmp_path / "wrong.txt")
    user = start(tmp_path / "a.obj", tmp_path / "wrong.txt")
    user.click(user.on(2), in_3d=True)
    assert worst_gap(user.document.layout, truth) < 0.03
    user.window.panels.scan.up.activated.emit(3)
    user.wait()
    user.answer("Discard")
    assert user.document.scene.options.up == "-z"


def test_suggestions_are_accepted_rejected_and_undone(annotator, walk_truth):
    wrong = with_bent_corner(walk_truth, longest_wall(walk_truth))[0].updated(without=[1000])
    user = annotator(wrong)
    user.press("G")
    rows = user.window.panels.suggestions.rows
    titles = [rows.item(row).text() for row in range(rows.count())]
    rows.setCurrentRow(titles.index("Add a door"))
    user.wait()
    user.press("X")
    rows.setCurrentRow(0)
    user.wait()
    assert (rows.currentItem().text().startswith("Fix wall"), rows.count()) == (True, len(titles) - 1)
    user.press("Y")
    assert (worst_gap(user.document.layout, walk_truth) < 0.06, user.document.layout.of_kind("door")) == (
        True,
        wrong.of_kind("door"),
    )
    user.press("Ctrl+Z")
    assert worst_gap(user.document.layout, wrong) < 1e-5


def test_vrs_without_points_shows_its_frames(start, shared_data, qtbot):
    user = start(shared_data / "aria" / "gen2.vrs")
    qtbot.waitUntil(lambda: user.sees(user.window.views.frame).std() > 25)
    assert (user.message, "Machine Perception Services" in user.status) == (None, True)


def test_without_opengl_the_plan_still_works(start, monkeypatch, tmp_path):
    monkeypatch.setattr(QOpenGLContext, "create", lambda _: False)
    trimesh.PointCloud(box_cloud()).export(tmp_path / "a.ply")
    save(with_pushed_wall(box(), box()[2]), tmp_path / "wrong.txt")
    user = start(tmp_path / "a.ply", tmp_path / "wrong.txt")
    assert "needs OpenGL" in user.window.views.space.findChild(QLabel).text()
    user.click(user.on(2))
    assert worst_gap(user.document.layout, box()) < 0.03


def test_3d_view_reaches_the_screen_and_returns_after_the_plan(start, qtbot):
    user = start(resources.SAMPLE_WALK, TRUTH)
    space = user.window.views.space
    for presses in (0, 2):
        for _ in range(presses):
            user.press("P")
            qtbot.wait(400)
        qtbot.waitUntil(lambda: np.abs(user.sees_on_screen(space) - space.picture().astype(int)).mean() < 3)

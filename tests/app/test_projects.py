import errno
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QDialog, QMenu

from examples import tilted
from roomwright import resources
from roomwright.app import projects, removals
from roomwright.app.cli import main
from roomwright.scene import RoomwrightError, load, sphere
from roomwright.scene.formats import scenescript
from roomwright.scene.rooms import name_of, rooms
from roomwright.widgets.tools import Tool

ON_RUG, ON_FLOOR = [(0.48, 0.39), (0.5, 0.39)], [(0.15, 0.42)]
VERSION_1 = Path(__file__).parents[1] / "fixtures" / "version_1"


def removed(user, path=ON_RUG):
    user.drag(path)
    user.press("Return")
    return user


def saved(user, path):
    user.press("Ctrl+Shift+S")
    user.choose(path)


def test_project_moves_with_its_photograph_and_reopens_with_the_very_pixels(start, room, tmp_path):
    (tmp_path / "here" / "photos").mkdir(parents=True)
    Image.fromarray(tilted(sphere.resized(room.pixels, 1024), (3, 2))).save(tmp_path / "here/photos/客厅.png")
    user = removed(removed(start(tmp_path / "here/photos/客厅.png")), ON_FLOOR)
    user.window.retouching.lock("Removal 1", True)
    user.drag([(0.3, 0.3)])
    user.do("keep_shadows")
    saved(user, tmp_path / "here" / "work")
    assert not user.window.isWindowModified()
    (tmp_path / "here").rename(tmp_path / "there")

    again = start(tmp_path / "there" / "work.roomwright")
    assert np.array_equal(again.picture, user.picture)
    assert (again.document.layout, again.document.layout.scale_is_estimated) == (user.document.layout, True)
    assert [bool(removal.locked) for removal in again.document.state.removals] == [True, False]
    assert (len(again.document.state.mask), again.document.keep_shadows, again.window.isWindowModified()) == (
        1,
        True,
        False,
    )
    assert again.window.opener.recent[0].name == "work.roomwright"


def test_project_of_format_version_1_opens_whole(tmp_path):
    project = projects.read_project(VERSION_1 / "room.roomwright")
    layout, (first, second) = project.state.layout, project.state.removals
    assert (len(layout.walls), name_of(layout, rooms(layout)[0]), len(project.state.mask)) == (4, "Küche", 1)
    assert (first.variant, bool(first.locked), second.light, len(second.touch_ups)) == (1, True, 0.5, 1)
    assert (project.keep_shadows, [entity.id for entity in project.state.by_hand]) == (True, [1000])
    assert main(["export", str(VERSION_1 / "room.roomwright"), "-o", str(tmp_path / "a.png")]) == 0
    assert np.array_equal(load(tmp_path / "a.png").pixels, load(VERSION_1 / "edited.png").pixels)


def rewritten(folder, change):
    with zipfile.ZipFile(VERSION_1 / "room.roomwright") as old, zipfile.ZipFile(folder / "a.roomwright", "w") as new:
        change(index := json.loads(old.read("project.json")))
        for name in old.namelist():
            new.writestr(name, json.dumps(index) if name == "project.json" else old.read(name))
    return folder / "a.roomwright"


def test_missing_source_changed_source_and_later_version_are_named(tmp_path):
    with pytest.raises(RoomwrightError, match=r"room.png, is missing"):
        projects.read_project(rewritten(tmp_path, lambda _: None))
    Image.open(VERSION_1 / "room.png").rotate(180).save(tmp_path / "room.png")
    with pytest.raises(RoomwrightError, match="has changed since"):
        projects.read_project(tmp_path / "a.roomwright")
    with pytest.raises(RoomwrightError, match="later release"):
        projects.read_project(rewritten(tmp_path, lambda index: index.update(version=2)))


def test_damaged_project_opens_or_is_refused_and_never_crashes(tmp_path):
    shutil.copy(VERSION_1 / "room.png", tmp_path)
    dice, refusals = random.Random(0), 0

    def spoil(node):
        key = dice.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if isinstance(node[key], dict | list) and node[key] and dice.random() < 0.85:
            spoil(node[key])
        else:
            node[key] = dice.choice([None, -1, 0, 1e300, float("nan"), "x", [], {}, [[1]], True, 10**30])

    for _ in range(300):
        try:
            project = projects.read_project(rewritten(tmp_path, spoil))
        except RoomwrightError:
            refusals += 1
        else:
            projects.write_project(project, tmp_path / "b.roomwright")
    assert refusals > 100


def test_full_disk_leaves_the_old_file_and_the_work_unsaved(designer, tmp_path):
    saved(designer, tmp_path / "work")
    before, limits = (tmp_path / "work.roomwright").read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    removed(designer)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 100, limits[1]))
    try:
        designer.press("Ctrl+S")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "work.roomwright: File too large" in designer.message
    assert (designer.window.isWindowModified(), (tmp_path / "work.roomwright").read_bytes()) == (True, before)
    assert not list(tmp_path.glob(".*.roomwright"))


def test_read_only_folder_keeps_the_window_open(designer, tmp_path, monkeypatch):
    (folder := tmp_path / "locked").mkdir(0o500)
    if os.geteuid() == 0:  # whom no mode stops

        def refuse(*_):
            raise PermissionError(errno.EACCES, "Permission denied")

        monkeypatch.setattr(zipfile, "ZipFile", refuse)
    removed(designer).press("Ctrl+Q")
    designer.answer("Save")
    designer.choose(folder / "work")
    assert ("Permission denied" in designer.message, designer.window.isVisible()) == (True, True)


CRASHING = """
import os, signal, sys
from pathlib import Path
import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from roomwright.app.launch import open_window
from roomwright.app.worker import Job

application, window = QApplication([]), open_window([Path(sys.argv[1])])
while not window.document.scene:
    QTest.qWait(10)
window.document.edit("Delete", layout=window.document.layout.updated(without=[1000]))
while not window.autosave.path.exists():
    QTest.qWait(10)
die = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
if sys.argv[2] == "save":
    os.fsync = die
    window.saving.save()
else:
    window.worker.submit(Job("Removing", die, print))
application.exec()
"""


@pytest.mark.parametrize("during", ["save", pytest.param("job", marks=pytest.mark.slow)])
def test_killed_process_leaves_the_file_whole_and_its_work_is_recovered(start, during, tmp_path):
    path = shutil.copytree(VERSION_1, tmp_path / "work") / "room.roomwright"
    assert subprocess.run([sys.executable, "-c", CRASHING, path, during], timeout=120).returncode == -signal.SIGKILL
    assert path.read_bytes() == (VERSION_1 / "room.roomwright").read_bytes()
    user = start(path)
    assert "did not close in order" in user.message
    user.answer("Open")
    assert (1000 in user.document.layout, len(user.document.state.removals), user.window.isWindowModified()) == (
        False,
        2,
        True,
    )
    user.press("Ctrl+S")
    assert 1000 not in projects.read_project(path).state.layout
    user.press("Ctrl+Q")
    assert start(path).message is None


def test_closing_waits_for_an_export(start, tmp_path, qtbot):
    user = start(VERSION_1 / "room.roomwright")
    user.window.saving.write(
        tmp_path / "late", lambda *_: (time.sleep(0.5), (tmp_path / "late").touch()), lambda _: None
    )
    user.window.close()
    qtbot.waitUntil(lambda: not user.window.isVisible())
    assert (tmp_path / "late").exists()


def test_opening_another_file_during_a_job_asks_and_mixes_nothing(designer):
    designer.drag(ON_RUG)
    designer.press("Return", wait=False)
    designer.window.open(resources.SAMPLE_WALK, resources.SAMPLE_WALK / "ase_scene_language.txt")
    designer.wait()
    designer.answer("Discard")
    assert (designer.document.state.removals, designer.document.picture, designer.message) == ((), None, None)


def test_original_is_not_exported_over(designer, tmp_path):
    before = (tmp_path / "room.png").read_bytes()
    removed(designer).window.saving.export_image()
    dialog = designer.shown(QDialog)
    dialog.setOption(dialog.Option.DontConfirmOverwrite)
    designer.choose(tmp_path / "room.png")
    assert ("is the original" in designer.message, (tmp_path / "room.png").read_bytes()) == (True, before)


def test_fills_that_undo_has_forgotten_are_computed_again(designer, monkeypatch):
    monkeypatch.setattr(removals, "PAST_FILLS_BYTES", 0)
    (removal,), pixels = removed(designer).document.state.removals, designer.picture
    designer.do("delete_removal")
    assert removal.fill(designer.document.layout) is None
    designer.press("Ctrl+Z")
    assert np.array_equal(designer.picture, pixels)


def test_plan_model_and_still_are_exported(designer, tmp_path):
    for action, name in (("export_plan", "a.svg"), ("export_plan", "a.glb"), ("export_still", "a.jpg")):
        designer.do(action)
        designer.choose(tmp_path / name)
    assert "≈" in (tmp_path / "a.svg").read_text()
    assert b"image/jpeg" in (tmp_path / "a.glb").read_bytes()
    assert Image.open(tmp_path / "a.jpg").width == 3840


SPARED = {"quit", "sample_room", "sample_walk", "keys", "estimate", "empty", "furniture", "tripod", "object", "dark"}


def act_at_random(user, count, seed):
    dice, window, views = random.Random(seed), user.window, user.window.views
    first = user.document.state
    for _ in range(count):
        if dice.random() < 0.45:
            name = dice.choice(
                [name for name, action in window.menus.actions.items() if action.isEnabled() and name not in SPARED]
            )
            window.menus.actions[name].trigger()
        else:
            surfaces = [views.photo.flat.surface, views.photo.look, views.plan, views.space.canvas.native]
            user.scribble(
                dice.choice([surface for surface in surfaces if surface.isVisible()]),
                dice,
                far=window.tool is not Tool.BRUSH,
            )
        if dice.random() < 0.3:
            user.wait()
        assert "unexpected" not in (user.message or "")
        for popup in (*window.findChildren(QDialog), *window.findChildren(QMenu)):
            popup.close()
        scenescript.parse(scenescript.as_text(user.document.layout))
    user.wait()
    views.show_plan(False)
    user.wait()
    assert user.sees(views.space).size
    if user.document.history.count() < 500:
        user.document.history.setIndex(0)
        assert user.document.state == first


@pytest.mark.parametrize("count", [120, pytest.param(1500, marks=pytest.mark.slow)])
def test_random_actions_on_a_photograph_break_nothing_and_are_all_undone(start, count, tmp_path):
    act_at_random(start(shutil.copytree(VERSION_1, tmp_path / "work") / "room.roomwright"), count, count)


@pytest.mark.parametrize("count", [120, pytest.param(1500, marks=pytest.mark.slow)])
def test_random_actions_on_a_walk_break_nothing_and_are_all_undone(start, count):
    act_at_random(start(resources.SAMPLE_WALK, resources.SAMPLE_WALK / "ase_scene_language.txt"), count, count)

from functools import partial

import pytest
from PIL import Image
from PySide6.QtCore import QSettings, QStandardPaths

from driving import User
from roomwright import resources
from roomwright.scene import save, sphere


@pytest.fixture
def start(qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))
    # Qt's file dialog remembers its folders.
    QStandardPaths.setTestModeEnabled(True)
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, str(tmp_path / ".settings"))
    return partial(User, qtbot)


@pytest.fixture
def designer(start, room, tmp_path):
    """At a small copy of the sample, with its true layout."""
    Image.fromarray(sphere.resized(room.pixels, 1024)).save(tmp_path / "room.png")
    return start(tmp_path / "room.png", resources.SAMPLE_PANORAMA.with_suffix(".txt"))


@pytest.fixture
def annotator(start, tmp_path):
    """At the sample walk with a given layout, in the plan."""

    def with_layout(layout):
        save(layout, tmp_path / "given.txt")
        user = start(resources.SAMPLE_WALK, tmp_path / "given.txt")
        user.press("P")
        return user

    return with_layout

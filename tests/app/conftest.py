from functools import partial

import pytest
from PySide6.QtCore import QSettings, QStandardPaths

from driving import User


@pytest.fixture
def start(qtbot, tmp_path):
    # Qt's file dialog remembers its folders.
    QStandardPaths.setTestModeEnabled(True)
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, str(tmp_path / ".settings"))
    return partial(User, qtbot)

import numpy as np
import pytest

from roomwright.inference import furniture_mask
from roomwright.inference.removal import selecting
from roomwright.scene import Panorama
from roomwright.scene.sight import Surface

UNITS, WORKTOP, SHELF = np.s_[54:64, 20:50], np.s_[50:54, 22:48], np.s_[40:45, 24:44]
CURTAIN, SOFA, PICTURE = np.s_[30:52, 100:140], np.s_[52:66, 105:135], np.s_[40:46, 160:172]


@pytest.mark.parametrize("turn", [0, -35], ids=["plain", "across the seam"])
def test_kitchen_stays_with_its_clutter_and_a_sofa_before_a_curtain_goes(monkeypatch, turn):
    classes = np.full((96, 192), Surface.WALL)
    classes[UNITS] = classes[CURTAIN] = Surface.FIXTURE
    classes[WORKTOP] = classes[SHELF] = classes[SOFA] = classes[PICTURE] = Surface.FURNITURE
    odds = np.eye(len(Surface), dtype=np.float32)[np.roll(classes, turn, axis=1)]
    monkeypatch.setattr(selecting, "surface_odds", lambda *_: odds)
    mask = np.roll(furniture_mask(Panorama(np.zeros((384, 768, 3), np.uint8)))[2::4, 2::4], -turn, axis=1)
    assert [mask[part].mean() for part in (UNITS, WORKTOP, SHELF, SOFA, PICTURE)] == [0, 0, 0, 1, 1]

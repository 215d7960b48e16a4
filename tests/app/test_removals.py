from dataclasses import replace

import numpy as np

from examples import box
from roomwright.app.removals import Removal
from roomwright.scene import Opening
from roomwright.scene.patch import Patch, Region
from roomwright.scene.strokes import Stroke


def test_fill_is_stale_once_a_window_behind_it_changes_and_not_for_another():
    behind, aside = (Opening("window", 2000 + n, 2, None, (x, 2.5, 0.1), 1.0, 1.2) for n, x in enumerate((0.0, 2.2)))
    layout, removal = (
        box().updated([behind, aside]),
        Removal("Sofa", ((Stroke(np.array([(0.5, 0.27)]), 0.02),),), False),
    )
    removal.keep_fill(layout, Patch(Region(0, 0, 1, 1), *np.zeros((2, 1, 1, 3), np.uint8), np.ones((1, 1), bool)))
    assert removal.is_filled_for(layout.updated([replace(aside, height=1.5)]))
    assert not removal.is_filled_for(layout.updated([replace(behind, height=1.5)]))

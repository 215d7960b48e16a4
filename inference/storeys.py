"""Scans of several storeys are worked on one storey at a time. What was split is kept as long as the scan is."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from roomwright.scene import Layout, Panorama, Scan
from roomwright.scene.storeys import between, scan_storeys

FLOOR_SLACK = 0.3

# A scan of one storey is not listed as its own value, which would keep it alive.
_storeys: WeakKeyDictionary[Scan, list[tuple[float, Scan]]] = WeakKeyDictionary()


def storeys(scene: Panorama | Scan, layout: Layout) -> Iterator[tuple[float, Panorama | Scan, Layout]]:
    """From the lowest up: the height at which it ends, its points, and its part of the layout."""
    if isinstance(scene, Scan) and scene not in _storeys:
        _storeys[scene] = [storey for storey in scan_storeys(scene) if storey[1] is not scene]
    low = -np.inf
    found: list[tuple[float, Panorama | Scan]] = [*_storeys[scene]] if isinstance(scene, Scan) else []
    for high, own in found or [(np.inf, scene)]:
        yield high, own, between(layout, low - FLOOR_SLACK, high - FLOOR_SLACK)
        low = high

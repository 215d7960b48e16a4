"""A scan's evidence and rooms under each choice of proposer. What is read from a scan is kept as long as it is."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from roomwright.inference.corrections import Proposer
from roomwright.inference.devices import choose_device
from roomwright.inference.layout.evidence import Evidence
from roomwright.inference.layout.scan.evidence import ScanEvidence
from roomwright.inference.layout.scan.rooms import searched_loops, walls_of
from roomwright.inference.progress import Progress, part
from roomwright.scene import Layout, Pose, RoomwrightError, Scan

# The network's modules are imported where they are used, since geometry alone does without torch.
if TYPE_CHECKING:
    from roomwright.inference.layout.network.reading import ScanReader

_evidence: WeakKeyDictionary[Scan, ScanEvidence] = WeakKeyDictionary()
_readers: WeakKeyDictionary[Scan, ScanReader] = WeakKeyDictionary()


def estimate_walls(scan: Scan, proposer: Proposer, device: str | None, progress: Progress) -> tuple[Layout, Evidence]:
    progress(0.0, "Looking for walls")
    geometry = _geometry_of(scan)
    loops = [] if proposer == "network" else searched_loops(geometry, part(progress, 0.1, 0.3))
    if proposer == "geometry":
        return walls_of(loops, geometry.cloud), geometry
    from roomwright.inference.layout.network.evidence import ReadEvidence
    from roomwright.inference.layout.network.rooms import best_rooms, proposed_loops

    reader = _reader_of(scan, device, part(progress, 0.3, 0.5))
    layouts = tuple(reader.whole_layouts(part(progress, 0.5, 0.8)))
    evidence = ReadEvidence(geometry, reader, proposer == "both", layouts=layouts)
    loops = best_rooms(evidence, loops + proposed_loops(layouts), part(progress, 0.8, 1))
    return walls_of(loops, geometry.cloud), evidence


def evidence_for_fix(
    scan: Scan, layout: Layout, pose: Pose | None, proposer: Proposer, device: str | None, progress: Progress
) -> Evidence:
    geometry = _geometry_of(scan)
    low, high = geometry.bounds + np.array([[-5], [5]])
    if layout.walls and not any(np.all((low < wall.ends) & (wall.ends < high)) for wall in layout.walls):
        raise RoomwrightError("The layout lies outside the scan. Is it the layout of another recording?")
    if proposer == "geometry":
        return geometry
    from roomwright.inference.layout.network.evidence import ReadEvidence

    return ReadEvidence(geometry, _reader_of(scan, device, progress), proposer == "both", pose)


def _geometry_of(scan: Scan) -> ScanEvidence:
    if scan not in _evidence:
        _evidence[scan] = ScanEvidence(scan)
    return _evidence[scan]


def _reader_of(scan: Scan, device: str | None, progress: Progress) -> ScanReader:
    from roomwright.inference.layout.network.reading import ScanReader

    if scan not in _readers or _readers[scan].device != choose_device(device):
        geometry = _geometry_of(scan)
        _readers[scan] = ScanReader(geometry.cloud, geometry.angle, choose_device(device), progress)
    return _readers[scan]

"""Estimating and correcting the layout of a panorama or a scan."""

from dataclasses import replace
from typing import TYPE_CHECKING, get_args

import numpy as np

from roomwright.inference.corrections import Add, Correction, Delete, Infill, Options, Proposer
from roomwright.inference.devices import falls_back_to_cpu
from roomwright.inference.layout import fixes, scans
from roomwright.inference.layout.doubts import DOUBTED, doubts
from roomwright.inference.layout.evidence import Evidence
from roomwright.inference.layout.openings import with_found_openings
from roomwright.inference.panorama.edges import Edges
from roomwright.inference.panorama.level import edges_of, level_copy
from roomwright.inference.progress import Progress, part, silent
from roomwright.inference.storeys import storeys
from roomwright.scene import Layout, Panorama, Pose, RoomwrightError, Scan
from roomwright.scene.dragging import Handle, with_walls_through
from roomwright.scene.lengths import CAMERA_HEIGHTS
from roomwright.scene.rooms import camera_room
from roomwright.scene.storeys import spliced

if TYPE_CHECKING:
    from roomwright.inference.panorama.reading import Reading


@falls_back_to_cpu
def estimate_layout(
    scene: Panorama | Scan,
    *,
    camera_height: float | None = None,
    proposer: Proposer = "both",
    device: str | None = None,
    progress: Progress = silent,
) -> Layout:
    """Walls, doors and windows. A photograph's scale comes from `camera_height`, which is estimated if not given."""
    _check_proposer(scene, proposer)
    if isinstance(scene, Scan):
        if camera_height is not None:
            raise RoomwrightError("A scan is in metres already; a camera height is only for a panorama.")
        return _scan_layout(scene, proposer, device, progress)
    from roomwright.inference.panorama.room import estimate_room

    if camera_height is not None and not CAMERA_HEIGHTS[0] <= camera_height <= CAMERA_HEIGHTS[1]:
        raise RoomwrightError("The camera height is in metres, from {} to {}.".format(*CAMERA_HEIGHTS))
    reading, edges = _look_at(scene, device, part(progress, 0, 0.8))
    walls, evidence = estimate_room(reading, edges, camera_height or reading.camera_height)
    walls = replace(walls, scale_is_estimated=camera_height is None)
    return with_found_openings(evidence, walls, part(progress, 0.8, 1))


def _scan_layout(scan: Scan, proposer: Proposer, device: str | None, progress: Progress) -> Layout:
    """A storey of which too little was scanned is left out, unless all are."""
    layout, parts, failures = Layout(), list(storeys(scan, Layout())), []
    for index, (_, own, _) in enumerate(parts):
        assert isinstance(own, Scan)
        report = part(progress, index / len(parts), (index + 1) / len(parts))
        try:
            walls, evidence = scans.estimate_walls(own, proposer, device, part(report, 0, 0.8))
            layout = spliced(layout, Layout(), with_found_openings(evidence, walls, part(report, 0.8, 1)))
        except RoomwrightError as error:
            failures.append(error)
    if not layout.walls:
        raise failures[0]
    return layout


def fix(
    scene: Panorama | Scan,
    layout: Layout,
    correction: Correction,
    *,
    pose: Pose | None = None,
    proposer: Proposer = "both",
    device: str | None = None,
    progress: Progress = silent,
) -> Layout:
    """The layout after an `Infill`, an `Add` or a `Delete`. It is unchanged if nothing fits better."""
    return fix_options(
        scene, layout, correction, pose=pose, proposer=proposer, device=device, progress=progress
    ).layouts[0]


@falls_back_to_cpu
def fix_options(
    scene: Panorama | Scan,
    layout: Layout,
    correction: Correction,
    *,
    pose: Pose | None = None,
    proposer: Proposer = "both",
    device: str | None = None,
    progress: Progress = silent,
) -> Options:
    """What `fix` returns, then the alternatives in order, with a note on any side effect."""
    if isinstance(correction, Delete):
        return fixes.delete(layout, correction.ids)
    parts = list(storeys(scene, layout))
    if isinstance(correction, Add):
        _, own_scene, own = next(each for each in parts if pose is None or pose.z < each[0])
    else:
        clicked = [layout[entity_id] for entity_id in correction.ids]
        if not (holding := [each for each in parts if all(entity.id in each[2] for entity in clicked)]):
            raise RoomwrightError("These lie on different storeys. Correct one storey at a time.")
        _, own_scene, own = holding[0]
    evidence = evidence_of(own_scene, own, pose, proposer, device, part(progress, 0, 0.7))
    progress(0.7, "Fitting")
    options = _options(evidence, own, correction, pose)
    return replace(options, layouts=tuple(spliced(layout, own, option) for option in options.layouts))


def _options(evidence: Evidence, layout: Layout, correction: Add | Infill, pose: Pose | None) -> Options:
    if isinstance(correction, Add):
        return fixes.add(evidence, layout, correction.kind, pose)
    if correction.near is None:
        return fixes.infill(evidence, layout, correction.ids)
    if len(correction.ids) != 1 or layout[correction.ids[0]].kind != "wall":
        raise RoomwrightError("A spot to pass near goes with exactly one wall.")
    return fixes.infill_near(evidence, layout, correction.ids[0], np.array(correction.near))


@falls_back_to_cpu
def doubted(
    scene: Panorama | Scan, layout: Layout, *, device: str | None = None, progress: Progress = silent
) -> list[int]:
    """The ids of the entities that the evidence supports poorly, the worst first."""
    found: dict[int, float] = {}
    for _, own_scene, own in storeys(scene, layout):
        if own.walls:
            evidence = evidence_of(own_scene, own, None, "both", device, part(progress, 0, 0.5))
            found |= doubts(evidence, own, part(progress, 0.5, 1))
    return sorted((each for each in found if found[each] > DOUBTED), key=lambda each: -found[each])


def snapped(panorama: Panorama, layout: Layout, handle: Handle, reach: float) -> Layout:
    """With the handle's walls on the photograph's own edges, where a clear one lies within `reach` radians."""
    spots = {}
    for wall in map(layout.wall, handle.walls):
        factor = edges_of(panorama).nearest(wall, wall.top if handle.at_ceiling else wall.floor, reach)
        spots[wall.id] = wall.ends[0] * factor
    return with_walls_through(layout, spots, from_camera=True) or layout


def _check_proposer(scene: Panorama | Scan, proposer: Proposer) -> None:
    if proposer not in get_args(Proposer):
        raise RoomwrightError(f"The proposer is one of {', '.join(get_args(Proposer))}.")
    if proposer == "network" and isinstance(scene, Panorama):
        raise RoomwrightError("The Transformer reads scans. For a panorama, the proposer is geometry or both.")


def evidence_of(
    scene: Panorama | Scan,
    layout: Layout,
    pose: Pose | None,
    proposer: Proposer,
    device: str | None,
    progress: Progress,
) -> Evidence:
    _check_proposer(scene, proposer)
    if isinstance(scene, Scan):
        return scans.evidence_for_fix(scene, layout, pose, proposer, device, progress)
    from roomwright.inference.panorama.evidence import PhotoEvidence

    room = camera_room(layout)
    return PhotoEvidence(*_look_at(scene, device, progress), room.floor, room.ceiling)


def _look_at(panorama: Panorama, device: str | None, progress: Progress) -> tuple[Reading, Edges]:
    # Imported here because it brings in torch.
    progress(0.0, "Loading the model")
    from roomwright.inference.panorama.reading import read_panorama

    return read_panorama(level_copy(panorama), device, progress), edges_of(panorama)

"""The walls of the room that a photograph was taken in."""

from itertools import pairwise

import numpy as np
import shapely

from roomwright.inference.layout.search import fitted, is_sound, without_jogs
from roomwright.inference.panorama import outline
from roomwright.inference.panorama.corners import settled_on_corners
from roomwright.inference.panorama.edges import LOG_SCALES, SCALE_STEP, Edges
from roomwright.inference.panorama.evidence import PhotoEvidence, ceiling_ratio
from roomwright.inference.panorama.reading import Reading
from roomwright.scene.errors import RoomwrightError
from roomwright.scene.layout import Layout, loop_of_walls

CEILING_DOUBT = 0.02
# Steps in a wall that are taken for noise: a share of the camera's height, and of their distance.
JOG, JOG_GROWTH = 0.07, 0.02


def estimate_room(reading: Reading, edges: Edges, camera_height: float) -> tuple[Layout, PhotoEvidence]:
    rough = PhotoEvidence(reading, edges, -camera_height, camera_height * ceiling_ratio(reading))
    corners = outline.joined(outline.straight_stretches(rough.boundary, rough.angle), len(reading.corners))
    if len(corners) < 3 or not is_sound(corners, True) or not shapely.contains_xy(shapely.Polygon(corners), 0, 0):
        corners = shapely.get_coordinates(shapely.Polygon(rough.boundary.spots[::-1]).simplify(0.3))[:-1]
    if len(corners) < 3:
        raise RoomwrightError("No room was found in the panorama.")
    corners = without_jogs(corners, JOG * camera_height, JOG_GROWTH)
    ceiling = _sharpened_ceiling(rough, corners)
    evidence = PhotoEvidence(reading, edges, -camera_height, ceiling)
    corners = settled_on_corners(evidence, edges, fitted(evidence, corners, closed=True))
    walls = loop_of_walls(corners, -camera_height, camera_height + ceiling)
    return Layout(tuple(walls)), evidence


def _sharpened_ceiling(evidence: PhotoEvidence, corners: np.ndarray) -> float:
    """The height at which the most walls find an edge at the floor and at the ceiling both."""
    shifts = np.arange(-50, 51)
    total = -0.5 * (shifts * SCALE_STEP / CEILING_DOUBT) ** 2
    for a, b in pairwise([*corners, corners[0]]):
        belief, ceiling, floor = evidence.edge_scores(a, b)
        share = np.arccos(np.clip(a @ b / np.linalg.norm(a) / np.linalg.norm(b), -1, 1)) / (np.pi / 2)
        # Raising the ceiling by a factor moves its edge as bringing the wall nearer by that factor does.
        moved = ceiling[np.clip(np.arange(len(LOG_SCALES)) - shifts[:, None], 0, len(LOG_SCALES) - 1)]
        total += share * (belief + floor + moved).max(axis=1)
    return float(evidence.levels[0] * np.exp(shifts[total.argmax()] * SCALE_STEP))

"""Self-training: an earlier head labels a real photograph, and the labels are kept where they can be checked."""

from pathlib import Path

import cv2
import numpy as np
import torch

from roomwright.inference.panorama.level import edges_of, level_copy
from roomwright.inference.panorama.reading import read_with
from roomwright.inference.panorama.room import estimate_room
from roomwright.scene import Panorama, sphere
from roomwright.scene.sight import nearest_walls
from roomwright.training.pictures.labelled import UNKNOWN, WIDTH, Labelled

SURE = 0.75
AGREEMENT = 0.12


def model_labelled(panorama: Panorama, teacher: Path) -> Labelled:
    """Straight walls on the photograph's own edges know more than the network that they were fitted to.

    They are trusted in the columns where the network roughly agrees with them.
    """
    level = level_copy(panorama)
    reading = read_with(teacher, level, torch.device("cpu"))
    layout, evidence = estimate_room(reading, edges_of(panorama), reading.camera_height)
    _, distances = nearest_walls(layout.walls, sphere.headings(len(reading.corners)))
    trust = np.exp(-0.5 * (np.log(evidence.boundary.nearness * distances) / AGREEMENT) ** 2).astype(np.float32)
    odds = sphere.resized(reading.surfaces, WIDTH)
    surfaces = np.where(odds.max(axis=2) > SURE, odds.argmax(axis=2), UNKNOWN).astype(np.uint8)
    return Labelled(sphere.resized(level.rgb, WIDTH), surfaces, layout, cv2.resize(trust[None], (WIDTH, 1))[0])

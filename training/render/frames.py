"""What the glasses' cameras see on a walk, in the folder layout of Aria Synthetic Environments."""

import json
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from roomwright.scene.formats import mps
from roomwright.scene.lenses import COLOUR_LENS, GREY_LENS, Lens
from roomwright.scene.scan import Trajectory
from roomwright.scene.sight import Surface
from roomwright.training.homes import Home
from roomwright.training.render.backend import dr
from roomwright.training.render.panoramas import auto_exposure, developed, draw_shot
from roomwright.training.render.patterns import Patterns
from roomwright.training.render.stage import Array, Stage, bilinear, upload
from roomwright.training.render.tracer import Camera, first_hits, radiance

EXPOSURE_MEMORY = 0.5  # seconds
MAX_DEPTH = 65.535


def fisheye_camera(lens: Lens, position: np.ndarray, turn: Rotation) -> Camera:
    """`position` and `turn` are the device's."""
    width, height = lens.size
    table = upload(np.pad(lens.rays @ turn.as_matrix().T, ((1, 1), (1, 1), (0, 0)), mode="edge"))

    def rays(x: Array, y: Array) -> Array:
        return dr.normalize(bilinear(table, 0, x * width + 0.5, y * height + 0.5, width + 2, height + 2, True))

    return Camera(position + turn.apply(np.array(lens.offset)), width, height, rays)


def _instances(home: Home) -> tuple[np.ndarray, dict[int, str]]:
    """Each part's id, then 0 for outdoors, and each id's class. Walls, floors and ceilings have one id to a class."""
    ids = [part.piece + len(Surface) if part.piece else part.surface + 1 for part in home.parts]
    names = {number: part.surface.name.lower() for number, part in zip(ids, home.parts, strict=True)}
    return np.array([*ids, 0], np.uint16), {0: "empty_space"} | dict(sorted(names.items()))


def write_frames(
    folder: Path, home: Home, poses: Trajectory, written: Trajectory, frame: str, patterns: Patterns, samples: int
) -> None:
    """`poses` are in the home's frame, and `written` are the same poses in the scan's, which `frame` names."""
    daylight, (ids, classes) = draw_shot(home).daylight, _instances(home)
    stage = Stage(home, daylight, patterns, poses.positions[0], texture_size=256)
    gains, waits = np.ones(3), np.diff(poses.times / 1e6, prepend=-np.inf)

    def put(subfolder: str, name: str, pixels: np.ndarray, lens: Lens) -> None:
        (folder / subfolder).mkdir(exist_ok=True)
        Image.fromarray((pixels.T * lens.valid.T).T).save(folder / subfolder / name, quality=92)

    for index, (position, quaternion) in enumerate(zip(poses.positions, poses.quaternions, strict=True)):
        stage.light_for(position)
        colour, grey = (
            fisheye_camera(lens, position, Rotation.from_quat(quaternion)) for lens in (COLOUR_LENS, GREY_LENS)
        )
        parts, distances = first_hits(stage, colour)
        light, tracked = (radiance(stage, camera, samples, 2, home.seed + index) for camera in (colour, grey))
        gains += (1 - np.exp(-waits[index] / EXPOSURE_MEMORY)) * (auto_exposure(light[COLOUR_LENS.valid]) - gains)
        millimetres = np.rint(1000 * np.minimum(distances, MAX_DEPTH) * (parts >= 0)).astype(np.uint16)
        put("rgb", f"vignette{index:07d}.jpg", developed(light * gains), COLOUR_LENS)
        put("depth", f"depth{index:07d}.png", millimetres, COLOUR_LENS)
        put("instances", f"instance{index:07d}.png", ids[parts], COLOUR_LENS)
        put("grey", f"grey{index:07d}.jpg", cv2.cvtColor(developed(tracked * gains), cv2.COLOR_RGB2GRAY), GREY_LENS)
    mps.write_trajectory(folder / mps.ASE_TRAJECTORY_FILE, written, frame)
    (folder / "object_instances_to_classes.json").write_text(json.dumps(classes))
    (folder / "cameras.json").write_text(json.dumps({"rgb": asdict(COLOUR_LENS), "grey": asdict(GREY_LENS)}, indent=1))

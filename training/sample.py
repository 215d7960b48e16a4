"""The room that the window opens on, and the walk through its flat. `make sample` writes them."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from roomwright.scene import save
from roomwright.training.generate import FIRST_UNSEEN_SEED
from roomwright.training.homes import Home, make_home
from roomwright.training.homes.materials import Colour
from roomwright.training.render.panoramas import Shot, draw_shot, render_panorama
from roomwright.training.render.patterns import Patterns
from roomwright.training.scans.aria import simulate_walk

SEED = 2 * FIRST_UNSEEN_SEED + 2069
LINEN: Colour = (0.62, 0.56, 0.45)
# By the number of the piece: both pairs of curtains, the sofa, the armchair and the pouffe.
FABRICS: dict[int, Colour] = {
    22: LINEN,
    24: LINEN,
    25: (0.04, 0.17, 0.19),
    28: (0.5, 0.27, 0.04),
    42: (0.05, 0.08, 0.14),
}
LEFT_OUT = (30, 31, 32, 53)  # the table under the camera, and the air conditioner


def sample_home() -> Home:
    home = make_home(SEED, plain=True)
    parts = [
        replace(part, material=replace(part.material, colour=FABRICS[part.piece], pattern="fabric", size=0.3))
        if part.piece in FABRICS and part.material.pattern in ("fabric", "leather")
        else part
        for part in home.parts
        if part.piece not in LEFT_OUT
    ]
    return replace(home, parts=tuple(parts))


def sample_shot(home: Home) -> Shot:
    """Afternoon sun falls through the tall window."""
    shot, towards_sun = draw_shot(home), np.array([-0.68, -0.2, 0.7])
    daylight = replace(
        shot.daylight, sun=np.array([3.2, 2.8, 2.2]), towards_sun=towards_sun / np.linalg.norm(towards_sun)
    )
    return Shot(np.append(shot.eye[:2], 1.5), shot.turn + 0.69, daylight)


def write_sample(folder: Path, width: int = 4096, samples: int = 48) -> None:
    home = sample_home()
    simulate_walk(home, np.random.default_rng(SEED), roughness=0.3).in_device_frame(0.4).write(folder / "walk")
    rendering = render_panorama(home, sample_shot(home), Patterns(), width, samples, empty=False)
    Image.fromarray(rendering.pictures["furnished"]).save(folder / "room.jpg", quality=92)
    save(rendering.layout, folder / "room.txt")


if __name__ == "__main__":
    write_sample(Path(sys.argv[1]))

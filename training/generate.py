"""Data sets on disk, one folder to a seed. What is there already is not made again."""

from pathlib import Path

import numpy as np

from roomwright.scene import save
from roomwright.training.cache import ensure_folder
from roomwright.training.homes import Home, make_home
from roomwright.training.scans.aria import Walk, simulate_walk
from roomwright.training.scans.dense import simulate_laser, simulate_mesh

FIRST_UNSEEN_SEED = 1_000_000
"""No network is trained on this seed or a later one."""


def room_folder(out: Path, seed: int) -> Path:
    return out / f"room_{seed:07d}"


def generate_panorama(
    out: Path, seed: int, textures: Path | None, width: int, samples: int, suffix: str = ".png"
) -> Path:
    def fill(folder: Path) -> None:
        from roomwright.training.render.panoramas import draw_shot, render_panorama
        from roomwright.training.render.patterns import Patterns

        home = make_home(seed)
        render_panorama(home, draw_shot(home), Patterns(textures), width, samples).write(folder, suffix)

    return ensure_folder(room_folder(out, seed), fill)


def generate_filmed_walk(out: Path, seed: int, textures: Path | None, every: int, samples: int) -> Path:
    """The walk of `generate_scan`, with frames at one pose in `every`."""

    def fill(folder: Path) -> None:
        from roomwright.training.render.frames import write_frames
        from roomwright.training.render.patterns import Patterns

        home = make_home(seed)
        walk, recorded = _walked(home)
        recorded.write(folder)
        poses, written = walk.trajectory.every(every), recorded.trajectory.every(every)
        write_frames(folder, home, poses, written, walk.frame, Patterns(textures), samples)

    return ensure_folder(out / f"ase_{seed:07d}", fill)


def _walked(home: Home) -> tuple[Walk, Walk]:
    """In the home's frame, and in the device's."""
    rng = np.random.default_rng(home.seed)
    walk = simulate_walk(home, rng)
    return walk, walk.in_device_frame(rng.uniform(0, 2 * np.pi))


def generate_scan(out: Path, seed: int, kind: str) -> Path:
    """`kind` is "aria", "laser" or "mesh"."""

    def fill(folder: Path) -> None:
        home = make_home(seed)
        if kind == "aria":
            _walked(home)[1].write(folder)
        else:
            simulate = {"laser": simulate_laser, "mesh": simulate_mesh}[kind]
            simulate(home, np.random.default_rng(seed)).export(folder / "scan.ply")
            save(home.layout, folder / "layout.txt")

    return ensure_folder(out / f"{kind}_{seed:07d}", fill)

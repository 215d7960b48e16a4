"""Data sets on disk, one folder to a seed. What is there already is not made again."""

from pathlib import Path

import numpy as np

from roomwright.scene import save
from roomwright.training.cache import ensure_folder
from roomwright.training.homes import make_home
from roomwright.training.scans.aria import simulate_walk
from roomwright.training.scans.dense import simulate_laser, simulate_mesh

FIRST_UNSEEN_SEED = 1_000_000
"""No network is trained on this seed or a later one."""


def generate_panorama(out: Path, seed: int, textures: Path | None, width: int, samples: int, empty: bool) -> Path:
    def fill(folder: Path) -> None:
        from roomwright.training.render.panoramas import draw_shot, render_panorama
        from roomwright.training.render.patterns import Patterns

        home = make_home(seed)
        render_panorama(home, draw_shot(home), Patterns(textures), width, samples, empty).write(folder)

    return ensure_folder(out / f"room_{seed:07d}", fill)


def generate_scan(out: Path, seed: int, kind: str) -> Path:
    """`kind` is "aria", "laser" or "mesh"."""

    def fill(folder: Path) -> None:
        home, rng = make_home(seed), np.random.default_rng(seed)
        if kind == "aria":
            simulate_walk(home, rng).in_device_frame(rng.uniform(0, 2 * np.pi)).write(folder)
        else:
            {"laser": simulate_laser, "mesh": simulate_mesh}[kind](home, rng).export(folder / "scan.ply")
            save(home.layout, folder / "layout.txt")

    return ensure_folder(out / f"{kind}_{seed:07d}", fill)

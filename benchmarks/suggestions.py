"""How much of a layout's error goes without a click, in filmed walks and in panoramas of unseen homes."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from roomwright.inference import refine
from roomwright.scene import Layout, load
from roomwright.scene.layout import KINDS, point
from roomwright.scene.metrics import average_f1, plane_distance
from roomwright.scene.rooms import rooms
from seeds import filmed_walks, rendered_rooms


def spoiled(truth: Layout) -> Layout:
    """With a corner of the largest room 0.4 m out of place both ways, and without the first opening."""
    walls = max(rooms(truth), key=lambda room: room.polygon.area).walls
    index = max(range(len(walls)), key=lambda n: min(walls[n].length, walls[n - 1].length))
    before, wall = walls[index - 1], walls[index]
    corner = point(wall.ends[0] + 0.4 * (wall.normal + before.normal), wall.floor)
    return truth.updated([replace(before, b=corner), replace(wall, a=corner)], [o.id for o in truth.openings[:1]])


def measure(title: str, cases: Iterable[tuple[Path, Path]]) -> None:
    rows: dict[str, list[list[float]]] = {}
    for scene_path, truth_path in cases:
        scene, truth = load(scene_path), load(truth_path)
        layouts = {"spoiled": (wrong := spoiled(truth)), "true, refined": refine(scene, truth)}
        layouts |= {f"refined from {source}": refine(scene, wrong, source=source) for source in ("pictures", "both")}
        for name, found in layouts.items():
            f1 = np.nanmean([average_f1(found, truth, kind) for kind in KINDS])
            rows.setdefault(name, []).append([plane_distance(found, truth, "wall"), f1])
    for name, values in rows.items():
        print("{}, {}: wall PlaneDistance {:.3f} m, AvgF1 {:.1f}".format(title, name, *np.mean(values, axis=0)))


if __name__ == "__main__":
    measure("walks", ((folder, folder / "ase_scene_language.txt") for _, folder in filmed_walks(__doc__, 5)))
    measure(
        "panoramas", ((folder / "furnished.png", folder / "layout.txt") for _, folder in rendered_rooms(__doc__, 5))
    )

"""Accuracy and speed of layouts and fixes on simulated walks through unseen homes, for each proposer."""

import time
from collections import defaultdict
from pathlib import Path
from typing import get_args

import numpy as np

from roomwright.inference import estimate_layout, fix
from roomwright.inference.corrections import Proposer
from roomwright.scene import load
from roomwright.scene.layout import KINDS
from roomwright.scene.metrics import average_f1
from seeds import walks
from spoiling import recovered, spoiled


def measure(proposer: Proposer, homes: list[tuple[int, Path]]) -> None:
    scores, seconds = defaultdict(list), defaultdict(list)
    for seed, folder in homes:
        scan, truth = load(folder), load(folder / "ase_scene_language.txt")
        start = time.perf_counter()
        found = estimate_layout(scan, proposer=proposer)
        seconds["layout"].append(time.perf_counter() - start)
        for kind in KINDS:
            scores[f"layout, {kind} AvgF1"].append(average_f1(found, truth, kind))
        for name, wrong, correction, pose, targets in spoiled(truth, np.random.default_rng(seed)):
            start = time.perf_counter()
            fixed = fix(scan, wrong, correction, pose=pose, proposer=proposer)
            seconds["fix"].append(time.perf_counter() - start)
            scores[f"one click, {name} recovered"].append(recovered(fixed, truth, targets))
    for name, values in scores.items():
        print(f"{proposer}: {name}: {np.nanmean(values):.1f}")
    for name, values in seconds.items():
        print(f"{proposer}: {name}: {np.median(values):.2f} s at the median, {max(values):.2f} s at worst")


def main() -> None:
    homes = list(walks(__doc__, 30))
    for proposer in get_args(Proposer):
        measure(proposer, homes)


if __name__ == "__main__":
    main()

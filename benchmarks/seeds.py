"""Which unseen homes a benchmark runs on, and where they are kept."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from roomwright.training.generate import FIRST_UNSEEN_SEED, generate_filmed_walk, generate_panorama, generate_scan

RENDER_WIDTH, RENDER_SAMPLES = 1024, 8
POSES_PER_FRAME, FRAME_SAMPLES = 10, 3


def _chosen_seeds(description: str | None, count: int) -> tuple[range, Path]:
    parser = argparse.ArgumentParser(description=description)
    # The first unseen seeds validate training and tune the methods, so the benchmarks start later.
    parser.add_argument("--seed", type=int, default=FIRST_UNSEEN_SEED + 500)
    parser.add_argument("--count", type=int, default=count)
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "roomwright-benchmarks")
    arguments = parser.parse_args()
    return range(arguments.seed, arguments.seed + arguments.count), arguments.cache


def walks(description: str | None, count: int) -> Iterator[tuple[int, Path]]:
    seeds, cache = _chosen_seeds(description, count)
    return ((seed, generate_scan(cache, seed, "aria")) for seed in seeds)


def filmed_walks(description: str | None, count: int) -> Iterator[tuple[int, Path]]:
    seeds, cache = _chosen_seeds(description, count)
    return ((seed, generate_filmed_walk(cache, seed, None, POSES_PER_FRAME, FRAME_SAMPLES)) for seed in seeds)


def rendered_rooms(description: str | None, count: int) -> Iterator[tuple[int, Path]]:
    seeds, cache = _chosen_seeds(description, count)
    return ((seed, generate_panorama(cache, seed, None, RENDER_WIDTH, RENDER_SAMPLES)) for seed in seeds)

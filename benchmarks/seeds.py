"""Which unseen homes a benchmark runs on, and where they are kept."""

import argparse
import tempfile
from pathlib import Path

from roomwright.training.generate import FIRST_UNSEEN_SEED


def chosen_seeds(description: str | None, count: int) -> tuple[range, Path]:
    parser = argparse.ArgumentParser(description=description)
    # The first unseen seeds validate training and tune the methods, so the benchmarks start later.
    parser.add_argument("--seed", type=int, default=FIRST_UNSEEN_SEED + 500)
    parser.add_argument("--count", type=int, default=count)
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "roomwright-benchmarks")
    arguments = parser.parse_args()
    return range(arguments.seed, arguments.seed + arguments.count), arguments.cache

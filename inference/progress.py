"""How slow work reports to whoever started it."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

THREADS = 2  # more planes of a removal at once would take too much memory at 8K

Progress = Callable[[float, str], None]
"""Called between short steps with the share done and what is going on. It may raise to stop the work."""


def silent(share: float, message: str) -> None:
    """Reports to nobody."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """For a stage that takes up a stretch of the whole."""
    return lambda share, message: progress(start + share * (end - start), message)


def side_by_side[T, R](
    work: Callable[[T, Progress], R], items: Sequence[T], sizes: Sequence[float], progress: Progress
) -> list[R]:
    """On threads, since NumPy, OpenCV and torch let go of the interpreter. `sizes` weigh the items' progress."""
    done = [0.0] * len(items)

    def run(number: int) -> R:
        def report(share: float, message: str) -> None:
            done[number] = share
            progress(math.sumprod(done, sizes) / sum(sizes), message)

        result = work(items[number], report)
        done[number] = 1
        return result

    with ThreadPoolExecutor(min(THREADS, os.process_cpu_count() or 1)) as pool:
        return list(pool.map(run, range(len(items))))

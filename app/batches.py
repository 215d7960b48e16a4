"""Running a command on every scene of a folder."""

import sys
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

from roomwright.app.folders import require_apart, scenes_in
from roomwright.scene import RoomwrightError
from roomwright.scene.formats import naming


def run_batch(
    folder: Path,
    output: Path,
    shard: tuple[int, int],
    suffix_for: Callable[[Path], str | None],
    work: Callable[[Path, Path], None],
) -> None:
    """Shard (k, n) takes every nth scene from the kth. A scene without a suffix for its result is not the command's.

    Results appear whole, so one that is there is done.
    """
    require_apart(folder, output)
    scenes = [
        (path, output / f"{name}{suffix}") for name, path in scenes_in(folder).items() if (suffix := suffix_for(path))
    ]
    with naming(output):
        output.mkdir(parents=True, exist_ok=True)
    own = scenes[shard[0] - 1 :: shard[1]]
    waiting, failed = [(path, result) for path, result in own if not result.exists()], 0
    for path, result in tqdm(waiting, disable=None, unit="scene"):
        try:
            work(path, result)
        except (RoomwrightError, MemoryError) as error:
            tqdm.write(f"roomwright: {str(error) or f'{path}: There is not enough memory.'}", sys.stderr)
            failed += 1
    print(f"done: {len(waiting) - failed}\ndone before: {len(own) - len(waiting)}\nfailed: {failed}")
    if failed or not scenes:
        raise RoomwrightError(
            f"{folder}: {failed} of its scenes failed." if scenes else f"{folder}: It holds no panorama."
        )

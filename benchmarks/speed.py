"""Time and peak memory of every feature, through the Python API, the command line and the window.

Each case runs in a process of its own. The window's need a display, such as Xvfb's.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

FOLDER = Path(tempfile.gettempdir()) / "roomwright-benchmarks"
Figures = Iterator[tuple[str, float]]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def panorama(width: int) -> Figures:
    import cv2

    import inputs
    from roomwright import resources
    from roomwright.inference import Infill, estimate_layout, fix, furniture_mask, remove
    from roomwright.scene import load, save

    path, sample = inputs.panorama_file(FOLDER, width), load(resources.SAMPLE_PANORAMA)
    remove(sample, estimate_layout(sample), inputs.mask_of("vase", 1024))
    yield "read, s", seconds(lambda: load(path))
    photo = load(path)
    yield "layout, s", seconds(lambda: estimate_layout(photo))
    layout = estimate_layout(photo)
    yield "fix, s", seconds(lambda: fix(photo, layout, Infill((0, 1))))
    for name in inputs.MASKS:
        mask = inputs.mask_of(name, width)
        yield f"{name}, s", seconds(partial(remove, photo, layout, mask))
        if width <= 8192:
            yield (
                f"{name} by Telea, s",
                seconds(partial(cv2.inpaint, photo.pixels, mask.view("u1"), 5, cv2.INPAINT_TELEA)),
            )
    yield "whole room, s", seconds(lambda: remove(photo, layout, furniture_mask(photo)))
    yield "write, s", seconds(lambda: save(photo, FOLDER / "written.jpg"))


def scan(points: int, rooms: int) -> Figures:
    import inputs
    from roomwright import resources
    from roomwright.inference import Infill, estimate_layout, fix, refine
    from roomwright.scene import load, save

    path, loaded = inputs.cloud_file(FOLDER, points, rooms), []
    estimate_layout(load(resources.SAMPLE_WALK))
    yield "read, s", seconds(lambda: loaded.append(load(path)))
    yield "layout, s", seconds(lambda: estimate_layout(loaded[0]))
    layout = inputs.grid_of_rooms(rooms)
    yield "fix, s", seconds(lambda: fix(loaded[0], layout, Infill((0, 1))))
    yield "refine, s", seconds(lambda: refine(loaded[0], layout))
    for suffix in ("dxf", "ifc", "glb", "pdf"):
        yield f"{suffix}, s", seconds(partial(save, layout, FOLDER / f"written.{suffix}"))


def flat() -> Figures:
    import numpy as np

    from roomwright import resources
    from roomwright.inference import estimate_layout
    from roomwright.scene import Scan, load
    from roomwright.training.generate import FIRST_UNSEEN_SEED
    from roomwright.training.homes import make_home
    from roomwright.training.scans.aria import simulate_walk

    estimate_layout(load(resources.SAMPLE_WALK))
    walk = simulate_walk(make_home(FIRST_UNSEEN_SEED + 500, room_count=6), np.random.default_rng(0))
    kept = walk.deviations[:, 1] < 0.05
    yield (
        "layout of six rooms, s",
        seconds(lambda: estimate_layout(Scan(walk.points[kept], walk.deviations[kept, 1], walk.trajectory))),
    )


def commands() -> Figures:
    from PIL import Image

    import inputs
    from roomwright import resources
    from roomwright.scene.formats.vrs_tools import aria_python

    def run(*words: Any, program: Any = (sys.executable, "-m", "roomwright.app")) -> float:
        return seconds(lambda: subprocess.run([*program, *map(str, words)], check=True, capture_output=True))

    photo, points = inputs.panorama_file(FOLDER, 8192), inputs.recording_file(FOLDER, 3_000_000)
    Image.fromarray(inputs.mask_of("armchair", 2048)).save(mask := FOLDER / "mask.png")
    peer = "import sys; from projectaria_tools.core import mps; mps.read_global_point_cloud(sys.argv[1])"
    yield "--help, s", run("--help")
    yield "info on 3 million points, s", run("info", points)
    yield "the same by projectaria_tools, s", run("-c", peer, points, program=[aria_python()])
    yield "layout at 8K, s", run("layout", photo, "-o", FOLDER / "written.txt")
    yield "remove an armchair at 8K, s", run("remove", photo, "--mask", mask, "-o", FOLDER / "written.jpg")
    yield "layout of the sample walk, s", run("layout", resources.SAMPLE_WALK, "-o", FOLDER / "written.txt")
    yield "export as PDF, s", run("export", FOLDER / "written.txt", "-o", FOLDER / "written.pdf")


def window(case: str) -> Figures:
    os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_STATE_HOME"] = tempfile.mkdtemp()
    start = time.perf_counter()
    import window_speed

    yield from getattr(window_speed, case)(FOLDER, start)


CASES: dict[str, Callable[[], Figures]] = {
    **{f"{width // 1024}K": partial(panorama, width) for width in (2048, 8192, 16384)},
    **{
        f"{n:,} points, {rooms} rooms": partial(scan, n, rooms)
        for n, rooms in ((10**5, 1), (3 * 10**6, 10), (3 * 10**7, 100))
    },
    "flat": flat,
    "commands": commands,
    **{f"window, {case}": partial(window, case) for case in ("designer", "edits", "annotator")},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"the starts of any of: {'; '.join(CASES)}")
    FOLDER.mkdir(exist_ok=True)
    chosen = [name for name in CASES if name.startswith(tuple(parser.parse_args().cases) or "")]
    if len(chosen) != 1:
        for name in chosen:
            subprocess.run([sys.executable, __file__, name], check=True)
        return
    for what, value in CASES[chosen[0]]():
        print(f"{chosen[0]}: {what}: {value:.3g}", flush=True)
    peak = max(resource.getrusage(whose).ru_maxrss for whose in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(f"{chosen[0]}: peak memory, GB: {peak / 2 ** (30 if sys.platform == 'darwin' else 20):.2f}")


if __name__ == "__main__":
    main()

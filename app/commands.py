"""What each command does. The work itself is done by the functions that the window and Python users call."""

import math
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from roomwright import inference
from roomwright.inference.progress import Progress
from roomwright.scene import Layout, Panorama, Pose, RoomwrightError, Scan, load, load_mask, save
from roomwright.scene.formats import naming, require_writable
from roomwright.scene.layout import KINDS
from roomwright.scene.rooms import camera_room, rooms

NOUNS = {Panorama: "a panorama", Scan: "a recording", Layout: "a layout"}


def _load(path: Path, *kinds: type) -> Any:
    value = load(path)
    if not isinstance(value, kinds):
        raise RoomwrightError(
            f"{path}: This is {NOUNS[type(value)]}, but {' or '.join(NOUNS[k] for k in kinds)} is needed here."
        )
    for note in getattr(value, "notes", ()):
        print(f"roomwright: {path}: {note}", file=sys.stderr)
    return value


def _check_output(kind: type, arguments: Namespace) -> None:
    output = arguments.output
    require_writable(kind, output)
    inputs = (getattr(arguments, name, None) for name in ("input", "layout", "mask"))
    if output.exists() and any(path and path.exists() and path.samefile(output) for path in inputs):
        raise RoomwrightError(f"{output}: This is an input, and inputs are never overwritten. Choose another name.")


@contextmanager
def _progress() -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    with tqdm(total=1.0, disable=None, leave=False, bar_format="{l_bar}{bar}| {elapsed}") as bar:

        def report(share: float, message: str) -> None:
            bar.set_description_str(message, refresh=False)
            bar.update(share - bar.n)

        yield report


def _print(facts: dict[str, object]) -> None:
    print("\n".join(f"{key}: {value}" for key, value in facts.items()))


def info(arguments: Namespace) -> None:
    match value := _load(arguments.input, Panorama, Scan, Layout):
        case Panorama():
            height, width, channels = value.pixels.shape
            sizes = {"width": width, "height": height, "bits": 8 * value.pixels.itemsize, "channels": channels}
            _print({"kind": "panorama", **sizes, "degrees across": round(360 * width / value.width)})
        case Scan():
            times = value.trajectory.times if value.trajectory else np.zeros(0)
            duration = f"{np.ptp(times) / 1e6 if len(times) else 0:.1f} s"
            counts = {"points": value.rows_read, "kept": len(value.points), "poses": len(times)}
            _print({"kind": "recording", **counts, "duration": duration, "rgb frames": 0})
        case Layout():
            area = f"{sum(room.polygon.area for room in rooms(value)):.2f} m2"
            counts = {f"{kind}s": len(value.of_kind(kind)) for kind in KINDS}
            _print({"kind": "layout", **counts, "rooms": len(rooms(value)), "floor area": area})


def layout(arguments: Namespace) -> None:
    _check_output(Layout, arguments)
    scene = _load(arguments.input, Panorama, Scan)
    with naming(arguments.input), _progress() as progress:
        found = inference.estimate_layout(
            scene,
            camera_height=arguments.camera_height,
            proposer=arguments.proposer,
            device=arguments.device,
            progress=progress,
        )
    save(found, arguments.output)
    if found.scale_is_estimated:
        _print({"estimated camera height": f"{-found.walls[0].floor:.2f} m"})


def remove(arguments: Namespace) -> None:
    _check_output(Panorama, arguments)
    panorama, device = _load(arguments.input, Panorama), arguments.device
    mask = load_mask(arguments.mask) if arguments.mask else None
    room = _load(arguments.layout, Layout) if arguments.layout else None
    if room is not None:
        with naming(arguments.layout):
            camera_room(room)
    with _progress() as progress:
        with naming(arguments.input):
            room = inference.estimate_layout(panorama, device=device, progress=progress) if room is None else room
            mask = inference.furniture_mask(panorama, device=device, progress=progress) if mask is None else mask
        if arguments.mask or mask.any():
            with naming(arguments.mask or arguments.input):
                panorama = inference.remove(
                    panorama,
                    room,
                    mask,
                    keep_shadows=arguments.keep_shadows,
                    method=arguments.method,
                    variant=arguments.variant,
                    device=device,
                    progress=progress,
                )
        else:
            print("No furniture was found.")
    save(panorama, arguments.output)


def fix(arguments: Namespace) -> None:
    _check_output(Layout, arguments)
    given, scene = _load(arguments.layout, Layout), _load(arguments.input, Panorama, Scan)
    correction: inference.Correction = (
        inference.Add(arguments.add) if arguments.add
        else inference.Infill(arguments.infill) if arguments.infill
        else inference.Delete(arguments.delete)
    )  # fmt: skip
    pose = Pose(*arguments.pose) if arguments.pose else None
    with naming(arguments.layout), _progress() as progress:
        options = inference.fix_options(
            scene, given, correction, pose=pose, proposer=arguments.proposer, device=arguments.device, progress=progress
        )
    save(options.layouts[0], arguments.output)
    if options.note:
        print(options.note)


def export(arguments: Namespace) -> None:
    _check_output(Layout, arguments)
    save(_load(arguments.input, Layout), arguments.output)


def evaluate(arguments: Namespace) -> None:
    from roomwright.scene import metrics

    found, truth = _load(arguments.input, Layout), _load(arguments.truth, Layout)
    scores = {f"{kind} AvgF1": (metrics.average_f1(found, truth, kind), 1) for kind in KINDS}
    scores |= {f"{kind} PlaneDistance": (metrics.plane_distance(found, truth, kind), 3) for kind in KINDS}
    scores["3D IoU"] = metrics.volume_iou(found, truth), 3
    _print({name: "none" if math.isnan(value) else f"{value:.{digits}f}" for name, (value, digits) in scores.items()})


@contextmanager
def _training(arguments: Namespace) -> Iterator[None]:
    if arguments.textures and not arguments.textures.is_dir():
        raise RoomwrightError(f"{arguments.textures}: This is not a folder.")
    try:
        yield
    except ModuleNotFoundError as error:
        raise RoomwrightError(
            f'This needs {error.name}. In the project\'s folder, run: pip install ".[train]"'
        ) from error
    except OSError as error:
        raise RoomwrightError(f"{error.filename or arguments.output}: {error.strerror or error}.") from error


def generate(arguments: Namespace) -> None:
    if arguments.width % 4 or not 256 <= arguments.width <= 8192 or not arguments.samples:
        raise RoomwrightError("--width must be a multiple of 4 from 256 to 8192, and --samples at least 1.")
    if arguments.frames is not None and not (
        arguments.frames and (arguments.what, arguments.kind) == ("scans", "aria")
    ):
        raise RoomwrightError("--frames goes with scans of the kind aria, and is at least 1.")
    with _training(arguments):
        from roomwright.training.generate import generate_filmed_walk, generate_panorama, generate_scan

        out, textures = arguments.output, arguments.textures
        for seed in tqdm(range(arguments.seed, arguments.seed + arguments.count), disable=None):
            if arguments.what == "panoramas":
                generate_panorama(out, seed, textures, arguments.width, arguments.samples)
            elif arguments.frames:
                generate_filmed_walk(out, seed, textures, arguments.frames, arguments.samples)
            else:
                generate_scan(out, seed, arguments.kind)


def train(arguments: Namespace) -> None:
    with _training(arguments), _progress() as progress:
        from roomwright.training import trainer
        from roomwright.training.networks import NETWORKS
        from roomwright.training.settings import Folders, configured

        kind, defaults, sources = NETWORKS[arguments.network]
        given = {name: getattr(arguments, name) for name in ("textures", "photographs", "structured3d", "ase")}
        if unused := [name for name, folder in given.items() if folder and name not in sources]:
            raise RoomwrightError(f"The {arguments.network} network does not learn from --{unused[0]}.")
        settings = configured(defaults, arguments.settings, arguments.set)
        task = kind(settings, Folders(arguments.cache or arguments.output / "cache", **given, start=arguments.start))
        history = trainer.train(task, settings, arguments.output, arguments.device == "cpu", progress)
    if history:
        _print({name: round(value, 4) for name, value in history[-1].items()})

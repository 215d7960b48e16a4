"""What each command does. The work itself is done by the functions that the window and Python users call."""

import math
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from roomwright import inference
from roomwright.app import exports, projects
from roomwright.app.batches import run_batch
from roomwright.app.folders import holds_many
from roomwright.app.projects import Project
from roomwright.app.state import Source, State
from roomwright.inference.progress import Progress
from roomwright.scene import Layout, Panorama, Pose, RoomwrightError, Scan, load, load_mask, save
from roomwright.scene.formats import IMAGE_SUFFIXES, naming, require_writable
from roomwright.scene.layout import KINDS
from roomwright.scene.rooms import camera_room, rooms

NOUNS = {Panorama: "a panorama", Scan: "a scan", Layout: "a layout"}


def _load(path: Path, *kinds: type, **options: Any) -> Any:
    """Of a project, its layout if that is all that is wanted, and otherwise its scene."""
    if projects.is_project(path):
        project = projects.read_project(path)
        value = project.state.layout if kinds == (Layout,) else project.scene
    else:
        value = load(path, **options)
    if not isinstance(value, kinds):
        raise RoomwrightError(
            f"{path}: This is {NOUNS[type(value)]}, but {' or '.join(NOUNS[k] for k in kinds)} is needed here."
        )
    for note in getattr(value, "notes", ()):
        print(f"roomwright: {path}: {note}", file=sys.stderr)
    return value


def _project(arguments: Namespace, *kinds: type) -> Project:
    """The input, with `--layout` in place of any layout of its own."""
    layout = _load(arguments.layout, Layout) if arguments.layout else None
    if projects.is_project(arguments.input):
        project = projects.read_project(arguments.input)
        _refuse_to_overwrite(arguments.output, project.source.paths)
    else:
        options = {name: getattr(arguments, name, None) for name in ("unit", "up")}
        project = Project(Source((arguments.input,)), _load(arguments.input, *kinds, **options), State())
    if layout is not None and isinstance(project.scene, Panorama):
        with naming(arguments.layout):
            camera_room(layout)
    return project if layout is None else replace(project, state=replace(project.state, layout=layout))


def _to_correct(arguments: Namespace) -> Project:
    _check_output(Layout, arguments)
    if not (arguments.layout or projects.is_project(arguments.input)):
        raise RoomwrightError(f"{arguments.input}: Name the layout to correct with --layout.")
    return _project(arguments, Panorama, Scan)


def _for_each(
    arguments: Namespace, command: Callable[[Namespace], None], suffix_for: Callable[[Path], str | None]
) -> None:
    def work(path: Path, result: Path) -> None:
        command(Namespace(**vars(arguments) | {"input": path, "output": result}))

    run_batch(arguments.input, arguments.output, arguments.shard, suffix_for, work)


def _check_output(kind: type, arguments: Namespace) -> None:
    output = arguments.output
    require_writable(kind, output, getattr(arguments, "format", None))
    _refuse_to_overwrite(output, (getattr(arguments, name, None) for name in ("input", "layout", "mask", "panorama")))


def _refuse_to_overwrite(output: Path, inputs: Iterable[Path | None]) -> None:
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


def _import_torch_while_reading(path: Path) -> None:
    """Reading leaves the interpreter free. A small input is read at once, and its refusal should not wait."""
    if path.is_dir() or (path.is_file() and path.stat().st_size > 2**20):
        threading.Thread(target=import_module, args=("torch",)).start()


def _print(facts: dict[str, object]) -> None:
    print("\n".join(f"{key}: {value}" for key, value in facts.items()))


def info(arguments: Namespace) -> None:
    match value := _load(arguments.input, Panorama, Scan, Layout, unit=arguments.unit, up=arguments.up):
        case Panorama():
            height, width, channels = value.pixels.shape
            sizes = {"width": width, "height": height, "bits": 8 * value.pixels.itemsize, "channels": channels}
            _print({"kind": "panorama", **sizes, "degrees across": round(360 * width / value.width)})
        case Scan():
            times = value.trajectory.times if value.trajectory else np.zeros(0)
            duration = f"{np.ptp(times) / 1e6 if len(times) else 0:.1f} s"
            counts = {"points": value.rows_read, "kept": len(value.points), "poses": len(times)}
            if value.options.unit:
                _print({"kind": "scan", **counts, "unit": value.options.unit, "up": value.options.up})
            else:
                frames = len(value.film.times) if value.film and value.film.in_colour else 0
                _print({"kind": "recording", **counts, "duration": duration, "rgb frames": frames})
        case Layout():
            area = f"{sum(room.polygon.area for room in rooms(value)):.2f} m2"
            counts = {f"{kind}s": len(value.of_kind(kind)) for kind in KINDS}
            _print({"kind": "layout", **counts, "rooms": len(rooms(value)), "floor area": area})


def layout(arguments: Namespace) -> None:
    if holds_many(arguments.input):
        _for_each(arguments, layout, lambda _: ".txt")
        return
    _check_output(Layout, arguments)
    if arguments.proposer != "geometry":
        _import_torch_while_reading(arguments.input)
    scene = _load(arguments.input, Panorama, Scan, unit=arguments.unit, up=arguments.up)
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
    if holds_many(arguments.input):
        if arguments.mask or arguments.layout:
            raise RoomwrightError(f"{arguments.input}: A folder goes with --all, and without --layout.")
        _for_each(arguments, remove, lambda path: path.suffix if path.suffix.lower() in IMAGE_SUFFIXES else None)
        return
    _check_output(Panorama, arguments)
    _import_torch_while_reading(arguments.input)
    project, device = _project(arguments, Panorama), arguments.device
    mask, room = load_mask(arguments.mask) if arguments.mask else None, project.state.layout
    with _progress() as progress:
        with naming(arguments.input):
            panorama = (
                exports.edited(project, device, progress) if projects.is_project(arguments.input) else project.scene
            )
            assert isinstance(panorama, Panorama)
            room = room if room.walls else inference.estimate_layout(panorama, device=device, progress=progress)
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
    project = _to_correct(arguments)
    scene, given = project.scene, project.state.layout
    correction: inference.Correction = (
        inference.Add(arguments.add) if arguments.add
        else inference.Infill(arguments.infill) if arguments.infill
        else inference.Delete(arguments.delete)
    )  # fmt: skip
    pose = Pose(*arguments.pose) if arguments.pose else None
    with naming(arguments.layout or arguments.input), _progress() as progress:
        options = inference.fix_options(
            scene, given, correction, pose=pose, proposer=arguments.proposer, device=arguments.device, progress=progress
        )
    save(options.layouts[0], arguments.output)
    if options.note:
        print(options.note)


def refine(arguments: Namespace) -> None:
    project = _to_correct(arguments)
    given, by_hand = project.state.layout, project.state.by_hand
    with naming(arguments.layout or arguments.input), _progress() as progress:
        found = inference.refine(
            project.scene, given, by_hand=by_hand, source=arguments.source, device=arguments.device, progress=progress
        )
    save(found, arguments.output)
    added, deleted = (sum(entity.id not in other for entity in own) for own, other in ((found, given), (given, found)))
    _print({"changed": len(found.changed_from(given)) - added, "added": added, "deleted": deleted})


def export(arguments: Namespace) -> None:
    output, options = arguments.output, {"format": arguments.format, "imperial": arguments.imperial}
    is_image = output.suffix.lower() in IMAGE_SUFFIXES and projects.is_project(arguments.input)
    _check_output(Panorama if is_image else Layout, arguments)
    if projects.is_project(arguments.input):
        project = projects.read_project(arguments.input)
        _refuse_to_overwrite(output, project.source.paths)
    elif arguments.panorama:
        project = _project(Namespace(input=arguments.panorama, layout=arguments.input), Panorama)
    else:
        save(_load(arguments.input, Layout), output, **options)
        return
    with _progress() as progress:
        if is_image:
            with naming(arguments.input):
                image = exports.edited(project, arguments.device, progress)
            save(image, output)
        else:
            exports.export_layout(project, output, **options, device=arguments.device, progress=progress)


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
    with _training(arguments):
        from roomwright.training import trainer
        from roomwright.training.networks import NETWORKS
        from roomwright.training.settings import Folders, configured

        is_all, runs = arguments.network == "all", []
        if is_all and arguments.start:
            raise RoomwrightError("--start goes with one network.")
        given = {name: getattr(arguments, name) for name in ("textures", "photographs", "structured3d", "ase")}
        for name in NETWORKS if is_all else [arguments.network]:
            kind, defaults, sources = NETWORKS[name]
            if not is_all and (unused := [each for each in given if given[each] and each not in sources]):
                raise RoomwrightError(f"The {name} network does not learn from --{unused[0]}.")
            others = [settings for _, settings, _ in NETWORKS.values()] if is_all else []
            settings = configured(defaults, arguments.settings, arguments.set, others)
            folders = Folders(arguments.cache or arguments.output / "cache", **given, start=arguments.start)
            runs.append((kind(settings, folders), settings, arguments.output / name if is_all else arguments.output))
        for task, settings, folder in runs:
            with _progress() as progress:
                history = trainer.train(task, settings, folder, arguments.device == "cpu", progress)
            if history:
                _print({"folder": folder} | {name: round(value, 4) for name, value in history[-1].items()})
        trainer.leave_the_group()

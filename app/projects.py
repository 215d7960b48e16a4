"""Project files: a ZIP of `project.json` and each removal's pixels. The sources stay outside, and are found again."""

import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from roomwright.app.removals import Removal
from roomwright.app.state import Source, State
from roomwright.scene import Layout, Opening, Panorama, RoomwrightError, Scan, Wall
from roomwright.scene.formats import naming, scenescript
from roomwright.scene.formats.atomic import replacing
from roomwright.scene.layout import Entity, RoomName
from roomwright.scene.patch import Patch, Region
from roomwright.scene.rooms import camera_room
from roomwright.scene.scan import ScanOptions
from roomwright.scene.strokes import Stroke

SUFFIX, VERSION, INDEX = ".roomwright", 1, "project.json"
MAX_MEMBER_BYTES = 2**30
Json = dict[str, Any]

_encoded: WeakKeyDictionary[Patch, bytes] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Project:
    """`origin` is the project that an autosaved copy stands for."""

    source: Source
    scene: Panorama | Scan
    state: State
    keep_shadows: bool = False
    origin: Path | None = None


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def write_project(project: Project, path: Path) -> None:
    if not is_project(path):
        raise RoomwrightError(f"{path}: A project's name ends in {SUFFIX}. Export makes other kinds of file.")
    scene, state, members = project.scene, project.state, dict[str, bytes]()
    index: Json = {
        "version": VERSION,
        "sources": [{"path": str(each.absolute()), "relative": _relative(each, path)} for each in project.source.paths],
        "options": asdict(scene.options if isinstance(scene, Scan) else ScanOptions()),
        "layout": asdict(state.layout),
        "by_hand": sorted(map(asdict, state.by_hand), key=lambda entity: entity["id"]),
        "mask": list(map(_stroke_json, state.mask)),
        "removals": [_removal_json(removal, state.layout, members) for removal in state.removals],
        "keep_shadows": project.keep_shadows,
        "origin": project.origin and str(project.origin.absolute()),
    }
    if isinstance(scene, Panorama):
        from roomwright.inference.panorama.level import levelling_of

        turn = levelling_of(scene).turn
        index["panorama"] = {"shape": scene.pixels.shape, "turn": None if turn is None else turn.tolist()}
        index["panorama"]["sample"] = _sample(scene).tolist()
    with naming(path), replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(INDEX, json.dumps(index), zipfile.ZIP_DEFLATED)
        for name, content in members.items():
            archive.writestr(name, content)


def _sample(panorama: Panorama) -> np.ndarray:
    """Enough of the picture to know it again, whatever has rewritten its metadata."""
    step = panorama.pixels.shape[1] // 256 + 1
    return cv2.resize(np.ascontiguousarray(panorama.pixels[::step, ::step, 1]), (16, 8), interpolation=cv2.INTER_AREA)


def _relative(source: Path, project: Path) -> str | None:
    try:
        return source.absolute().relative_to(project.absolute().parent, walk_up=True).as_posix()
    except ValueError:  # on another drive
        return None


def _stroke_json(stroke: Stroke) -> Json:
    lines = {"rings": [ring.tolist() for ring in stroke.rings]} if stroke.rings else {"path": stroke.path.tolist()}
    return lines | {"radius": stroke.radius, "erases": stroke.erases, "on_sphere": stroke.on_sphere}


def _removal_json(removal: Removal, layout: Layout, members: dict[str, bytes]) -> Json:
    values: Json = {name: getattr(removal, name) for name in ("name", "keep_shadows", "variant", "light", "hidden")}
    values |= {name: list(map(_stroke_json, getattr(removal, name))) for name in ("sources", "touch_ups")}
    values["sittings"] = [list(map(_stroke_json, sitting)) for sitting in removal.sittings]
    if patch := removal.fill(layout):
        if patch not in _encoded:
            hole = patch.hole.astype(patch.colours.dtype) * np.iinfo(patch.colours.dtype).max
            _encoded[patch] = cv2.imencode(".png", np.dstack([patch.colours[..., ::-1], hole]))[1].tobytes()
        members[name := f"fills/{len(members)}.png"] = _encoded[patch]
        is_final = removal.is_filled_for(layout)
        values["fill"] = {
            "file": name,
            "region": asdict(patch.region),
            "locked": bool(removal.locked),
            "final": is_final,
        }
    return values


def read_project(path: Path) -> Project:
    with naming(path):
        try:
            with zipfile.ZipFile(path) as archive:

                def member(name: str) -> bytes:
                    if archive.getinfo(name).file_size > MAX_MEMBER_BYTES:
                        raise ValueError(name)
                    return archive.read(name)

                return _project(json.loads(member(INDEX)), member, path)
        except (
            zipfile.BadZipFile, zlib.error, EOFError, cv2.error, ArithmeticError, AttributeError, LookupError,
            NotImplementedError, RuntimeError, TypeError, ValueError,
        ) as error:  # fmt: skip
            raise RoomwrightError("This is not a Roomwright project, or it is damaged.") from error


def _project(index: Json, member: Callable[[str], bytes], path: Path) -> Project:
    if index["version"] > VERSION:
        raise RoomwrightError("A later release of Roomwright saved this project. Update Roomwright to open it.")
    source = Source(tuple(_found(entry, path) for entry in index["sources"]), ScanOptions(**index["options"]))
    scene, layout, level = source.read(), _layout(index["layout"]), None
    if not isinstance(scene, Panorama if "panorama" in index else Scan):
        raise RoomwrightError(f"{source.paths[0]} is not what the project was made from.")
    if isinstance(scene, Panorama):
        level = _levelled(scene, index["panorama"])
        if layout.walls:
            camera_room(layout)
    removals = tuple(_removal(values, layout, level, member) for values in index["removals"])  # type: ignore[arg-type]
    state = State(layout, tuple(map(_stroke, index["mask"])), removals, frozenset(map(_entity, index["by_hand"])))
    return Project(source, scene, state, bool(index["keep_shadows"]), index["origin"] and Path(index["origin"]))


def _found(entry: Json, project: Path) -> Path:
    """Where it lay relative to the project, else where it lay before, else beside the project."""
    former = Path(entry["path"])
    name = former.as_posix().replace("\\", "/").rpartition("/")[2]
    places = [project.parent / (entry["relative"] or name), former, project.with_name(name)]
    if (place := next(filter(Path.exists, places), None)) is None:
        raise RoomwrightError(f"Its source, {name}, is missing. Put it beside the project. It was at {former}.")
    return place.resolve()


def _levelled(panorama: Panorama, facts: Json) -> Panorama:
    """As it was levelled then, so that the fills land on the same pixels."""
    from roomwright.inference.panorama.level import level_copy, level_with

    tolerance = 0.02 * np.iinfo(panorama.pixels.dtype).max
    is_alike = np.abs(_sample(panorama) - np.array(facts["sample"], float)).max() <= tolerance
    if not (is_alike and list(panorama.pixels.shape) == facts["shape"]):
        raise RoomwrightError(f"{panorama.path} has changed since the project was saved. Put the original back.")
    level_with(panorama, None if facts["turn"] is None else _numbers(facts["turn"], 3).reshape(3, 3))
    return level_copy(panorama)


def _numbers(values: Any, columns: int) -> np.ndarray:
    if (
        not (np.abs(array := np.array(values, float).reshape(-1, columns)) < scenescript.MAX_METRES).all()
        or not array.size
    ):
        raise ValueError(values)
    return array


def _point(values: Any) -> tuple[float, float, float]:
    ((x, y, z),) = _numbers(values, 3).tolist()
    return x, y, z


def _entity(values: Json) -> Entity:
    if "kind" not in values:
        height, thickness, _ = _point([values["height"], values["thickness"], 0])
        return Wall(int(values["id"]), _point(values["a"]), _point(values["b"]), height, thickness)
    (width, height, _), other = _point([values["width"], values["height"], 0]), values["wall1"]
    ids = int(values["id"]), int(values["wall0"]), None if other is None else int(other)
    return Opening(values["kind"], *ids, _point(values["position"]), width, height)


def _layout(values: Json) -> Layout:
    layout = Layout(
        extras=tuple(map(str, values["extras"])),
        scale_is_estimated=bool(values["scale_is_estimated"]),
        names=tuple(RoomName(_point(name["spot"]), str(name["text"])) for name in values["names"]),
    ).updated(map(_entity, values["walls"] + values["openings"]))
    scenescript.parse(scenescript.as_text(layout))
    return layout


def _stroke(values: Json) -> Stroke:
    rings = tuple(_numbers(ring, 2) for ring in values.get("rings", ()))
    path, radius = np.vstack(rings) if rings else _numbers(values["path"], 2), values["radius"]
    if np.abs(path).max() > 100 or not (radius is None or 1e-5 < radius < 1):
        raise ValueError(radius)
    return Stroke(path, radius, bool(values["erases"]), bool(values["on_sphere"]), rings)


def _removal(values: Json, layout: Layout, level: Panorama, member: Callable[[str], bytes]) -> Removal:
    removal = Removal(
        str(values["name"]),
        tuple(tuple(map(_stroke, sitting)) for sitting in values["sittings"]),
        bool(values["keep_shadows"]),
        abs(int(values["variant"])),
        sources=tuple(map(_stroke, values["sources"])),
        touch_ups=tuple(map(_stroke, values["touch_ups"])),
        light=min(max(0.0, float(values["light"])), 1.0),
        hidden=bool(values["hidden"]),
    )
    if not removal.mask(level.width).any():
        raise ValueError(removal.name)
    if not (fill := values.get("fill")):
        return removal
    patch = _patch(Region(**fill["region"]), member(fill["file"]), level)
    removal.keep_fill(layout if fill["final"] and not fill["locked"] else None, patch)
    return replace(removal, locked=patch) if fill["locked"] else removal


def _patch(region: Region, content: bytes, level: Panorama) -> Patch:
    """The PNG's alpha marks the hole."""
    if min(asdict(region).values()) < 0 or max(region.left + 1, region.width) > level.width:
        raise ValueError(region)
    pixels, before = cv2.imdecode(np.frombuffer(content, np.uint8), -1), region.cut(level.pixels[..., :3])
    if pixels.shape != (*before.shape[:2], 4) or (len(pixels), pixels.dtype) != (region.height, before.dtype):
        raise ValueError(region)
    patch = Patch(region, np.ascontiguousarray(pixels[..., 2::-1]), before, pixels[..., 3] > 0)
    _encoded[patch] = content
    return patch

"""SceneScript text: one `make_wall`, `make_door` or `make_window` command per line."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats import Export
from roomwright.scene.layout import KINDS, Entity, Layout, Opening, Point, Wall

MAX_METRES = 1e8
COMMANDS = {f"make_{kind}": kind for kind in KINDS}


def write(layout: Layout, path: Path, _: Export) -> None:
    path.write_text(as_text(layout), encoding="utf-8", newline="\n")


def meant_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each with its number, but for comments and empty rows."""
    lines = enumerate((line.strip() for line in text.splitlines()), start=1)
    return ((number, line) for number, line in lines if line.strip(", ") and not line.startswith("#"))


def parse(text: str) -> Layout:
    entities: dict[int, Entity] = {}
    line_of: dict[int, int] = {}
    extras = []
    for number, line in meant_lines(text):
        command, *pairs = (part.strip() for part in line.split(","))
        if command.lower() not in COMMANDS and re.fullmatch(r"make_\w+", command):
            extras.append(line)
            continue
        try:
            entity = _entity(command.lower(), pairs)
            if entity.id in entities:
                raise ValueError(f"id {entity.id} is already used on line {line_of[entity.id]}")
        except ValueError as error:
            raise RoomwrightError(f"Line {number}: {error}.") from error
        entities[entity.id], line_of[entity.id] = entity, number
    layout = replace(Layout().updated(entities.values()), extras=tuple(extras))
    for opening in layout.openings:
        for host in (opening.wall0, opening.wall1):
            if host is not None and not isinstance(entities.get(host), Wall):
                raise RoomwrightError(f"Line {line_of[opening.id]}: there is no wall with id {host}.")
    return layout


def _entity(command: str, pairs: list[str]) -> Entity:
    if command not in COMMANDS:
        raise ValueError(f"expected make_wall, make_door or make_window and a comma, but found {command[:30]!r}")
    fields = _Fields(pairs)
    kind = COMMANDS[command]
    if kind == "wall":
        thickness = fields.number("thickness") if "thickness" in fields else 0.0
        return Wall(fields.whole("id"), fields.point("a"), fields.point("b"), fields.size("height"), thickness)
    wall0 = fields.whole("wall_id" if "wall_id" in fields else "wall0_id")
    wall1 = fields.whole("wall1_id") if "wall1_id" in fields else -1
    return Opening(
        kind,
        fields.whole("id"),
        wall0,
        None if wall1 in (-1, wall0) else wall1,
        fields.point("position"),
        fields.size("width"),
        fields.size("height"),
    )


class _Fields(dict[str, str]):
    def __init__(self, pairs: list[str]) -> None:
        for pair in filter(None, pairs):
            key, equals, value = pair.partition("=")
            key = key.strip().lower()
            if not equals:
                raise ValueError(f"expected key=value but found {pair[:30]!r} (decimals take a point, not a comma)")
            if key in self:
                raise ValueError(f"{key[:30]} is given twice")
            self[key] = value.strip()

    def number(self, key: str) -> float:
        if key not in self:
            raise ValueError(f"{key} is missing")
        try:
            value = float(self[key])
        except ValueError:
            value = math.nan
        if not abs(value) < MAX_METRES:
            raise ValueError(f"{key}={self[key][:30]} is not a usable number")
        return value

    def whole(self, key: str) -> int:
        if not (value := self.number(key)).is_integer():
            raise ValueError(f"{key}={self[key]} is not a whole number")
        return int(value)

    def size(self, key: str) -> float:
        if (value := self.number(key)) < 0:
            raise ValueError(f"{key}={self[key]} is negative")
        return value

    def point(self, name: str) -> Point:
        return self.number(f"{name}_x"), self.number(f"{name}_y"), self.number(f"{name}_z")


def as_text(layout: Layout) -> str:
    """Walls come first and there are no blank lines, as SceneScript's own reader needs."""
    lines = [
        f"make_wall, id={w.id}, {_point('a', w.a)}, {_point('b', w.b)}, "
        f"height={_number(w.height)}, thickness={_number(w.thickness)}"
        for w in layout.walls
    ]
    lines += [
        f"make_{o.kind}, id={o.id}, wall0_id={o.wall0}, wall1_id={-1 if o.wall1 is None else o.wall1}, "
        f"{_point('position', o.position)}, width={_number(o.width)}, height={_number(o.height)}"
        for o in sorted(layout.openings, key=lambda opening: opening.kind)
    ]
    return "".join(f"{line}\n" for line in (*lines, *layout.extras))


def _point(name: str, values: Point) -> str:
    return ", ".join(f"{name}_{axis}={_number(value)}" for axis, value in zip("xyz", values, strict=True))


def _number(value: float) -> str:
    return repr(round(float(value), 6) + 0.0)

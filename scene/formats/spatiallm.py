"""SpatialLM's text, as in `door_0=Door(wall_0,x,y,z,width,height)`. It is read by way of SceneScript's."""

import re
from pathlib import Path

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats import Export, scenescript
from roomwright.scene.layout import FIRST_ID, Layout

LINE = re.compile(r"[a-z]+_(\d{1,9})\s*=\s*(\w+)\s*\((.*)\)", re.IGNORECASE)
POSITION = ("position_x", "position_y", "position_z")
FIELDS = {
    "wall": ("a_x", "a_y", "a_z", "b_x", "b_y", "b_z", "height", "thickness"),
    "door": ("wall0_id", *POSITION, "width", "height"),
    "window": ("wall0_id", *POSITION, "width", "height"),
    "bbox": ("class", *POSITION, "angle_z", "scale_x", "scale_y", "scale_z"),
}
FIRST_IDS: dict[str, int] = {**FIRST_ID, "bbox": 3000}  # type: ignore[dict-item]


def parse(text: str) -> Layout:
    lines = [""] * len(text.splitlines())
    for number, line in scenescript.meant_lines(text):
        found = LINE.fullmatch(line.rstrip(", "))
        if not found or (kind := found[2].lower()) not in FIELDS:
            raise RoomwrightError(f"Line {number}: expected a Wall, Door, Window or Bbox, but found {line[:30]!r}.")
        values = [value.strip() for value in found[3].split(",")]
        if len(values) != len(FIELDS[kind]):
            raise RoomwrightError(f"Line {number}: a {found[2]} has {len(FIELDS[kind])} values, not {len(values)}.")
        values[0] = values[0] if kind == "bbox" else values[0].removeprefix("wall_")
        pairs = (f"{name}={value}" for name, value in zip(FIELDS[kind], values, strict=True))
        lines[number - 1] = f"make_{kind}, id={FIRST_IDS[kind] + int(found[1])}, {', '.join(pairs)}"
    return scenescript.parse("\n".join(lines))


def write(layout: Layout, path: Path, _: Export) -> None:
    """An opening keeps only its first wall. Of the commands that we don't model, only boxes can be written."""
    commands: dict[str, list[dict[str, str]]] = {kind: [] for kind in FIELDS}
    for line in scenescript.as_text(layout).splitlines():
        command, *pairs = (part.strip() for part in line.split(","))
        values = {name.strip(): value.strip() for name, _, value in (pair.partition("=") for pair in pairs)}
        kind = command.removeprefix("make_")
        if kind not in FIELDS or not {"id", *FIELDS[kind]} <= set(values) or not values["id"].isdecimal():
            raise RoomwrightError(f"SpatialLM text has no place for {line[:40]!r}.")
        commands[kind].append(values | {"wall0_id": f"wall_{values.get('wall0_id')}"})
    lines = []
    for kind, own in commands.items():
        first = FIRST_IDS[kind] * all(int(values["id"]) >= FIRST_IDS[kind] for values in own)
        lines += [
            f"{kind}_{int(v['id']) - first}={kind.title()}({','.join(v[n] for n in FIELDS[kind])})\n" for v in own
        ]
    path.write_text("".join(lines), encoding="utf-8", newline="\n")

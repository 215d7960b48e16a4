"""Reading a layout in any of its dialects. They share suffixes, so they are told apart by their first line."""

import re
from pathlib import Path

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats import horizonnet, scenescript, spatiallm
from roomwright.scene.layout import Layout

MAX_BYTES = 16 * 2**20


def read(path: Path) -> Layout:
    if path.stat().st_size > MAX_BYTES:
        raise RoomwrightError(f"The file is too large for a layout: the limit is {MAX_BYTES >> 20} MiB.")
    try:
        return parse(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise RoomwrightError("This is not UTF-8 text. Save it as UTF-8 and try again.") from error


def parse(text: str) -> Layout:
    first = next((line for _, line in scenescript.meant_lines(text)), "")
    if first.startswith(("{", "[")):
        return horizonnet.parse_json(text)
    if re.match(r"[-+.\d]", first):
        return horizonnet.parse_corners(text)
    return (spatiallm if spatiallm.LINE.match(first) else scenescript).parse(text)

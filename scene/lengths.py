"""Lengths as people type them, and the lengths of a panorama's layout that they can measure."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.layout import Layout, Wall
from roomwright.scene.rooms import camera_room

CAMERA_HEIGHTS = (0.2, 5.0)
FOOT, INCH = 0.3048, 0.0254
UNITS = {"mm": 0.001, "cm": 0.01, "m": 1.0, "ft": FOOT, "'": FOOT, "’": FOOT, "in": INCH, '"': INCH, "”": INCH}
PART = re.compile(rf"\s*(\d*[.,]?\d+)\s*({'|'.join(UNITS)}|)\s*")


def parse_length(text: str, imperial: bool = False) -> float:
    """In metres, from 2.45, 2,45 m, 245 cm or 8' 1". A bare number is in feet if `imperial`."""
    text = text.replace("≈", "")
    parts = PART.findall(text.lower())
    units = [UNITS[unit or ("in" if index else "ft" if imperial else "m")] for index, (_, unit) in enumerate(parts)]
    if PART.sub("", text.lower()) or not (len(parts) == 1 or units == [FOOT, INCH]):
        raise RoomwrightError(f"{text.strip()[:30]!r} is not a length such as 2.45, 245 cm or 8' 1\".")
    if any(re.fullmatch(r"\d+,\d{3}", number) and unit not in ("", "m") for number, unit in parts):
        raise RoomwrightError(f"{text.strip()[:30]!r} is ambiguous. Leave out the comma, or use a decimal point.")
    return sum(float(number.replace(",", ".")) * unit for (number, _), unit in zip(parts, units, strict=True))


@dataclass(frozen=True)
class Ruler:
    """Writes sizes for people. Those that rest on an `estimated` scale are marked."""

    imperial: bool = False
    estimated: bool = False

    def length(self, metres: float) -> str:
        feet, inches = divmod(round(2 * metres / INCH) / 2, 12)
        return "≈ " * self.estimated + (f"{feet:.0f}' {inches:g}\"" if self.imperial else f"{metres:.2f} m")

    def area(self, square_metres: float) -> str:
        size = f"{square_metres / FOOT**2:.0f} ft²" if self.imperial else f"{square_metres:.1f} m²"
        return "≈ " * self.estimated + size


def measurable(layout: Layout, first: Iterable[int] = ()) -> dict[str, float]:
    """By name. Those of the entities named `first` lead, then come the heights of the camera and the ceiling."""

    def of(ids: Iterable[int]) -> dict[str, float]:
        lengths: dict[str, float] = {}
        for entity in (layout[entity_id] for entity_id in ids):
            sizes = (
                {"Length": entity.length}
                if isinstance(entity, Wall)
                else {"Width": entity.width, "Height": entity.height}
            )
            lengths |= {f"{name} of {entity.kind} {entity.id}": size for name, size in sizes.items() if size > 0}
        return lengths

    room = camera_room(layout)
    heights = {"Height of the camera": -room.floor, "Height of the ceiling": room.ceiling - room.floor}
    return of(first) | heights | of(entity.id for entity in layout)

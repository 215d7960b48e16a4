"""A floor plan for CAD, in the layout's own frame: in metres, or in inches for those who work in feet."""

from pathlib import Path

import ezdxf
import numpy as np
from ezdxf.enums import TextEntityAlignment

from roomwright.scene.drawing import ESTIMATE_NOTE, Drawing, reading_angle
from roomwright.scene.formats import Export
from roomwright.scene.layout import Layout
from roomwright.scene.lengths import INCH, Ruler
from roomwright.scene.rooms import rooms
from roomwright.scene.solids import storeys_to_export

LAYER_COLOURS = {"WALLS": 7, "DOORS": 30, "WINDOWS": 150, "ROOMS": 8, "LABELS": 7, "DIMENSIONS": 8}
TEXT_HEIGHT, DIMENSION_GAP = 0.12, 0.3  # in metres


def write(layout: Layout, path: Path, export: Export) -> None:
    ruler, unit = Ruler(export.imperial, layout.scale_is_estimated), INCH if export.imperial else 1.0
    document = ezdxf.new("R2010", setup=["styles"], units=ezdxf.units.IN if export.imperial else ezdxf.units.M)
    sizes = {"dimtxt": 0.8, "dimtsz": 0.4, "dimgap": 0.3, "dimexe": 0.3, "dimexo": 0.0}
    style = {name: share * TEXT_HEIGHT / unit for name, share in sizes.items()} | {"dimtxsty": "OpenSans", "dimtad": 1}
    document.dimstyles.add("PLAN", dxfattribs=style)
    space, storeys = document.modelspace(), storeys_to_export(layout)

    def put(words: str, spot: np.ndarray, layer: dict[str, str]) -> None:
        text = space.add_text(_literal(words), height=TEXT_HEIGHT / unit, dxfattribs=layer | {"style": "OpenSans"})
        text.set_placement(spot / unit, align=TextEntityAlignment.MIDDLE_CENTER)

    for number, (_, storey, solids) in enumerate(storeys, start=1):
        drawing, suffix = Drawing.of(storey, solids, ruler), f"-{number}" * (len(storeys) > 1)
        layers = {n: {"layer": document.layers.add(n + suffix, color=c).dxf.name} for n, c in LAYER_COLOURS.items()}
        for ring in (ring for wall in drawing.walls for ring in (wall.exterior, *wall.interiors)):
            space.add_lwpolyline(np.array(ring.coords)[:-1] / unit, close=True, dxfattribs=layers["WALLS"])
        for kind, line in drawing.symbols:
            space.add_lwpolyline(line / unit, dxfattribs=layers[f"{kind.upper()}S"])
        for room in rooms(storey):
            space.add_lwpolyline(room.corners[:-1] / unit, close=True, dxfattribs=layers["ROOMS"])
        for wall in drawing.measured:
            ends, words, turn = wall.ends / unit, ruler.length(wall.length), reading_angle(wall.direction)
            base = ends[0] + wall.normal * DIMENSION_GAP / unit
            space.add_linear_dim(
                base, *ends, text=words, angle=turn, dimstyle="PLAN", dxfattribs=layers["DIMENSIONS"]
            ).render()
        for label in drawing.labels:
            for index, words in enumerate(label.lines):
                put(words, label.spot + np.array([0, 1.7 * TEXT_HEIGHT * (0.5 - index)]), layers["LABELS"])
    ends = np.vstack([wall.ends for wall in layout.walls])
    middle = (ends.min(axis=0) + ends.max(axis=0)) / 2
    if ruler.estimated:
        put(ESTIMATE_NOTE, np.array([middle[0], ends[:, 1].min() - 0.8]), layers["LABELS"])
    document.set_modelspace_vport((1.3 * np.ptp(ends, axis=0).max() + 2) / unit, middle / unit)
    document.saveas(path)


def _literal(words: str) -> str:
    """In DXF, %% and \\U+ start codes, and so does a caret."""
    words = words.replace("%", "%%%") if "%%" in words else words
    return words.replace("^", "^ ").replace("\\U+", "\\U+005CU+")

"""An IFC4 model for BIM: storeys, spaces, walls, and doors and windows that fill real openings."""

from pathlib import Path
from typing import Any

import numpy as np
from ifcopenshell.api import aggregate, context, feature, geometry, project, pset, root, spatial, unit
from ifcopenshell.util.shape_builder import ShapeBuilder
from shapely.geometry.base import BaseGeometry

from roomwright.scene.drawing import ESTIMATE_NOTE
from roomwright.scene.formats import Export
from roomwright.scene.layout import Layout, Opening
from roomwright.scene.rooms import name_of, rooms
from roomwright.scene.solids import Solid, polygons_of, storeys_to_export

PANEL = 0.04


class _Model:
    def __init__(self) -> None:
        self.file = file = project.create_file("IFC4")
        self.project = root.create_entity(file, "IfcProject", name="Roomwright layout")
        unit.assign_unit(file, [unit.add_si_unit(file, kind) for kind in ("LENGTHUNIT", "AREAUNIT")])
        parent = context.add_context(file, "Model")
        self._body = context.add_context(file, "Model", "Body", "MODEL_VIEW", parent=parent)
        self._builder = ShapeBuilder(file)

    def add(self, kind: str, name: str, whole: Any = None, place: Any = (0, 0, 0)) -> Any:
        entity, matrix = root.create_entity(self.file, kind, name=name), np.eye(4)
        matrix[:3, 3] = place
        if whole:
            aggregate.assign_object(self.file, [entity], whole)
        geometry.edit_object_placement(self.file, entity, matrix)
        return entity

    def add_prism(self, kind: str, name: str, plan: BaseGeometry, low: float, high: float, whole: Any = None) -> Any:
        origin, items = np.array(plan.bounds[:2]), []
        for polygon in polygons_of(plan):
            outer, *inner = (
                self._builder.polyline((np.array(ring.coords)[:-1] - origin).tolist(), closed=True)
                for ring in (polygon.exterior, *polygon.interiors)
            )
            items.append(self._builder.extrude(self._builder.profile(outer, inner_curves=inner), high - low))
        entity = self.add(kind, name, whole, (*origin, low))
        geometry.assign_representation(self.file, entity, self._builder.get_representation(self._body, items))
        return entity

    def add_filling(self, wall: Any, solid: Solid, opening: Opening) -> Any:
        name, levels = f"{opening.kind.title()} {opening.id}", (opening.sill, opening.head)
        void = self.add_prism("IfcOpeningElement", f"Opening of {name}", solid.gap(opening), *levels)
        panel = solid.gap(opening, min(PANEL - solid.thickness, 0) / 2)
        filling = self.add_prism(f"Ifc{opening.kind.title()}", name, panel, *levels)
        filling.OverallWidth, filling.OverallHeight = float(opening.width), float(opening.height)
        feature.add_feature(self.file, void, wall)
        feature.add_filling(self.file, void, filling)
        return filling


def write(layout: Layout, path: Path, _: Export) -> None:
    model = _Model()
    model.project.Description = ESTIMATE_NOTE if layout.scale_is_estimated else None
    building = model.add("IfcBuilding", "Building", model.add("IfcSite", "Site", model.project))
    for number, (floor, part, solids) in enumerate(storeys_to_export(layout), start=1):
        storey, elements = model.add("IfcBuildingStorey", f"Storey {number}", building, (0, 0, floor)), []
        storey.Elevation = floor
        for index, room in enumerate((r for r in rooms(part) if r.polygon.area and r.ceiling > r.floor), start=1):
            space = model.add_prism("IfcSpace", f"{number}.{index}", room.polygon, room.floor, room.ceiling, storey)
            space.LongName = name_of(part, room) or None
            quantities = pset.add_qto(model.file, space, "Qto_SpaceBaseQuantities")
            pset.edit_qto(model.file, quantities, properties={"NetFloorArea": float(room.polygon.area)})
        for solid in solids:
            wall = model.add_prism(
                "IfcWall", f"Wall {solid.face.id}", solid.footprint, solid.face.floor, solid.face.top
            )
            elements += [wall, *(model.add_filling(wall, solid, opening) for opening in solid.openings)]
        spatial.assign_container(model.file, elements, storey)
    path.write_text(model.file.to_string(), encoding="ascii", newline="\n")

"""A 3D model, y up: solid walls and floors, or a room's inner faces painted with its panorama."""

import io
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import shapely
import trimesh
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from roomwright.scene import sphere
from roomwright.scene.formats import Export
from roomwright.scene.layout import UP, Layout
from roomwright.scene.panorama import Panorama
from roomwright.scene.planes import Plane
from roomwright.scene.rooms import camera_room, name_of, rooms, triangles
from roomwright.scene.sight import Surface
from roomwright.scene.solids import cut_at, polygons_of, storeys_to_export

Y_UP = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])
COLOURS = {"wall": (232, 229, 222, 255), "floor": (176, 150, 118, 255), "door": (150, 105, 60, 255)}
GLASS = (150, 200, 230, 90)
PANEL, FLOOR_SLAB = 0.04, 0.05
MAX_TEXTURE = 4096
Part = tuple[str, trimesh.Trimesh]


def write(layout: Layout, path: Path, export: Export) -> None:
    scene = trimesh.Scene()
    for name, mesh in _painted_parts(layout, export.panorama) if export.panorama else _solid_parts(layout):
        # Vertices have 32 bits, too few for map coordinates, so each part's place goes in its node.
        place = mesh.vertices.min(axis=0)
        mesh.vertices = (mesh.vertices - place) @ Y_UP.T
        scene.add_geometry(mesh, geom_name=name, transform=trimesh.transformations.translation_matrix(Y_UP @ place))
    path.write_bytes(trimesh.exchange.gltf.export_glb(scene, tree_postprocessor=_unlit if export.panorama else None))


def _unlit(tree: dict) -> None:
    """A photograph has its light in it already."""
    tree["extensionsUsed"] = ["KHR_materials_unlit"]
    for material in tree["materials"]:
        material["extensions"] = {"KHR_materials_unlit": {}}


def _prisms(plans: list[tuple[shapely.Geometry, float, float]], colour: tuple[int, ...]) -> trimesh.Trimesh:
    """Each is a shape in plan, and the heights of its bottom and its top."""
    faces = []
    for plan, low, high in plans:
        for polygon in polygons_of(plan):  # type: ignore[arg-type]
            caps = triangles(polygon)
            faces += [np.insert(caps, 2, high, axis=2), np.insert(caps[:, ::-1], 2, low, axis=2)]
            for a, b in (pair for ring in (polygon.exterior, *polygon.interiors) for pair in pairwise(ring.coords)):
                faces.append(np.array([[(*a, low), (*b, low), (*b, high)], [(*a, low), (*b, high), (*a, high)]]))
    mode = "BLEND" if colour[3] < 255 else "OPAQUE"
    return _mesh(np.vstack(faces), PBRMaterial(baseColorFactor=colour, metallicFactor=0, alphaMode=mode))


def _mesh(corners: np.ndarray, material: PBRMaterial, uv: np.ndarray | None = None) -> trimesh.Trimesh:
    faces, visual = np.arange(3 * len(corners)).reshape(-1, 3), TextureVisuals(uv, material)
    return trimesh.Trimesh(corners.reshape(-1, 3), faces, visual=visual, process=False)


def _solid_parts(layout: Layout) -> Iterator[Part]:
    for floor, storey, solids in storeys_to_export(layout):
        tops = [solid.face.top for solid in solids]
        stops = [z for o in storey.openings for z in (o.sill, o.head)]
        stops = np.unique(np.clip([floor, *tops, *stops], floor, max(tops)).round(3))
        yield "Walls", _prisms([(cut_at(solids, (a + b) / 2), a, b) for a, b in pairwise(stops)], COLOURS["wall"])
        for room in (room for room in rooms(storey) if room.polygon.area):
            slab = room.polygon, room.floor - FLOOR_SLAB, room.floor
            yield name_of(storey, room) or "Floor", _prisms([slab], COLOURS["floor"])
        for solid, opening in ((each, opening) for each in solids for opening in each.openings):
            panel = solid.gap(opening, min(PANEL - solid.thickness, 0) / 2), opening.sill, opening.head
            yield f"{opening.kind.title()} {opening.id}", _prisms([panel], COLOURS.get(opening.kind, GLASS))


def _painted_parts(layout: Layout, panorama: Panorama) -> Iterator[Part]:
    """Faces show only from inside, so the room can be looked into from above."""
    room, rgb = camera_room(layout), panorama.rgb
    mirrored = shapely.transform(room.polygon, lambda spots: spots * (1, -1))
    faces: dict[str, tuple] = {
        "Floor": (Surface.FLOOR, room.floor * UP, [(1, 0, 0), (0, 1, 0)], room.polygon),
        "Ceiling": (Surface.CEILING, room.ceiling * UP, [(1, 0, 0), (0, -1, 0)], mirrored),
    }
    for wall in room.walls:
        shape = shapely.box(0, wall.floor, wall.length, wall.top)
        faces[f"Wall {wall.id}"] = Surface.WALL, np.append(wall.ends[1], 0), [(*-wall.direction, 0), UP], shape
    for name, (surface, origin, axes, shape) in faces.items():
        if shape.area:
            yield name, _painted(Plane(surface, origin, np.array(axes), np.reshape(shape.bounds, (2, 2))), shape, rgb)


def _painted(plane: Plane, shape: shapely.Geometry, rgb: np.ndarray) -> trimesh.Trimesh:
    (low, high), spots = plane.bounds, triangles(shape)  # type: ignore[arg-type]
    step = max(abs(float(plane.origin @ plane.normal)), 1.0) * 2 * np.pi / rgb.shape[1]
    counts = np.clip((high - low) / step, 2, MAX_TEXTURE).astype(int)
    s, t = (np.linspace(*plane.bounds[:, n], 2 * count + 1, dtype="f4")[1::2] for n, count in enumerate(counts))
    pixels, encoded = sphere.look_at(rgb, np.dstack(plane.points(s[None], t[::-1, None]))), io.BytesIO()
    Image.fromarray(pixels).save(encoded, "JPEG", quality=92)
    material = PBRMaterial(baseColorTexture=Image.open(encoded), metallicFactor=0)
    corners = np.stack(plane.points(spots[..., 0], spots[..., 1]), axis=-1)
    return _mesh(corners, material, ((spots - low) / (high - low)).reshape(-1, 2))

import contextlib
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import ezdxf
import ifcopenshell.geom
import ifcopenshell.util.shape
import ifcopenshell.validate
import numpy as np
import pytest
import shapely
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from examples import box, plans, tiled_room, two_rooms, worst_gap
from roomwright.scene import Layout, RoomwrightError, load, save
from roomwright.scene.formats import layout_text
from roomwright.scene.rooms import rooms, with_name
from roomwright.scene.solids import cut_at, wall_solids
from roomwright.scene.storeys import spliced

NAME = "Küche <b>&amp; $x$ 50%"
FLAT = with_name(two_rooms(), rooms(two_rooms())[0], NAME)
BOX = "make_bbox, id=3002, class=chair, position_x=1, position_y=2, position_z=0.5, angle_z=0.1, scale_x=1, scale_y=1, scale_z=1"  # noqa: E501


def words_in(path):
    return list(map(str.strip, ElementTree.parse(path).getroot().itertext()))


def test_partition_is_one_wall_of_the_measured_thickness():
    solids = wall_solids(two_rooms())
    (partition,) = (solid for solid in solids if solid.face.id in (1, 7))
    assert (len(solids), partition.thickness, partition.openings[0].id) == (7, pytest.approx(0.1), 1000)
    assert cut_at(solids, 2.4).area == pytest.approx(7.4 * 3.4 - 12 - 8.7, abs=1e-3)


@given(plans)
@settings(max_examples=15)
def test_solids_enclose_every_room_and_carry_every_opening(layout):
    solids, indoors = wall_solids(layout), shapely.union_all([room.polygon for room in rooms(layout)])
    walls = shapely.union_all([solid.footprint for solid in solids])
    assert walls.intersection(indoors).area < 0.02
    assert (indoors.buffer(0.02) - indoors.buffer(0.005) - walls).area < 1e-3
    assert sum(solid.footprint.area for solid in solids) == pytest.approx(walls.area, rel=0.01)
    assert sorted(o.id for solid in solids for o in solid.openings) == sorted(o.id for o in layout.openings)


def test_plan_is_to_scale_and_its_words_stay_text(tmp_path):
    save(FLAT.moved(0.3, (500_000, 5_400_000, 0)), tmp_path / "a.svg")
    words = words_in(tmp_path / "a.svg")
    assert {"12.0 m²", "4.00 m", "2.90 m"} <= set(words)
    assert NAME in " ".join(filter(None, words))
    assert any("Scale 1:50 on A4" in each for each in words)
    paths = ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}path")
    outline = next(path.get("d") for path in paths if "#22252a" in path.get("style", ""))
    across = [float(word) for word in outline.split() if word not in "MLz"][::2]
    assert np.ptp(across) / 72 * 0.0254 * 50 == pytest.approx(7.4, abs=0.01)
    save(FLAT, tmp_path / "a.pdf")
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_estimated_lengths_are_marked_in_plans(tmp_path):
    save(replace(FLAT, scale_is_estimated=True), tmp_path / "a.svg", imperial=True)
    assert {"≈ 13' 1.5\"", "≈ 129 ft²"} <= set(words_in(tmp_path / "a.svg"))


def test_dxf_has_layers_units_and_dimensions(tmp_path):
    save(FLAT, tmp_path / "a.dxf")
    drawing = ezdxf.readfile(tmp_path / "a.dxf")
    space = drawing.modelspace()
    corners = np.vstack([list(line.vertices()) for line in space.query('*[layer=="WALLS"]')])
    assert (drawing.units, drawing.audit().has_errors) == (ezdxf.units.M, False)
    assert np.ptp(corners, axis=0) == pytest.approx((7.4, 3.4), abs=1e-3)
    assert NAME in [text.plain_text() for text in space.query("TEXT")]
    assert sorted({round(each.get_measurement(), 2) for each in space.query("DIMENSION")}) == [2.9, 3, 4]


def test_ifc_has_storeys_spaces_and_real_openings(tmp_path):
    save(spliced(FLAT, Layout(), replace(two_rooms().moved(shift=(0, 0, 3)), names=FLAT.names)), tmp_path / "a.ifc")
    model, log = ifcopenshell.open(tmp_path / "a.ifc"), ifcopenshell.validate.json_logger()
    ifcopenshell.validate.validate(model, log)
    assert log.statements == []
    assert [storey.Elevation for storey in model.by_type("IfcBuildingStorey")] == [0, 3]
    assert [space.LongName for space in model.by_type("IfcSpace")] == [NAME, None, None, None]
    wall = model.by_type("IfcDoor")[0].FillsVoids[0].RelatingOpeningElement.VoidsElements[0].RelatingBuildingElement
    shape = ifcopenshell.geom.create_shape(ifcopenshell.geom.settings(), wall)
    assert ifcopenshell.util.shape.get_volume(shape.geometry) == pytest.approx(0.1 * (3 * 2.6 - 0.9 * 2), rel=0.15)


def test_glb_is_y_up_and_keeps_its_size_far_from_the_origin(tmp_path):
    save(FLAT.moved(shift=(500_000, 5_400_000, 0)), tmp_path / "a.glb")
    assert trimesh.load(tmp_path / "a.glb").extents == pytest.approx((7.4, 2.65, 3.4), abs=2e-3)


def test_glb_is_painted_with_what_the_panorama_shows_at_each_point(tmp_path):
    save(box(), tmp_path / "a.glb", panorama=tiled_room())
    parts = dict(
        zip(
            *zip(*((mesh.metadata["name"], mesh) for mesh in trimesh.load(tmp_path / "a.glb").dump()), strict=True),
            strict=True,
        )
    )
    assert np.asarray(parts["Ceiling"].visual.material.baseColorTexture).mean() > 215
    assert np.median(np.asarray(parts["Floor"].visual.material.baseColorTexture), axis=(0, 1)) == pytest.approx(
        (190, 160, 120), abs=8
    )
    assert all(((mesh.face_normals * mesh.triangles_center).sum(axis=1) < 0).all() for mesh in parts.values())


def test_spatiallm_keeps_ids_and_boxes(tmp_path):
    given = replace(two_rooms().updated(without=[1000]), extras=(BOX,))
    save(given, tmp_path / "a.txt", format="spatiallm")
    lines = (tmp_path / "a.txt").read_text().splitlines()
    assert lines[-2:] == ["window_0=Window(wall_0,2.0,0.0,1.5,1.2,1.1)", "bbox_2=Bbox(chair,1,2,0.5,0.1,1,1,1)"]
    assert load(tmp_path / "a.txt") == given


@pytest.mark.parametrize(("name", "format"), [("a.txt", "horizonnet"), ("a.json", None)])
def test_horizonnet_keeps_the_room(name, format, tmp_path):
    save(room := box(floor=-1.6), tmp_path / name, format=format)
    assert worst_gap(load(tmp_path / name), room) < 1e-3
    with pytest.raises(RoomwrightError, match="single closed room"):
        save(two_rooms(), tmp_path / name, format=format)


def test_horizonnet_corners_run_left_to_right_with_the_ceiling_first(tmp_path):
    save(box(-1, -1, 1, 1, -1, 2), tmp_path / "a.json")
    corners = np.array(json.loads((tmp_path / "a.json").read_text())["uv"])
    assert corners[::2, 0] == pytest.approx([0.125, 0.375, 0.625, 0.875], abs=1e-3)
    assert corners[:2, 1] == pytest.approx([0.303, 0.695], abs=2e-3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("wall_0=Wall(0,0,0,1,0,0,2,0)\n\nwall_1=Wall(0,0,0,1,0,0,2)", "Line 3: a Wall has 8 values, not 7"),
        ("wall_0=Wall(0,0,0,1,0,0,2,0)\ndoor_0=Door(wall_4,0,0,1,1,2)", "Line 2: there is no wall with id 4"),
        ("10 100\n10 400\nx", "Line 3: expected two numbers"),
        ("10 100\n1900 400", "Line 2: the corner lies outside"),
        ('{"uv": [\n[1, ]]}', "Line 2: this is not JSON"),
    ],
)
def test_bad_line_is_reported_by_its_number(text, cause):
    with pytest.raises(RoomwrightError, match=cause):
        layout_text.parse(text)


@given(st.randoms(use_true_random=False), st.sampled_from(["scenescript", "spatiallm", "horizonnet", "json"]))
@settings(max_examples=300)
def test_mangled_layout_text_is_read_or_refused_and_never_crashes(tmp_path_factory, random, format):
    path = tmp_path_factory.getbasetemp() / ("mangled.json" if format == "json" else "mangled.txt")
    save(box() if format in ("horizonnet", "json") else two_rooms(), path, format=format)
    parts = re.split(r"([-\d.]+|\w+)", path.read_text())
    for _ in range(random.randint(1, 3)):
        parts[random.randrange(len(parts))] = random.choice(
            ["", "0", "-1", "1e999", "nan", "9" * 400, ",", "\n", "[", "²"]
        )
    with contextlib.suppress(RoomwrightError):
        layout = layout_text.parse("".join(parts))
        assert np.isfinite([layout.corners(entity) for entity in layout]).all()

import numpy as np
import pytest
from hypothesis import given

from examples import plans, two_rooms
from roomwright.scene import RoomwrightError, load, save
from roomwright.scene.formats.scenescript import as_text, parse

TEXT = as_text(two_rooms())
BOX = "make_bbox, id=3000, class=chair, position_x=1, position_y=1, position_z=0.4, angle_z=0, scale_x=1"


@given(plans)
def test_round_trip_keeps_ids_hosts_and_places(layout):
    again = parse(as_text(layout))
    assert {(o.id, o.wall0, o.wall1) for o in again.openings} == {(o.id, o.wall0, o.wall1) for o in layout.openings}
    for entity in layout:
        assert np.allclose(again.corners(again[entity.id]), layout.corners(entity), rtol=0, atol=1e-4)
    assert as_text(again) == as_text(layout)


def test_door_is_written_as_scenescript_reads_it():
    assert TEXT.splitlines()[8] == (
        "make_door, id=1000, wall0_id=1, wall1_id=7, position_x=4.0, position_y=1.5, position_z=1.0, width=0.9, "
        "height=2.0"
    )


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace(", ", ","),
        TEXT.replace("=", " = ").replace("\n", " ,\n\n"),
        TEXT.upper(),
        "# my flat\n" + TEXT.rstrip(),
        TEXT.replace("wall0_id=0, wall1_id=-1", "wall_id=0"),
        TEXT.replace("wall1_id=-1", "wall1_id=0"),
        TEXT.replace("id=1000", "id=1000.0"),
        "".join(TEXT.splitlines(keepends=True)[8:] + TEXT.splitlines(keepends=True)[:8]),
    ],
    ids=range(11),
)
def test_text_as_people_save_it_gives_the_same_layout(typed, tmp_path):
    (path := tmp_path / "layout.txt").write_bytes(typed.encode())
    assert load(path) == two_rooms()


def test_boxes_survive():
    assert as_text(parse(f"{BOX}\n{TEXT}")) == f"{TEXT}{BOX}\n"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("width=0.9", "width=0,9", "Line 9: .*decimals take a point"),
        ("width=0.9", "width=nan", "Line 9: width=nan is not a usable number"),
        ("width=0.9", "width=-1", "Line 9: width=-1 is negative"),
        ("width=0.9, ", "", "Line 9: width is missing"),
        ("width=0.9", "width=1, width=2", "Line 9: width is given twice"),
        ("wall1_id=7", "wall1_id=77", "Line 9: there is no wall with id 77"),
        ("id=2000", "id=3", "Line 10: id 3 is already used on line 4"),
        ("make_door", "door", "Line 9: expected make_wall"),
    ],
)
def test_mistake_is_named_with_its_file_and_line(old, new, cause, tmp_path):
    (path := tmp_path / "flat.txt").write_text(TEXT.replace(old, new))
    with pytest.raises(RoomwrightError, match=f"flat.txt: {cause}"):
        load(path)


def test_another_encoding_is_named(tmp_path):
    (path := tmp_path / "flat.txt").write_text(TEXT, encoding="utf-16")
    with pytest.raises(RoomwrightError, match="UTF-8"):
        load(path)


def test_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(layout, path, _):
        path.write_text("make_w")
        raise OSError(28, "No space left on device")

    (path := tmp_path / "flat.txt").write_text("old")
    monkeypatch.setattr("roomwright.scene.formats.scenescript.write", fill_the_disk)
    with pytest.raises(RoomwrightError, match=r"flat\.txt: No space left"):
        save(two_rooms(), path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]

import gzip
import shutil

import numpy as np
import pytest

from roomwright import resources
from roomwright.scene import RoomwrightError, load
from roomwright.scene.formats import mps

HEADER = "uid,graph_uid,px_world,py_world,pz_world,inv_dist_std,dist_std\n"
ROWS = "1,a,1,2,3,0.001,0.01\n2,a,4,5,6,0.001,0.01\n3,a,3000,0,0,0.5,900\n"


def write_points(folder, text, name="semidense_points.csv.gz"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())


@pytest.mark.parametrize(
    ("subfolder", "name"),
    [
        ("", "semidense_points.csv.gz"),
        ("", "semidense_points.csv"),
        ("slam", "semidense_points.csv.gz"),
        ("trajectory", "global_points.csv.gz"),
        ("mps_walk_vrs/slam", "semidense_points.csv.gz"),
    ],
)
def test_every_folder_layout_opens_and_unsure_points_are_dropped(subfolder, name, tmp_path):
    write_points(tmp_path / subfolder, HEADER + ROWS, name)
    for path in (tmp_path, tmp_path / subfolder / name):
        scan = load(path)
        assert (scan.rows_read, scan.points.tolist()) == (3, [[1, 2, 3], [4, 5, 6]])
        assert "no walk" in scan.notes[0]


def test_columns_are_found_by_name(tmp_path):
    write_points(tmp_path, "\ufeffdist_std,new,pz_world,py_world,px_world,graph_uid,inv_dist_std\r\n0,x,3,2,1,a,0\r\n")
    assert load(tmp_path).points.tolist() == [[1, 2, 3]]


def test_world_frames_are_not_mixed(tmp_path):
    write_points(tmp_path, HEADER + "9,b,7,7,7,0.001,0.01\n" + ROWS)
    shutil.copy(resources.SAMPLE_WALK / "closed_loop_trajectory.csv", tmp_path)
    scan = load(tmp_path)
    assert (len(scan.points), scan.trajectory) == (2, None)
    assert "1 points of other world frames" in scan.notes[0]


def test_walk_of_a_synthetic_environments_folder_is_read(walk, tmp_path):
    shutil.copy(resources.SAMPLE_WALK / "semidense_points.csv.gz", tmp_path)
    shutil.copy(resources.SAMPLE_WALK / "closed_loop_trajectory.csv", tmp_path / "trajectory.csv")
    assert np.array_equal(load(tmp_path).trajectory.positions, walk.trajectory.positions)


def test_download_that_was_cut_short_is_refused(tmp_path):
    whole = (resources.SAMPLE_WALK / "semidense_points.csv.gz").read_bytes()
    (tmp_path / "semidense_points.csv.gz").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(RoomwrightError, match="damaged or cut short"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER, "None of the 0 points"),
        ((HEADER + ROWS).replace(",", ";"), "comma-separated columns"),
        (HEADER + "1,a,one,2,3,0,0\n", "damaged"),
    ],
)
def test_refusals_name_the_cause(text, cause, tmp_path):
    write_points(tmp_path, text)
    with pytest.raises(RoomwrightError, match=cause):
        load(tmp_path)


def test_folder_must_hold_a_recording(tmp_path):
    with pytest.raises(RoomwrightError, match="not an Aria MPS folder"):
        load(tmp_path)


def test_recordings_of_one_job_are_joined_where_they_share_a_frame(tmp_path):
    for name, frame in zip("012", "aab", strict=True):
        write_points(tmp_path / name / "slam", HEADER + ROWS.replace(",a,", f",{frame},"))
    scan = load(tmp_path)
    assert (scan.rows_read, len(scan.points), scan.frame) == (9, 4, "a")
    assert "2 points of other world frames" in scan.notes[0]
    with pytest.raises(RoomwrightError, match="another world frame"):
        scan.joined(load(tmp_path / "2"))


def test_recording_is_turned_until_gravity_points_down(tmp_path):
    write_points(tmp_path, HEADER + ROWS)
    columns = ",".join(("graph_uid", *mps.POSE_COLUMNS, *mps.GRAVITY_COLUMNS))
    (tmp_path / "closed_loop_trajectory.csv").write_text(f"{columns}\na,5,0,7,0,0,0,0,1,0,-9.81,0\n")
    scan = load(tmp_path)
    assert np.allclose([scan.points[0], scan.trajectory.positions[0]], [(1, -3, 2), (0, 0, 7)])


def test_real_recording(shared_data):
    scan = load(shared_data / "scans" / "aria_mps_sample")
    assert scan.rows_read == 99_472
    assert np.ptp(scan.points, axis=0).max() < 50
    assert scan.trajectory is not None


def test_empty_rows_and_stray_spaces_change_nothing(tmp_path):
    write_points(tmp_path, HEADER + ",,,,,,\n" + ROWS.replace("2,a,", "2, a ,"))
    scan = load(tmp_path)
    assert (scan.rows_read, scan.points.tolist(), len(scan.notes)) == (3, [[1, 2, 3], [4, 5, 6]], 1)

import laspy
import numpy as np
import pye57
import pytest
import trimesh
from pypcd4 import PointCloud
from scipy.spatial.transform import Rotation

from examples import box_cloud
from roomwright.scene import RoomwrightError, load

POINTS = box_cloud()
FAR = np.array([500_000.0, 5_400_000.0, 300.0])


def write(points, path):
    match path.suffix.lower():
        case ".las" | ".laz":
            header = laspy.LasHeader(point_format=0)
            header.offsets, header.scales = points.min(axis=0), np.full(3, 1e-4)
            cloud = laspy.LasData(header)
            cloud.x, cloud.y, cloud.z = points.T
            cloud.write(path)
        case ".pcd":
            PointCloud.from_xyz_points(points.astype("f4")).save(path)
        case ".e57":
            with pye57.E57(str(path), mode="w") as file:
                for half, shift in zip(np.array_split(points, 2), (np.zeros(3), np.ones(3)), strict=True):
                    axes = dict(zip(("cartesianX", "cartesianY", "cartesianZ"), (half - shift).T, strict=True))
                    file.write_scan_raw(axes, rotation=np.array([1.0, 0, 0, 0]), translation=shift)
        case ".ply":
            columns = "".join(f"property double {axis}\n" for axis in "xyz")
            header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n{columns}end_header\n"
            path.write_bytes(header.encode() + points.astype("<f8").tobytes())
        case ".obj":
            np.savetxt(path, points, "v %.5f %.5f %.5f")
    return path


@pytest.mark.parametrize("name", ["a.ply", "Büro 客厅.PLY", "a.pcd", "a.las", "a.laz", "a.e57", "a.obj"])
def test_each_format_gives_the_points_and_half_a_file_is_refused(name, tmp_path):
    path = write(POINTS, tmp_path / name)
    assert np.allclose(load(path).points, POINTS, atol=2e-4)
    if path.suffix != ".obj":  # it does not say how many points it has
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        with pytest.raises(RoomwrightError, match="cut short"):
            load(path)


@pytest.mark.parametrize("suffix", [".ply", ".obj", ".glb"])
def test_mesh_is_sampled_all_over_its_faces(suffix, tmp_path):
    trimesh.creation.box((5, 2.6, 4)).export(tmp_path / f"room{suffix}")
    points = load(tmp_path / f"room{suffix}").points
    assert np.allclose(np.ptp(points, axis=0), (5, 4, 2.6), atol=0.01)
    assert len(points) > 50_000


@pytest.mark.parametrize(("unit", "size"), [("mm", 0.001), ("cm", 0.01), ("ft", 0.3048), ("in", 0.0254)])
@pytest.mark.parametrize("up", ["z", "y"])
def test_unit_and_up_axis_are_worked_out(unit, size, up, tmp_path):
    turned = POINTS if up == "z" else POINTS[:, [0, 2, 1]] * (1, 1, -1)
    scan = load(write(turned / size, tmp_path / "a.ply"))
    assert (scan.options.unit, scan.options.up) == (unit, up)
    assert np.allclose(scan.points, POINTS, atol=1e-6)


def test_what_was_assumed_is_said_and_can_be_overruled(tmp_path):
    path = write(POINTS, tmp_path / "a.ply")
    assert load(path).notes == ("Read in metres with z up.",)
    assert np.allclose(load(path, unit="ft", up="-z").points, POINTS * (1, -1, -1) * 0.3048)
    with pytest.raises(RoomwrightError, match="The unit is one of"):
        load(path, unit="cubits")


def test_map_coordinates_keep_their_precision_and_bad_rows_are_dropped(tmp_path):
    scan = load(write(np.vstack([POINTS + FAR, [(np.nan, 0, 0), (0, np.inf, 0)]]), tmp_path / "a.ply"))
    assert scan.rows_read == len(POINTS) + 2
    assert np.abs(scan.points - FAR - POINTS).max() < 1e-6


def test_tilted_scan_is_levelled(tmp_path):
    scan = load(write(Rotation.from_rotvec([3, -2, 0], degrees=True).apply(POINTS), tmp_path / "a.ply"))
    assert np.ptp(scan.points[:, 2] - POINTS[:, 2]) < 0.02
    assert "levelled by 3.6°" in scan.notes[0]


def test_huge_file_is_refused_by_its_header(tmp_path):
    (tmp_path / "a.ply").write_text("ply\nformat binary_little_endian 1.0\nelement vertex 9000000000\nend_header\n")
    with pytest.raises(RoomwrightError, match="limit of 100,000,000"):
        load(tmp_path / "a.ply")

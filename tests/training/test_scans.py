import numpy as np
import pytest
import shapely
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from roomwright.scene import load
from roomwright.scene.rooms import rooms
from roomwright.training.generate import generate_scan
from roomwright.training.homes import make_home
from roomwright.training.scans.aria import simulate_walk

seeds = st.integers(0, 100_000)


def near_walls(points, layout, reach=0.06):
    outline = shapely.MultiLineString([wall.ends for wall in layout.walls])
    return shapely.contains_xy(outline.buffer(reach), *points[:, :2].T)


@settings(max_examples=8)
@given(seeds)
def test_written_walk_agrees_with_its_layout(tmp_path_factory, seed):
    folder = generate_scan(tmp_path_factory.mktemp("scan"), seed, "aria")
    scan, layout = load(folder), load(folder / "ase_scene_language.txt")
    walk, floor = scan.trajectory.positions, layout.walls[0].floor
    assert np.allclose(walk[0], 0, atol=1e-5)
    assert np.percentile(scan.points[:, 2], 1) == pytest.approx(floor, abs=0.1)
    assert all(shapely.contains_xy(room.polygon, *walk[:, :2].T).any() for room in rooms(layout))
    astray = layout.moved(0.1, (0.3, 0.3, 0))
    assert near_walls(scan.points, layout).mean() > 2 * near_walls(scan.points, astray).mean()
    assert 0.3 < len(scan.points) / scan.rows_read < 1


@settings(max_examples=8)
@given(seeds)
def test_walk_passes_through_walls_only_at_doors(seed):
    home = make_home(seed)
    path = shapely.LineString(simulate_walk(home, np.random.default_rng(seed)).trajectory.positions[:, :2])
    for wall in home.layout.walls:
        for along in wall.local(shapely.get_coordinates(path & shapely.LineString(wall.ends)))[0]:
            spans = [door.span(wall) for door in home.layout.openings_in(wall) if door.kind == "door"]
            assert any(start < along < end for start, end in spans)


@pytest.mark.parametrize("kind", ["laser", "mesh"])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_dense_scans_cover_the_walls_of_their_layout(kind, seed, tmp_path):
    folder = generate_scan(tmp_path, seed, kind)
    points, layout = np.asarray(trimesh.load(folder / "scan.ply").vertices), load(folder / "layout.txt")
    (low, high), top = np.percentile(points[:, 2], [1, 99]), max(wall.top for wall in layout.walls)
    home = make_home(seed)
    ridge = home.mesh.triangles[..., 2].max() if "pitched ceiling" in home.features else top
    assert low == pytest.approx(0, abs=0.1)
    assert top - 0.1 < high < ridge + 0.1
    assert near_walls(points[np.abs(points[:, 2] - 2.2) < 0.05], layout, 0.2).mean() > 0.6


@pytest.mark.parametrize("kind", ["aria", "laser", "mesh"])
def test_same_seed_gives_the_same_files(kind, tmp_path):
    first, second = (generate_scan(tmp_path / name, 5, kind) for name in "ab")
    assert {p.name: p.read_bytes() for p in first.iterdir()} == {p.name: p.read_bytes() for p in second.iterdir()}

import json
import shutil

import numpy as np
import pytest

from roomwright import resources
from roomwright.scene import RoomwrightError, load
from roomwright.scene.formats import companions, vrs
from roomwright.scene.lenses import COLOUR_LENS


@pytest.mark.parametrize(("name", "frames"), [("gen1.vrs", 4), ("gen2.vrs", 3)])
def test_vrs_without_points_has_frames_and_says_how_to_get_points(shared_data, name, frames):
    scan = load(shared_data / "aria" / name)
    assert (len(scan.film.times), len(scan.points), scan.film.sideways) == (frames, 0, name == "gen1.vrs")
    assert "Machine Perception Services" in scan.notes[0]
    assert scan.film.picture(1, 64).std() > 10


@pytest.mark.parametrize("share", [0.0, 0.001, 0.3, 0.7, 0.999])
def test_vrs_that_is_cut_short_is_refused(shared_data, share, tmp_path):
    whole = (shared_data / "aria" / "gen1.vrs").read_bytes()
    (tmp_path / "cut.vrs").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(RoomwrightError, match=r"cut short|not a VRS"):
        load(tmp_path / "cut.vrs")


def test_decoder_that_dies_is_started_again(shared_data):
    film = vrs.read_film(shared_data / "aria" / "gen2.vrs")
    first, child = film.decode(0), film.decode.__self__._child
    child.kill()
    child.wait()
    assert np.array_equal(film.decode(0), first)


def test_each_part_of_a_recording_finds_the_others(shared_data, walk, tmp_path):
    folder = shutil.copytree(resources.SAMPLE_WALK, tmp_path / "mps_walk_vrs" / "slam")
    shutil.copy(shared_data / "aria" / "gen1.vrs", tmp_path / "walk.vrs")
    for path in (tmp_path / "walk.vrs", folder.parent, folder, folder / "semidense_points.csv.gz"):
        scan = load(path)
        assert (len(scan.points), len(scan.film.times)) == (len(walk.points), 4)
        assert "don't match" in scan.notes[0]


def test_recording_finds_its_place_in_a_multi_sequence_job(tmp_path):
    for number in "01":
        shutil.copytree(resources.SAMPLE_WALK, tmp_path / "job" / number / "slam")
    (tmp_path / "job" / "vrs_to_multi_slam.json").write_text(json.dumps({"/x/a.vrs": "0", "C:\\x\\b.vrs": "1"}))
    (tmp_path / "b.vrs").touch()
    files = companions.points_of(tmp_path / "b.vrs")
    assert [file.parent.parent.name for file in files] == ["1", "0"]
    assert companions.vrs_of(files[0]) == tmp_path / "b.vrs"
    assert "Its frames can't be shown" not in " ".join(load(files[1]).notes)


def test_lens_projects_its_own_rays_back_to_their_pixels():
    pixels = COLOUR_LENS.pixels(COLOUR_LENS.rays @ COLOUR_LENS.rotation)
    assert np.abs(pixels - np.dstack(np.indices((704, 704))[::-1]))[COLOUR_LENS.valid].max() < 0.05


def test_wearer_is_upright_and_looks_where_they_go(walk):
    eyes = [walk.trajectory.wearer_at(time) for time in walk.trajectory.times]
    assert np.median([eye.axes[2, 2] for eye in eyes]) > 0.9
    assert np.allclose([np.linalg.det(eye.axes) for eye in eyes], 1)

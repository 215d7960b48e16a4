import json

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.spatial.transform import Rotation

from roomwright.scene import load, sphere
from roomwright.scene.lenses import COLOUR_LENS
from roomwright.scene.planes import RoomPlanes
from roomwright.scene.rooms import facing_walls
from roomwright.scene.sight import Surface
from roomwright.training.augment import Stretch
from roomwright.training.generate import generate_filmed_walk
from roomwright.training.homes import make_home
from roomwright.training.panorama.targets import layout_targets
from roomwright.training.render.panoramas import draw_shot, render_panorama
from roomwright.training.render.patterns import Patterns

WIDTH = 384


def rendered(seed):
    home = make_home(seed)
    return render_panorama(home, draw_shot(home), Patterns(), WIDTH, samples=4)


@pytest.fixture(scope="module", params=range(6))
def seed(request):
    return request.param


@pytest.fixture(scope="module")
def rendering(seed):
    return rendered(seed)


def agreement(surfaces, layout):
    """Of the pixels of bare floor and wall outside the doorways, the share that the layout calls the same."""
    planes = RoomPlanes(layout, WIDTH)
    seen = planes.seen_at(np.arange(WIDTH)[None], np.arange(WIDTH // 2)[:, None])
    expected = np.array([plane.surface for plane in planes.planes])[seen]
    doorways = sphere.resized(layout_targets(layout)["openings"].max(axis=0) * 255, WIDTH) > 0
    return np.mean((expected == surfaces)[(surfaces <= Surface.FLOOR) & ~doorways])


def test_classes_agree_with_the_layout(rendering):
    # A cornice counts as wall and stands out over the ceiling, which makes about one pixel in a hundred.
    assert agreement(rendering.surfaces, rendering.layout) > 0.98
    assert 0.9 <= -rendering.layout.walls[0].floor <= 1.8


def test_labels_follow_the_picture_when_it_is_stretched(rendering):
    stretch = Stretch.draw(rendering.layout, np.random.default_rng(0))
    sources = stretch.sources(np.arange(WIDTH // 2), np.arange(WIDTH), WIDTH, WIDTH)
    assert agreement(sphere.sample(rendering.surfaces, *sources, 0), stretch.layout(rendering.layout)) > 0.97


def test_windows_of_the_layout_show_no_wall(rendering, seed):
    # A hatch in a partition does show the next room's wall.
    outer = rendering.layout.updated(without=[o.id for o in make_home(seed).layout.openings if o.wall1 is not None])
    windows = sphere.resized(layout_targets(outer)["openings"][1] * 255, WIDTH) == 255
    assert (rendering.surfaces[ndimage.binary_erosion(windows)] <= Surface.FLOOR).sum() <= 0.02 * windows.sum()


def test_each_object_has_one_class(rendering):
    assert not rendering.pieces[rendering.surfaces <= Surface.CEILING].any()
    assert rendering.pieces[rendering.surfaces == Surface.FURNITURE].all()
    for piece in np.unique(rendering.pieces)[1:]:
        assert len(np.unique(rendering.surfaces[rendering.pieces == piece])) == 1


def test_empty_room_differs_where_the_furniture_stood(rendering):
    change = np.abs(rendering.pictures["furnished"].astype(int) - rendering.pictures["empty"]).mean(axis=2)
    furniture = rendering.surfaces == Surface.FURNITURE
    assert np.median(change[~furniture]) < 12
    assert furniture.sum() < 100 or change[furniture].mean() > 2.5 * change[~furniture].mean()


def test_same_seed_gives_the_same_picture():
    assert np.abs(rendered(1).pictures["furnished"].astype(int) - rendered(1).pictures["furnished"]).max() <= 1


def test_colour_lens_is_that_of_synthetic_environments():
    # From projectaria_tools 2.3: get_ase_rgb_calibration().unproject, turned into the device's frame.
    rays = [(-0.58391, -0.7531, 0.30314), (0.69478, -0.25042, 0.67422)]
    assert np.allclose(COLOUR_LENS.rays[[200, 420], [100, 600]], rays, atol=2e-5)


@pytest.mark.slow
def test_frames_poses_and_layout_of_a_filmed_walk_agree(tmp_path):
    folder = generate_filmed_walk(tmp_path, 3, None, every=10_000, samples=1)
    pose = np.loadtxt(folder / "trajectory.csv", delimiter=",", skiprows=1, usecols=range(3, 10))
    names = "rgb/vignette0000000.jpg", "grey/grey0000000.jpg", "depth/depth0000000.png", "instances/instance0000000.png"
    colour, grey, depth, instances = (np.asarray(Image.open(folder / name)) for name in names)
    assert (colour.shape, grey.shape, depth.dtype) == ((704, 704, 3), (480, 640), np.uint16)
    assert min(colour[COLOUR_LENS.valid].std(), grey[140:340, 220:420].std()) > 2

    seen = COLOUR_LENS.offset + COLOUR_LENS.rays * depth[..., None] / 1000
    points = pose[:3] + seen @ Rotation.from_quat(pose[3:]).as_matrix().T
    ids = {name: int(n) for n, name in json.loads((folder / "object_instances_to_classes.json").read_text()).items()}
    walls = facing_walls(load(folder / "ase_scene_language.txt")).values()
    on_wall, on_floor = (points[instances == ids[name]] for name in ("wall", "floor"))
    assert np.median(np.min([np.abs(wall.local(on_wall)[1]) for wall in walls], axis=0)) < 0.003
    assert np.allclose(on_floor[:, 2], next(iter(walls)).floor, atol=0.005)

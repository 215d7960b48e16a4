import numpy as np
import pytest
from PIL import Image
from torch.utils.data import default_collate

from roomwright import resources
from roomwright.scene import RoomwrightError, sphere
from roomwright.scene.metrics import volume_iou
from roomwright.scene.sight import Surface
from roomwright.training.panorama.task import PanoramaSettings, PanoramaTask
from roomwright.training.pictures.labelled import UNKNOWN
from roomwright.training.pictures.structured3d import structured3d_room, structured3d_views
from roomwright.training.pictures.teaching import model_labelled
from roomwright.training.settings import Folders
from roomwright.training.task import started
from roomwright.training.trainer import train


@pytest.fixture
def structured3d(room, room_truth, tmp_path):
    """The sample room, filed as that data set files its own."""
    view = tmp_path / "data" / "scene_00000" / "2D_rendering" / "485142" / "panorama" / "full"
    view.mkdir(parents=True)
    Image.fromarray(sphere.resized(room.pixels, 1024)).convert("RGBA").save(view / "rgb_rawlight.png")
    classes = Image.fromarray(np.repeat(np.array([22, 1, 6, 0], np.uint8), 128)[:, None].repeat(1024, axis=1))
    classes.putpalette(np.random.default_rng(0).bytes(768))
    classes.save(view / "semantic.png")
    corners = np.array([(*wall.ends[0], z) for wall in room_truth.walls[::-1] for z in (wall.top, wall.floor)])
    np.savetxt(view.with_name("layout.txt"), np.column_stack(sphere.project(*corners.T, 1024)).round(), "%d")
    return tmp_path / "data"


def test_structured3d_gives_layout_and_classes(structured3d, room_truth):
    (view,) = structured3d_views(structured3d)
    room = structured3d_room(view)
    assert volume_iou(room.layout.moved(scale=1.5 / 1.6), room_truth) > 0.97
    assert room.surfaces[::128, 0].tolist() == [Surface.CEILING, Surface.WALL, Surface.FURNITURE, UNKNOWN]
    with pytest.raises(RoomwrightError, match="not Structured3D"):
        structured3d_views(view)


def test_photograph_is_model_labelled(room, room_truth):
    labelled = model_labelled(room, resources.PANORAMA_WEIGHTS)
    assert volume_iou(labelled.layout.measured(-labelled.layout.walls[0].floor, 1.5), room_truth) > 0.9
    assert labelled.trust.mean() > 0.8
    assert 0 < np.mean(labelled.surfaces == UNKNOWN) < 0.2


def test_kept_variant_turns_with_its_labels(tmp_path):
    task = PanoramaTask(PanoramaSettings(variants=1), Folders(tmp_path, None, resources.SAMPLE_PANORAMA.parent))
    task.prepare(-1)
    assert task.is_prepared(-1)
    network = started(task.network(), resources.PANORAMA_WEIGHTS).eval()
    examples = [task.example(-1, np.random.default_rng(seed)) for seed in (0, 1)]
    assert not examples[0]["image"].equal(examples[1]["image"])
    first, second = (task.losses(network, default_collate([example]))["rows off"].item() for example in examples)
    assert first == pytest.approx(second, rel=0.1)
    assert first < 0.5


@pytest.mark.slow
def test_training_goes_on_from_weights_with_all_three_sources(structured3d, tmp_path):
    sizes = {"rooms": 1, "validation_rooms": 1, "samples": 2, "batch_size": 2}
    settings = PanoramaSettings(steps=2, learning_rate=1e-5, precision="no", **sizes)
    folders = Folders(tmp_path, None, resources.SAMPLE_PANORAMA.parent, structured3d, start=resources.PANORAMA_WEIGHTS)
    task = PanoramaTask(settings, folders)
    (row,) = train(task, settings, tmp_path / "run", cpu=True)
    assert [float(task.example(number, np.random.default_rng(0))["exact"]) for number in task.training] == [1, 0, 0]
    assert row["surfaces"] < 0.8  # an untrained head scores 1.9

from pathlib import Path

import pytest
from hypothesis import settings

from roomwright import resources
from roomwright.inference import estimate_layout
from roomwright.inference.backbone import Backbone
from roomwright.scene import load

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def remembering_backbone():
    """Most tests open the same picture, so the real backbone looks at each picture once."""
    look, seen = Backbone.__call__, {}

    def remembered(backbone, images, *progress):
        if (key := (images.device, hash(images.cpu().numpy().tobytes()))) not in seen:
            seen[key] = look(backbone, images, *progress)
        return seen[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Backbone, "__call__", remembered)
        yield


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real photographs and scans are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def room():
    return load(resources.SAMPLE_PANORAMA)


@pytest.fixture(scope="session")
def room_truth():
    return load(resources.SAMPLE_PANORAMA.with_suffix(".txt"))


@pytest.fixture(scope="session")
def room_layout(room, room_truth):
    return estimate_layout(room, camera_height=-room_truth.walls[0].floor)


@pytest.fixture(scope="session")
def walk():
    return load(resources.SAMPLE_WALK)


@pytest.fixture(scope="session")
def walk_truth():
    return load(resources.SAMPLE_WALK / "ase_scene_language.txt")

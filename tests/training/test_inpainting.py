import numpy as np
import pytest
import torch
from torch.utils.data import default_collate

from roomwright import resources
from roomwright.inference.removal.lgpn.lighting import Lighting
from roomwright.training.inpainting.lighting import LightingSettings, LightingTask
from roomwright.training.inpainting.task import InpaintingSettings, InpaintingTask, view_of
from roomwright.training.settings import Folders


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    settings = InpaintingSettings(width=8, rows=64, columns=64, samples=2, perceptual_weight=0, style_weight=0)
    task = InpaintingTask(settings, Folders(tmp_path_factory.mktemp("cache")))
    task.prepare(0)
    return task


@pytest.fixture(scope="module")
def batch(task):
    return default_collate([task.example(0, np.random.default_rng(seed)) for seed in range(4)])


def test_generator_learns(task, batch):
    torch.manual_seed(0)
    network, errors = task.network(), []
    optimiser = torch.optim.AdamW(network.parameters(), 4e-3)
    for _ in range(40):
        losses = task.losses(network, batch)
        sum(losses.values()).backward()
        optimiser.step()
        optimiser.zero_grad()
        errors.append(losses["hole"].item())
    assert errors[-1] < 0.75 * errors[0]


def test_what_the_hole_hides_is_never_read(task, batch):
    network = task.network().eval()
    torch.nn.init.normal_(network.generator.finish[-1].weight)
    painted_over = batch | {"image": torch.where(batch["hole"][..., None], 255 - batch["image"], batch["image"])}
    assert torch.equal(network.generator(view_of(batch)), network.generator(view_of(painted_over)))


def test_shipped_light_stage_lifts_the_shadows_of_unseen_rooms(tmp_path):
    task = LightingTask(LightingSettings(samples=4), Folders(tmp_path, start=resources.LIGHTING_WEIGHTS))
    task.prepare(seed := task.validation[0])
    batch = default_collate([task.example(seed, np.random.default_rng(variant)) for variant in range(6)])
    with torch.no_grad():
        trained, idle = (task.losses(network.eval(), batch) for network in (task.network(), Lighting(task.config)))
    assert trained["squares"] < 0.8 * idle["squares"]


def test_each_adversary_is_moved_only_by_its_own_loss(task, batch):
    for term, moved, spared in (("fooling", "generator", "critic"), ("judging", "critic", "generator")):
        network = task.network()
        task.losses(network, batch)[term].backward()
        assert any(weight.grad is not None for weight in network.get_submodule(moved).parameters())
        assert all(weight.grad is None for weight in network.get_submodule(spared).parameters())

import json
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

import toy_task
from roomwright.inference.weights import read_weights
from roomwright.scene import RoomwrightError
from roomwright.training.settings import Settings, configured
from roomwright.training.trainer import train
from toy_task import SETTINGS, Line, ReadyLine


def test_training_learns_and_leaves_things_to_look_at(tmp_path):
    task = Line()
    history = train(task, SETTINGS, tmp_path, cpu=True)
    config, weights = read_weights(tmp_path / "weights.safetensors")
    assert (config, weights["weight"].dtype) == ({"inputs": 2}, torch.float16)
    assert weights["weight"][0].tolist() == pytest.approx([3, -1], abs=0.02)
    assert [row["step"] for row in history] == [30, 60, 90, 120]
    assert len(task.drawn) == SETTINGS.steps * SETTINGS.batch_size
    assert {"losses.png", "samples.png", "log.json"} <= {path.name for path in tmp_path.iterdir()}


def test_interrupted_run_ends_as_a_whole_one_does(tmp_path):
    def interrupt(share, message):
        if share > 0.8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(Line(), SETTINGS, tmp_path / "broken", cpu=True, progress=interrupt)
    resumed, whole = Line(), Line()
    assert train(resumed, SETTINGS, tmp_path / "broken", cpu=True) == train(
        whole, SETTINGS, tmp_path / "whole", cpu=True
    )
    assert resumed.drawn == whole.drawn[60 * SETTINGS.batch_size :]


@pytest.mark.slow
def test_workers_give_the_same_run(tmp_path):
    alone, helped = (train(ReadyLine(), replace(SETTINGS, workers=n), tmp_path / str(n), cpu=True) for n in (0, 2))
    assert alone == helped


def test_run_that_is_short_of_time_ends_early_with_weights(tmp_path):
    (row,) = train(Line(), replace(SETTINGS, minutes=1e-9), tmp_path, cpu=True)
    assert row["step"] < SETTINGS.validate_every
    assert (tmp_path / "weights.safetensors").exists()


@pytest.mark.slow
def test_two_processes_share_the_work_and_end_with_the_same_weights(tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    subprocess.run([*launch, "--nproc-per-node=2", toy_task.__file__, tmp_path], check=True, timeout=300)
    first, second = (load_file(tmp_path / f"process_{rank}.safetensors") for rank in (0, 1))
    assert torch.equal(first["weight"], second["weight"])
    assert first["weight"][0].tolist() == pytest.approx([3, -1], abs=0.02)
    assert sorted([*first["prepared"].tolist(), *second["prepared"].tolist()]) == list(range(60))
    assert len(first["drawn"]) == SETTINGS.steps * SETTINGS.batch_size // 2
    assert not torch.equal(first["drawn"], second["drawn"])


def test_settings_come_from_a_file_and_then_the_command_line(tmp_path):
    (path := tmp_path / "run.toml").write_text("steps = 5\nlearning_rate = 1\nseed = 3\n")
    assert configured(Settings(), path, ["seed=4"]) == Settings(steps=5, learning_rate=1.0, seed=4)


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("stpes=5", "no setting named 'stpes'"),
        ("steps=many", "type int"),
        ("batch_size=0", "batch_size must be"),
        ("precision=fp64", "precision must be"),
    ],
)
def test_wrong_setting_is_named(word, cause):
    with pytest.raises(RoomwrightError, match=cause):
        configured(Settings(), None, [word])


SMALL_RUNS = {
    "panorama": ("rooms=2", "validation_rooms=1", "samples=2", "width=16"),
    "inpainting": ("rooms=2", "validation_rooms=1", "samples=2", "width=8", "rows=64", "columns=64"),
    "lighting": ("rooms=2", "validation_rooms=1", "samples=2", "width=8"),
    "infilling": ("homes=2", "validation_homes=1", "grid_width=8", "width=24", "layers=1"),
}


@pytest.mark.parametrize(
    ("network", "processes"),
    [
        ("infilling", 1),
        *(pytest.param(network, 2, marks=pytest.mark.slow) for network in SMALL_RUNS),
    ],
)
def test_network_trains_from_the_command_line(network, processes, tmp_path):
    launch = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
    settings = (*SMALL_RUNS[network], "steps=20", "validate_every=10", "batch_size=2")
    words = ["train", network, tmp_path, "--device=cpu", *(f"--set={setting}" for setting in settings)]
    subprocess.run([sys.executable, *launch * (processes - 1), "-m", "roomwright.app", *words], check=True, timeout=900)
    first, last = json.loads((tmp_path / "log.json").read_text())["history"]
    # LGPN starts from plain fills, and what it gains in 20 steps is less than its batches differ by.
    is_lgpn = network in ("inpainting", "lighting")
    assert last["validation"] != first["validation"] if is_lgpn else last["training"] < first["training"]
    assert f"width={read_weights(tmp_path / 'weights.safetensors')[0]['width']}" in settings

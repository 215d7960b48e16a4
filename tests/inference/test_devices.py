import cv2
import numpy as np
import pytest
import torch

from examples import box, disc, tiled_room, worst_gap
from roomwright.inference import estimate_layout, remove
from roomwright.inference.layout import scans
from roomwright.inference.removal.quilt.correlation import Correlator
from roomwright.scene import Panorama

on_gpu = pytest.mark.skipif(not (torch.cuda.is_available() or torch.mps.is_available()), reason="there is no GPU")


@pytest.mark.parametrize("device", ["cpu", pytest.param(None, marks=[on_gpu, pytest.mark.gpu], id="gpu")])
def test_search_agrees_with_opencv(device):
    image, kernel = (np.random.default_rng(0).random(shape, np.float32) for shape in ((97, 131, 4), (36, 36, 4)))
    assert np.allclose(Correlator(image, device)(kernel), cv2.matchTemplate(image, kernel, cv2.TM_CCORR), rtol=1e-4)


def test_work_that_fills_the_gpu_runs_again_on_the_cpu(walk, monkeypatch, caplog):
    estimate_walls = scans.estimate_walls

    def on_a_small_gpu(scan, proposer, device, progress):
        if device != "cpu":
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return estimate_walls(scan, proposer, device, progress)

    monkeypatch.setattr(scans, "estimate_walls", on_a_small_gpu)
    assert len(estimate_layout(walk, proposer="geometry", device="cuda").walls) == 8
    assert "ran on the CPU" in caplog.text


@on_gpu
@pytest.mark.gpu
def test_gpu_finds_the_layouts_that_the_cpu_does(walk, room):
    assert worst_gap(estimate_layout(walk), estimate_layout(walk, device="cpu")) < 0.03
    assert worst_gap(estimate_layout(Panorama(room.pixels)), estimate_layout(Panorama(room.pixels), device="cpu")) < 0.1


@on_gpu
@pytest.mark.gpu
def test_gpu_fills_as_the_cpu_does():
    fills = [remove(tiled_room(), box(), disc(1024, 20, -50, 8), device=device).pixels for device in (None, "cpu")]
    assert cv2.absdiff(*fills)[disc(1024, 20, -50, 8)].mean() < 4

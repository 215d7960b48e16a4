import pytest
import torch

from roomwright.inference import backbone
from roomwright.inference.pretrained import FILES, FOLDER_VARIABLE, load_pretrained, standardised
from roomwright.scene import RoomwrightError

CPU = torch.device("cpu")


def test_features_are_those_of_transformers():
    images = torch.rand(2, 3, 56, 112, generator=torch.Generator().manual_seed(0))
    model = load_pretrained(backbone.NAME, "Dinov2Model", CPU)
    states = model(standardised(images), output_hidden_states=True).hidden_states
    theirs = [torch.nn.functional.layer_norm(states[depth][:, 1:], (backbone.WIDTH,)) for depth in backbone.LAYERS]
    assert torch.allclose(backbone.load_backbone(CPU)(images).flatten(2).mT, torch.cat(theirs, dim=-1), atol=1e-3)


def test_broken_download_is_named(tmp_path, monkeypatch):
    (tmp_path / "dinov2-small").mkdir()
    for name in FILES:
        (tmp_path / "dinov2-small" / name).write_text("<html>")
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(RoomwrightError, match="dinov2-small can't be loaded"):
        backbone.load_backbone(CPU)

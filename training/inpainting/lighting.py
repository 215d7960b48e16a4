"""The light stage's examples and losses."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from roomwright import resources
from roomwright.inference.removal.lgpn.guides import as_logarithms
from roomwright.inference.removal.lgpn.lighting import WIDTH, Lighting, LightingConfig
from roomwright.training.inpainting.examples import light_example
from roomwright.training.inpainting.task import colours_of, comparison, view_of
from roomwright.training.pictures import PictureTask
from roomwright.training.settings import Folders, PictureSettings
from roomwright.training.task import Batch, as_batch, started


@dataclass(frozen=True)
class LightingSettings(PictureSettings, LightingConfig):
    """A shadow that stays gives an edit away where a little too much light does not, so it costs `shadow_bias` more."""

    batch_size: int = 32
    learning_rate: float = 4e-3
    photograph_share: float = 0.04
    shadow_bias: float = 1.3


class LightingTask(PictureTask):
    def __init__(self, settings: LightingSettings, folders: Folders) -> None:
        self._settings, self._start = settings, folders.start
        super().__init__(settings, folders, resources.PANORAMA_WEIGHTS)
        self.config = LightingConfig(settings.width)

    def network(self) -> nn.Module:
        return started(Lighting(self.config), self._start)

    def example(self, number: int, rng: np.random.Generator) -> Batch:
        return as_batch(**light_example(self.folder(number), WIDTH, rng))

    def _relit(self, network: nn.Module, batch: Batch) -> Tensor:
        return colours_of(as_logarithms(batch["image"]) + network(view_of(batch)))

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        before, goal = (colours_of(as_logarithms(batch[name])) for name in ("image", "goal"))
        errors = (self._relit(network, batch) - goal) * ~batch["hole"][:, None]
        shaded = (goal > 1.08 * before + 0.004).all(dim=1, keepdim=True)
        weights = torch.where(shaded & (errors < 0), self._settings.shadow_bias**2, 1)
        return {
            "squares": 50 * ((weights * errors * errors).mean(dim=(1, 2, 3)) + 1e-5).sqrt().mean(),
            "pixels": 50 * (weights * errors.abs()).mean(),
        }

    def picture(self, network: nn.Module, batch: Batch) -> np.ndarray:
        return comparison(batch["image"], self._relit(network, batch), batch["goal"])

"""LGPN's examples and losses."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor, nn

from roomwright import resources
from roomwright.inference.removal.lgpn.generator import Generator, GeneratorConfig
from roomwright.inference.removal.lgpn.guides import View, as_logarithms
from roomwright.inference.removal.logarithms import BLACK_LEVEL
from roomwright.scene import RoomwrightError
from roomwright.training.inpainting.examples import fill_example
from roomwright.training.inpainting.judges import Critic, feature_losses
from roomwright.training.pictures import PictureTask
from roomwright.training.settings import Folders, PictureSettings
from roomwright.training.task import Batch, as_batch, started


@dataclass(frozen=True)
class InpaintingSettings(PictureSettings, GeneratorConfig):
    """The losses weigh pixels more than the paper's do, since fine detail is left to synthesis."""

    steps: int = 12_000
    rows: int = 256
    columns: int = 320
    photograph_share: float = 0.12
    weight_decay: float = 0.01
    pixel_weight: float = 20.0
    perceptual_weight: float = 0.1
    style_weight: float = 5.0
    adversarial_weight: float = 0.1
    critic_weight: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rows % 8 or self.columns % 8 or self.rows > 256:
            raise RoomwrightError("The settings rows and columns are multiples of 8, and rows is at most 256.")


class Adversaries(nn.Module):
    def __init__(self, generator: nn.Module, critic: Critic | None) -> None:
        super().__init__()
        self.generator, self.critic = generator, critic

    def forward(self, view: View, goal: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor] | None]:
        logarithms = self.generator(view)
        if self.critic is None:
            return logarithms, None
        return logarithms, self.critic(colours_of(logarithms), goal, view.hole[:, None].float())


def colours_of(logarithms: Tensor) -> Tensor:
    return logarithms.clamp(max=1).exp() - BLACK_LEVEL


def view_of(batch: Batch) -> View:
    return View(*(batch[name] for name in View._fields))


def comparison(given: Tensor, made: Tensor, goal: Tensor) -> np.ndarray:
    """A row of each. `made` has colours from 0 to 1, and the others are bytes."""
    rows = given, (255 * made.clamp(0, 1)).permute(0, 2, 3, 1).byte(), goal
    return np.vstack([np.hstack(list(row[:6].cpu().numpy())) for row in rows])


class InpaintingTask(PictureTask):
    def __init__(self, settings: InpaintingSettings, folders: Folders) -> None:
        self._settings, self._start = settings, folders.start
        super().__init__(settings, folders, resources.PANORAMA_WEIGHTS)
        self.config = GeneratorConfig(settings.width, settings.boundaries, settings.plane_aware)

    def network(self) -> nn.Module:
        critic = Critic() if self._settings.adversarial_weight else None
        return Adversaries(started(Generator(self.config), self._start), critic)

    def shipped(self, network: nn.Module) -> nn.Module:
        return network.get_submodule("generator")

    def example(self, number: int, rng: np.random.Generator) -> Batch:
        return as_batch(**fill_example(self.folder(number), (self._settings.rows, self._settings.columns), rng))

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        settings, hole, goal = self._settings, batch["hole"], colours_of(as_logarithms(batch["image"]))
        logarithms, contest = network(view_of(batch), goal)
        made = colours_of(logarithms)
        errors = (made - goal).abs().mean(dim=1)
        # Between counting every pixel alike and every hole alike.
        weights = hole / (hole.sum(dim=(1, 2), keepdim=True) + 500).sqrt()
        terms = {
            "hole": settings.pixel_weight * (errors * weights).sum() / weights.sum().clamp(min=1),
            "squares": settings.pixel_weight * ((errors * errors).mean(dim=(1, 2)) + 1e-5).sqrt().mean(),
        }
        if settings.perceptual_weight or settings.style_weight:
            perceptual, style = feature_losses(made, goal)
            terms |= {"perceptual": settings.perceptual_weight * perceptual, "style": settings.style_weight * style}
        # The adversaries' losses say nothing of progress, so they have no part in choosing the best weights.
        if contest and network.training:
            terms["fooling"], terms["judging"] = (
                settings.adversarial_weight * contest[0],
                settings.critic_weight * contest[1],
            )
        return terms

    def picture(self, network: nn.Module, batch: Batch) -> np.ndarray:
        made = colours_of(self.shipped(network)(view_of(batch)))
        return comparison(batch["image"] * ~batch["hole"][..., None], made, batch["image"])

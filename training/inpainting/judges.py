"""The losses that judge how a fill looks: features of a pretrained ResNet, and a PatchGAN critic."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional as F
from torch.nn.utils.parametrizations import spectral_norm

from roomwright.inference.pretrained import load_pretrained, standardised

RESNET, STAGES = "microsoft/resnet-50", 2


def _features(images: Tensor) -> list[Tensor]:
    resnet = load_pretrained(RESNET, "ResNetModel", images.device)
    found = [resnet.embedder(standardised(images).contiguous(memory_format=torch.channels_last))]
    for stage in resnet.encoder.stages[:STAGES]:
        found.append(stage(found[-1]))
    return found


def feature_losses(made: Tensor, goal: Tensor) -> tuple[Tensor, Tensor]:
    """The perceptual loss and the style loss, for colours from 0 to 1."""

    def gram(features: Tensor) -> Tensor:
        return (features.flatten(2) @ features.flatten(2).mT).float() / features[0].numel()

    pairs = list(zip(_features(made), _features(goal), strict=True))
    perceptual = torch.stack([(ours - theirs).abs().mean(dtype=torch.float32) for ours, theirs in pairs])
    return perceptual.sum(), torch.stack([F.l1_loss(gram(ours), gram(theirs)) for ours, theirs in pairs]).sum()


class Critic(nn.Module):
    def __init__(self, width: int = 32) -> None:
        super().__init__()
        stages = [
            nn.Sequential(spectral_norm(nn.Conv2d(inputs, outputs, 4, 2, 1)), nn.LeakyReLU(0.2, inplace=True))
            for inputs, outputs in pairwise((4, width, 2 * width, 4 * width))
        ]
        self.layers = nn.Sequential(*stages, nn.Conv2d(4 * width, 1, 3, padding=1))

    def forward(self, made: Tensor, goal: Tensor, hole: Tensor) -> tuple[Tensor, Tensor]:
        """The hinge losses of the generator and of the critic. Each reaches only its own network's weights."""
        made, goal = (torch.cat([2 * image - 1, hole], dim=1) for image in (made, goal))
        frozen = {name: weight.detach() for name, weight in self.layers.named_parameters()}
        fooled = functional_call(self.layers, frozen, made).float()
        fake, real = self.layers(torch.cat([made.detach(), goal])).float().chunk(2)
        return -fooled.mean(), F.relu(1 + fake).mean() + F.relu(1 - real).mean()

"""The light stage: from a small copy of the whole panorama, the light that what is removed took away."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from roomwright.inference.panorama.network import Residual, RingConv
from roomwright.inference.removal.lgpn import guides
from roomwright.inference.removal.lgpn.guides import View, as_logarithms

WIDTH = 256
DILATIONS = (1, 2, 4, 1, 8, 1)


@dataclass(frozen=True)
class LightingConfig:
    width: int = 16


class Lighting(nn.Module):
    def __init__(self, config: LightingConfig) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.stem = nn.Sequential(nn.PixelUnshuffle(2), nn.Conv2d(4 * 12, width, 1), Residual(width))
        self.coarse = nn.Sequential(
            RingConv(width, 2 * width, stride=2), *(Residual(2 * width, dilation) for dilation in DILATIONS)
        )
        self.whole = nn.Conv2d(2 * width, 2 * width, 1)
        self.up = nn.Sequential(
            Residual(2 * width), nn.Conv2d(2 * width, width, 1), nn.Upsample(scale_factor=2, mode="bilinear")
        )
        last = nn.Conv2d(width, 2 + 4, 1)
        for parameter in last.parameters():
            nn.init.zeros_(parameter)
        self.finish = nn.Sequential(Residual(width), last, nn.Upsample(scale_factor=2, mode="bilinear"))
        self.to(memory_format=torch.channels_last)

    def forward(self, view: View) -> Tensor:
        """What to add to the logarithms of the colours. The view is the whole panorama, WIDTH wide."""
        with torch.autocast(view.image.device.type, enabled=False), torch.no_grad():
            known, ids = ~view.hole[:, None], guides.plane_ids(view)
            colours = as_logarithms(view.image) * known
            grey = colours.mean(dim=1, keepdim=True)
            darkness, nearness = guides.darkness(grey, known.float(), ids)
            heights = view.latitudes[:, None, :, None].tan().abs() / view.boundaries[:, :1, None].tan().abs().clamp(
                min=0.05
            )
            places = [view.latitudes[:, None, :, None], view.boundaries[:, :1, None], heights.clamp(max=3)]
            shown = [
                (grey + 0.8) * known,
                4 * (colours - grey)[:, ::2],
                4 * darkness,
                nearness,
                known,
                ids[:, None] == 0,
            ]
            inputs = torch.cat([*shown, *(place.expand_as(known) for place in places)], dim=1)
        halved = self.stem(inputs.contiguous(memory_format=torch.channels_last))
        x = self.coarse(halved)
        x = x + self.whole(x.mean(dim=(2, 3), keepdim=True))
        shares, gain, tint = self.finish(self.up(x) + halved).float().split([2, 1, 3], dim=1)
        light = 0.3 * (shares * darkness).sum(dim=1, keepdim=True) + 0.1 * gain
        return (light + 0.02 * tint) * known

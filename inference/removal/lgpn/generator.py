"""The generator: a dilated backbone, then residual blocks that are normalised plane by plane."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from roomwright.inference.removal.lgpn import guides
from roomwright.inference.removal.lgpn.guides import GUESSES, PLANES, View, as_logarithms

DILATIONS = (1, 2, 4, 8, 16, 8, 4, 2)


@dataclass(frozen=True)
class GeneratorConfig:
    """The paper's `width` is 64. Its ablation switches off `plane_aware`, and then `boundaries`."""

    width: int = 32
    boundaries: bool = True
    plane_aware: bool = True


def _conv(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, size, stride, dilation * ((size - 1) // 2), dilation, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class DilatedBlock(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.body = nn.Sequential(_conv(width, width, dilation=dilation), nn.Conv2d(width, width, 1))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x)


class StyleEncoder(nn.Module):
    """Partial convolutions, which read only known pixels, averaged over each plane."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.convs = nn.ModuleList(
            [nn.Conv2d(3, width, 4, 2, 1, bias=False), nn.Conv2d(width, 2 * width, 4, 2, 1, bias=False)]
        )
        self.code = nn.Sequential(nn.Linear(2 * width, 2 * width), nn.ReLU())

    def forward(self, x: Tensor, known: Tensor, planes: Tensor) -> Tensor:
        for conv in self.convs:
            share = F.avg_pool2d(known, 4, 2, 1)
            x, known = F.leaky_relu(conv(x * known) / share.clamp(min=1e-3), 0.2), (share > 0).float()
        weights = (planes * known).flatten(2)
        return self.code((weights / weights.sum(dim=2, keepdim=True).clamp(min=1)) @ x.flatten(2).mT)


class PlaneAwareBlock(nn.Module):
    """One scale and shift come from each plane's style, and one from whether it is floor, ceiling or wall."""

    def __init__(self, width: int, style_width: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm2d(width, affine=False)
        self.from_style, self.from_classes = nn.Linear(style_width, 2 * width), nn.Conv2d(3, 2 * width, 3, padding=1)
        self.blend = nn.Parameter(torch.zeros(2 * width, 1, 1))
        self.conv = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, x: Tensor, styles: Tensor, planes: Tensor) -> Tensor:
        # A 1 x 1 convolution of the broadcast codes, done before they are broadcast.
        styled = (planes.flatten(2).mT @ self.from_style(styles)).mT.unflatten(2, x.shape[2:])
        classed = self.from_classes(torch.cat([planes[:, :2], 1 - planes[:, :2].sum(dim=1, keepdim=True)], dim=1))
        scale, shift = torch.lerp(styled, classed, self.blend.sigmoid().to(styled.dtype)).chunk(2, dim=1)
        return x + self.conv(F.relu(torch.addcmul(shift, self.norm(x), 1 + scale)))


class Generator(nn.Module):
    def __init__(self, config: GeneratorConfig) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.full, self.halved = _conv(17 + 3 * GUESSES, width, 1), _conv(width, 2 * width, 4, 2)
        self.backbone = nn.Sequential(
            _conv(2 * width, 4 * width, 4, 2), *(DilatedBlock(4 * width, d) for d in DILATIONS)
        )
        self.style = StyleEncoder(width) if config.plane_aware else None
        self.blocks = nn.ModuleList(
            PlaneAwareBlock(own, 2 * width) if config.plane_aware else DilatedBlock(own, 1)
            for own in (4 * width, 2 * width)
        )
        self.ups = nn.ModuleList(
            nn.Sequential(nn.Conv2d(own, own // 2, 1), nn.Upsample(scale_factor=2, mode="bilinear"))
            for own in (4 * width, 2 * width)
        )
        last = nn.Conv2d(width, GUESSES + 3, 1)
        for parameter in last.parameters():
            nn.init.zeros_(parameter)
        self.finish = nn.Sequential(_conv(width, width), last)
        self.to(memory_format=torch.channels_last)

    def forward(self, view: View) -> Tensor:
        """The logarithms of the window's colours, with the hole filled."""
        with torch.autocast(view.image.device.type, enabled=False), torch.no_grad():
            known, ids = ~view.hole[:, None], guides.plane_ids(view) * self.config.boundaries
            colours = as_logarithms(view.image) * known
            fills, doubts = guides.guesses(view, colours, known.float(), ids, self.config.boundaries)
            first = torch.where(known, colours, fills[:, 1])
            # Differences are small, and are shown apart so that half precision keeps them.
            shown = [first + 0.8, (4 * (fills - first[:, None])).flatten(1, 2), doubts]
            lines = guides.boundary_lines(view, ids) * self.config.boundaries
            places = [view.latitudes[:, None, :, None], view.boundaries[:, :1, None] * self.config.boundaries, known]
            classes = guides.one_hot(ids.clamp(max=2), 3)
            inputs = torch.cat([*shown, lines, classes, *(place.expand_as(known) for place in places)], dim=1)
            planes = [guides.one_hot(ids[:, step // 2 :: step, step // 2 :: step], PLANES) for step in (4, 2)]
        full = self.full(inputs.contiguous(memory_format=torch.channels_last))
        halved = self.halved(full)
        x, styles = self.backbone(halved), self.style and self.style(first + 0.8, known.float(), planes[0])
        for block, up, own, skipped in zip(self.blocks, self.ups, planes, (halved, full), strict=True):
            x = up(block(x, styles, own) if self.style else block(x)).to(skipped.dtype) + skipped
        choice, change = self.finish(x).float().split([GUESSES, 3], dim=1)
        fill = ((3 * choice).softmax(dim=1)[:, :, None] * fills).sum(dim=1) + 0.1 * change
        return torch.where(known, colours, fill)

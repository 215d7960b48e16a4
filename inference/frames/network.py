"""The head that segments an upright pinhole frame, in colour or grey, from its DINOv2 features."""

from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional as F

from roomwright.inference.backbone import CHANNELS, PATCH
from roomwright.scene.sight import Surface

INPUT_SIDE = 252
OUTPUT_SIDE = 4 * INPUT_SIDE // PATCH


@dataclass(frozen=True)
class FrameConfig:
    width: int = 96
    fine_width: int = 32


class Segments(NamedTuple):
    """Logits on a square of OUTPUT_SIDE."""

    surfaces: Tensor  # (n, classes, rows, columns)
    openings: Tensor  # (n, 2, rows, columns): doors and windows in the room's walls, hidden parts included
    corners: Tensor  # (n, rows, columns): where one wall ends and another begins


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        spatial = nn.Conv2d(width, width, 3, padding=dilation, dilation=dilation, bias=False)
        self.body = nn.Sequential(spatial, nn.BatchNorm2d(width), nn.ReLU(), nn.Conv2d(width, width, 1))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x)


class FrameHead(nn.Module):
    def __init__(self, config: FrameConfig) -> None:
        super().__init__()
        width, fine = config.width, config.fine_width
        blocks = (Residual(width, dilation) for dilation in (1, 2, 4, 1))
        self.coarse = nn.Sequential(
            nn.Conv2d(CHANNELS, width, 1), *blocks, nn.Conv2d(width, 16 * fine, 1), nn.PixelShuffle(4)
        )
        self.detail = nn.Sequential(nn.Conv2d(3, fine, 4, 2, 1), nn.BatchNorm2d(fine), nn.ReLU())
        self.fine = nn.Sequential(Residual(fine), Residual(fine), nn.Conv2d(fine, len(Surface) + 3, 1))

    def forward(self, features: Tensor, image: Tensor) -> Segments:
        """`image` is (n, 3, INPUT_SIDE, INPUT_SIDE), from 0 to 1."""
        image = F.interpolate(image, 2 * OUTPUT_SIDE, mode="bilinear", antialias=True)
        logits = self.fine(self.coarse(features) + self.detail(image - 0.5)).float()
        return Segments(logits[:, 3:], logits[:, :2], logits[:, 2])

"""The head that turns DINOv2 features of a panorama into boundaries, corners and classes."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from roomwright.inference.backbone import CHANNELS, PATCH
from roomwright.scene.sight import Surface

INPUT_WIDTH = 672
TOKEN_ROWS = INPUT_WIDTH // 2 // PATCH
OUTPUT_WIDTH = 192
SURFACES_WIDTH = OUTPUT_WIDTH
TYPICAL_CAMERA_HEIGHT = 1.4


@dataclass(frozen=True)
class HeadConfig:
    width: int = 96
    column_width: int = 192
    fine_width: int = 32


class Prediction(NamedTuple):
    """Logits on a grid of OUTPUT_WIDTH columns, and half as many rows."""

    boundaries: Tensor  # (n, 2, rows / 2, columns): over the upper rows for the ceiling, the lower for the floor
    corners: Tensor  # (n, columns)
    surfaces: Tensor  # (n, classes, rows, columns)
    openings: Tensor  # (n, 2, rows, columns): doors and windows in the room's walls, hidden parts included
    camera_height: Tensor  # (n,), in metres


class RingConv(nn.Module):
    """A 3 x 3 convolution that wraps across the seam, normalised."""

    def __init__(self, inputs: int, outputs: int, dilation: int = 1, stride: int = 1) -> None:
        super().__init__()
        self.reach = dilation
        self.conv = nn.Conv2d(inputs, outputs, 3, stride, (1, 0), (1, dilation), bias=False)
        self.norm = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(self.conv(torch.cat([x[..., -self.reach :], x, x[..., : self.reach]], dim=-1)))


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.spatial, self.mix = RingConv(width, width, dilation), nn.Conv2d(width, width, 1)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.mix(F.relu(self.spatial(x)))


class Columns(nn.Module):
    """Reads each column whole, and passes word round the room, so that hidden boundaries follow from seen ones."""

    def __init__(self, width: int, column_width: int, slim: int = 24) -> None:
        super().__init__()
        self.squeeze, self.expand = nn.Conv2d(width, slim, 1), nn.Conv2d(slim, width, 1)
        self.read, self.write = nn.Linear(slim * TOKEN_ROWS, column_width), nn.Linear(column_width, slim * TOKEN_ROWS)
        self.steps = (1, 2, 4, 8)
        self.norms = nn.ModuleList(nn.LayerNorm(column_width) for _ in self.steps)
        self.mixers = nn.ModuleList(
            nn.Sequential(nn.Linear(4 * column_width, column_width), nn.GELU(), nn.Linear(column_width, column_width))
            for _ in self.steps
        )

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        columns = self.read(F.relu(self.squeeze(x)).permute(0, 3, 2, 1).flatten(2))
        for step, norm, mixer in zip(self.steps, self.norms, self.mixers, strict=True):
            own = norm(columns)
            room = own.mean(dim=1, keepdim=True).expand_as(own)
            columns = columns + mixer(torch.cat([own, own.roll(step, 1), own.roll(-step, 1), room], dim=-1))
        written = self.write(columns).unflatten(2, (TOKEN_ROWS, -1)).permute(0, 3, 2, 1)
        return x + self.expand(written), columns


class PanoramaHead(nn.Module):
    def __init__(self, config: HeadConfig) -> None:
        super().__init__()
        width, fine = config.width, config.fine_width
        self.config = config
        self.embed = nn.Conv2d(CHANNELS, width, 1)
        self.latitude = nn.Parameter(0.2 * torch.randn(1, width, TOKEN_ROWS, 1))
        self.early = nn.Sequential(Residual(width), Residual(width, 2))
        self.early_columns = Columns(width, config.column_width)
        self.middle = Residual(width)
        self.late_columns = Columns(width, config.column_width)
        self.late = nn.Sequential(Residual(width), nn.Conv2d(width, 4 * fine, 1), nn.PixelShuffle(2))
        self.detail = nn.Sequential(nn.Conv2d(3, fine, 4, 4), nn.BatchNorm2d(fine), nn.ReLU(), nn.Conv2d(fine, fine, 1))
        self.fine = nn.Sequential(Residual(fine), Residual(fine))
        self.pixels = nn.Sequential(nn.Conv2d(fine, 4 * (3 + len(Surface)), 1), nn.PixelShuffle(2))
        self.corners = nn.Linear(config.column_width, OUTPUT_WIDTH // (2 * TOKEN_ROWS))
        self.height = nn.Linear(config.column_width, 1)

    def forward(self, features: Tensor, image: Tensor) -> Prediction:
        """`image` is (n, 3, INPUT_WIDTH / 2, INPUT_WIDTH), from 0 to 1."""
        x, _ = self.early_columns(self.early(self.embed(features) + self.latitude))
        x, columns = self.late_columns(self.middle(x))
        image = F.interpolate(image, (OUTPUT_WIDTH, 2 * OUTPUT_WIDTH), mode="bilinear", antialias=True)
        pixels = self.pixels(self.fine(self.late(x) + self.detail(image - 0.5))).float()
        return Prediction(
            boundaries=pixels[:, 0].unflatten(1, (2, -1)),
            corners=self.corners(columns).flatten(1).float(),
            surfaces=pixels[:, 3:],
            openings=pixels[:, 1:3],
            camera_height=TYPICAL_CAMERA_HEIGHT * (0.1 * self.height(columns.mean(dim=1))[:, 0].float()).exp(),
        )


def as_tensor(images: Tensor) -> Tensor:
    """(n, h, w, 3) bytes become (n, 3, h, w) from 0 to 1."""
    return images.permute(0, 3, 1, 2) / 255

"""The frozen DINOv2 that the panorama and frame networks stand on.

It runs straight from its published weights, since importing transformers takes longer than laying out a room.
"""

from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional as F

from roomwright.inference.pretrained import WEIGHTS_FILE, loading, standardised
from roomwright.inference.progress import Progress, silent

NAME = "facebook/dinov2-small"
PATCH, WIDTH, HEADS = 14, 384, 6
LAYERS = (8, 12)
CHANNELS = WIDTH * len(LAYERS)


class Backbone:
    def __init__(self, weights: dict[str, Tensor]) -> None:
        self._weights = weights

    @torch.no_grad()
    def __call__(self, images: Tensor, progress: Progress = silent) -> Tensor:
        """(n, 3, h, w) colours from 0 to 1 become (n, CHANNELS, h / PATCH, w / PATCH) features."""
        tokens, kept = self._embedded(standardised(images)), []
        for depth in range(1, LAYERS[-1] + 1):
            progress(depth / LAYERS[-1], "Looking at the photograph")
            tokens = self._layer(tokens, f"encoder.layer.{depth - 1}")
            if depth in LAYERS:
                kept.append(F.layer_norm(tokens[:, 1:], (WIDTH,)))
        return torch.cat(kept, dim=-1).unflatten(1, (images.shape[2] // PATCH, -1)).permute(0, 3, 1, 2)

    def _of(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _embedded(self, images: Tensor) -> Tensor:
        patches = F.conv2d(images, *self._of("embeddings.patch_embeddings.projection"), PATCH)
        places = self._weights["embeddings.position_embeddings"]
        square = places[:, 1:].mT.unflatten(2, (int((places.shape[1] - 1) ** 0.5), -1))
        patches = patches + F.interpolate(square, patches.shape[2:], mode="bicubic")
        whole = (self._weights["embeddings.cls_token"] + places[:, :1]).expand(len(images), -1, -1)
        return torch.cat([whole, patches.flatten(2).mT], dim=1)

    def _layer(self, tokens: Tensor, layer: str) -> Tensor:
        def linear(x: Tensor, name: str) -> Tensor:
            return F.linear(x, *self._of(f"{layer}.{name}"))

        x = F.layer_norm(tokens, (WIDTH,), *self._of(f"{layer}.norm1"), 1e-6)
        query, key, value = (
            linear(x, f"attention.attention.{name}").unflatten(2, (HEADS, -1)).transpose(1, 2)
            for name in ("query", "key", "value")
        )
        x = F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        tokens = tokens + self._weights[f"{layer}.layer_scale1.lambda1"] * linear(x, "attention.output.dense")
        x = F.gelu(linear(F.layer_norm(tokens, (WIDTH,), *self._of(f"{layer}.norm2"), 1e-6), "mlp.fc1"))
        return tokens + self._weights[f"{layer}.layer_scale2.lambda1"] * linear(x, "mlp.fc2")


def load_backbone(device: torch.device, progress: Progress = silent) -> Backbone:
    with loading(NAME, progress) as folder:
        return _loaded(folder, device)


@cache
def _loaded(folder: Path, device: torch.device) -> Backbone:
    weights = {name: tensor.to(device) for name, tensor in load_file(folder / WEIGHTS_FILE).items()}
    if weights["embeddings.cls_token"].shape[-1] != WIDTH:
        raise ValueError(f"It is not {NAME}.")
    return Backbone(weights)

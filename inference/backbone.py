"""The frozen DINOv2 that the panorama network stands on."""

from typing import Any

import torch

from roomwright.inference.pretrained import load_pretrained, standardised
from roomwright.inference.progress import Progress, silent

NAME = "facebook/dinov2-small"
PATCH = 14
LAYERS = (8, 12)
CHANNELS = 384 * len(LAYERS)


class Backbone:
    def __init__(self, model: Any) -> None:
        self._model = model

    @torch.no_grad()
    def __call__(self, images: torch.Tensor, progress: Progress = silent) -> torch.Tensor:
        """(n, 3, h, w) colours from 0 to 1 become (n, CHANNELS, h / PATCH, w / PATCH) features."""
        tokens, kept = self._model.embeddings(standardised(images)), []
        # Layer by layer, so that the work can be cancelled part of the way through.
        for depth, layer in enumerate(self._model.encoder.layer, start=1):
            progress(depth / LAYERS[-1], "Looking at the photograph")
            tokens = layer(tokens)
            if depth in LAYERS:
                kept.append(torch.nn.functional.layer_norm(tokens[:, 1:], tokens.shape[-1:]))
        return torch.cat(kept, dim=-1).unflatten(1, (images.shape[2] // PATCH, -1)).permute(0, 3, 1, 2)


def load_backbone(device: torch.device, progress: Progress = silent) -> Backbone:
    return Backbone(load_pretrained(NAME, "Dinov2Model", device, progress))

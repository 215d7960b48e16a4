"""The frozen DINOv2 that the panorama network stands on."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import torch

from roomwright.inference.progress import Progress, silent
from roomwright.scene.errors import RoomwrightError

NAME = "facebook/dinov2-small"
FILES = ("config.json", "model.safetensors")
FOLDER_VARIABLE = "ROOMWRIGHT_MODELS"
PATCH = 14
LAYERS = (8, 12)
CHANNELS = 384 * len(LAYERS)
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Backbone:
    def __init__(self, folder: Path, device: torch.device) -> None:
        from transformers import Dinov2Model
        from transformers.utils import logging

        logging.disable_progress_bar()
        self._model: Any = Dinov2Model.from_pretrained(folder, use_safetensors=True).to(device).eval()

    @torch.no_grad()
    def __call__(self, images: torch.Tensor, progress: Progress = silent) -> torch.Tensor:
        """(n, 3, h, w) colours from 0 to 1 become (n, CHANNELS, h / PATCH, w / PATCH) features."""
        mean, deviation = (images.new_tensor(values)[:, None, None] for values in (MEAN, DEVIATION))
        tokens, kept = self._model.embeddings((images - mean) / deviation), []
        # Layer by layer, so that the work can be cancelled part of the way through.
        for depth, layer in enumerate(self._model.encoder.layer, start=1):
            progress(depth / LAYERS[-1], "Looking at the photograph")
            tokens = layer(tokens)
            if depth in LAYERS:
                kept.append(torch.nn.functional.layer_norm(tokens[:, 1:], tokens.shape[-1:]))
        return torch.cat(kept, dim=-1).unflatten(1, (images.shape[2] // PATCH, -1)).permute(0, 3, 1, 2)


def load_backbone(device: torch.device, progress: Progress = silent) -> Backbone:
    folder = _find(progress)
    progress(1.0, "Loading the model")
    try:
        return _loaded(folder, device)
    except Exception as error:  # transformers, safetensors and json each have their own
        raise RoomwrightError(f"The model in {folder} can't be loaded: {str(error)[:200]}") from error


@cache
def _loaded(folder: Path, device: torch.device) -> Backbone:
    return Backbone(folder, device)


def _find(progress: Progress) -> Path:
    from huggingface_hub import try_to_load_from_cache

    subfolder = NAME.split("/")[1]
    advice = (
        f"Download {' and '.join(FILES)} from https://huggingface.co/{NAME} into a folder named {subfolder}, "
        f"and set {FOLDER_VARIABLE} to the folder that holds it."
    )
    if chosen := os.environ.get(FOLDER_VARIABLE):
        if not all((Path(chosen) / subfolder / name).is_file() for name in FILES):
            raise RoomwrightError(f"The model is missing from {chosen}. {advice}")
        return Path(chosen) / subfolder
    cached = [try_to_load_from_cache(NAME, name) for name in FILES]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    try:
        return _download(progress)
    except OSError as error:
        raise RoomwrightError(f"The model could not be downloaded. {advice}") from error


def _download(progress: Progress) -> Path:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    message = f"Downloading {NAME}, once"

    class Reporter(tqdm):
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(self.n / (self.total or float("inf")), message)

    progress(0.0, message)
    paths = [hf_hub_download(NAME, name, tqdm_class=Reporter) for name in FILES]
    return Path(paths[0]).parent

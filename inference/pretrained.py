"""Others' pretrained models, from Hugging Face by name or from a folder that the user chooses."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import torch

from roomwright.inference.progress import Progress, silent
from roomwright.scene.errors import RoomwrightError

WEIGHTS_FILE = "model.safetensors"
FILES = ("config.json", WEIGHTS_FILE)
FOLDER_VARIABLE = "ROOMWRIGHT_MODELS"
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@cache
def _colour_statistics(device: torch.device) -> torch.Tensor:
    return torch.tensor([MEAN, DEVIATION], device=device)[:, :, None, None]


def standardised(images: torch.Tensor) -> torch.Tensor:
    """Colours from 0 to 1, as networks that were trained on ImageNet take them."""
    mean, deviation = _colour_statistics(images.device)
    return (images - mean) / deviation


@contextmanager
def loading(name: str, progress: Progress) -> Iterator[Path]:
    """The model's folder. Whatever goes wrong in reading it is told as that model's fault."""
    folder = _find(name, progress)
    progress(1.0, "Loading the model")
    try:
        yield folder
    except Exception as error:  # transformers, safetensors and json each have their own
        raise RoomwrightError(f"The model in {folder} can't be loaded: {str(error)[:200]}") from error


def load_pretrained(name: str, architecture: str, device: torch.device, progress: Progress = silent) -> Any:
    """Frozen, and loaded once. `architecture` names a class of transformers."""
    with loading(name, progress) as folder:
        return _loaded(folder, architecture, device)


@cache
def _loaded(folder: Path, architecture: str, device: torch.device) -> Any:
    import transformers

    transformers.utils.logging.disable_progress_bar()
    transformers.utils.logging.set_verbosity_error()
    model = getattr(transformers, architecture).from_pretrained(folder, use_safetensors=True)
    return model.to(device).eval().requires_grad_(False)


def _find(name: str, progress: Progress) -> Path:
    from huggingface_hub import try_to_load_from_cache

    subfolder = name.split("/")[1]
    advice = (
        f"Download {' and '.join(FILES)} from https://huggingface.co/{name} into a folder named {subfolder}, "
        f"and set {FOLDER_VARIABLE} to the folder that holds it."
    )
    if chosen := os.environ.get(FOLDER_VARIABLE):
        if not all((Path(chosen) / subfolder / file).is_file() for file in FILES):
            raise RoomwrightError(f"The model is missing from {chosen}. {advice}")
        return Path(chosen) / subfolder
    cached = [try_to_load_from_cache(name, file) for file in FILES]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    try:
        return _download(name, progress)
    except OSError as error:
        raise RoomwrightError(f"The model could not be downloaded. {advice}") from error


def _download(name: str, progress: Progress) -> Path:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    message = f"Downloading {name}, once"

    class Reporter(tqdm):
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(self.n / (self.total or float("inf")), message)

    progress(0.0, message)
    paths = [hf_hub_download(name, file, tqdm_class=Reporter) for file in FILES]
    return Path(paths[0]).parent

"""The infilling Transformer's examples and losses."""

from dataclasses import dataclass, fields
from hashlib import sha1
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from roomwright.inference.layout.network.decoding import decode
from roomwright.inference.layout.network.grid import CELL, REACH, Map, sliced
from roomwright.inference.layout.network.language import HIGH, LOW, ORDERINGS, WORD, B, Part, Word, spots_of
from roomwright.inference.layout.network.model import PITCH, Infiller, InfillerConfig, cell_of
from roomwright.scene import RoomwrightError
from roomwright.scene.formats import naming
from roomwright.training.generate import FIRST_UNSEEN_SEED
from roomwright.training.infilling.examples import HEIGHT_STEP, draw_example
from roomwright.training.infilling.surveys import Survey, ase_scenes, ase_survey, simulated_survey
from roomwright.training.settings import Folders, Settings
from roomwright.training.task import Batch, Task, as_batch, started

LOCAL_WEIGHT = 5.0  # a correction has few tokens, and would be drowned by whole layouts
COLOURS: dict[int, tuple[int, int, int]] = {Word.DOOR: (230, 159, 0), Word.WINDOW: (86, 180, 233)}


@dataclass(frozen=True)
class InfillingSettings(Settings, InfillerConfig):
    steps: int = 20_000
    batch_size: int = 48
    learning_rate: float = 1.5e-3
    homes: int = 6000
    validation_homes: int = 192

    def __post_init__(self) -> None:
        super().__post_init__()
        if not {self.local_ordering, self.global_ordering} <= set(ORDERINGS) or self.width % self.heads:
            raise RoomwrightError(f"An ordering is one of {', '.join(ORDERINGS)}, and width is a multiple of heads.")


class InfillingTask(Task):
    """A simulated scan's number is its seed. Scenes from files count down from -1."""

    def __init__(self, settings: InfillingSettings, folders: Folders) -> None:
        self._folders, self._scenes = folders, ase_scenes(folders.ase) if folders.ase else []
        self.training = list(range(-len(self._scenes), settings.homes))
        self.validation = list(range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + settings.validation_homes))
        self.config = InfillerConfig(**{field.name: getattr(settings, field.name) for field in fields(InfillerConfig)})

    def network(self) -> nn.Module:
        return started(Infiller(self.config), self._folders.start)

    def _path(self, number: int) -> Path:
        name = f"{number:07d}" if number >= 0 else sha1(bytes(self._scenes[~number].resolve())).hexdigest()
        return self._folders.cache / "surveys" / f"{name}.safetensors"

    def is_prepared(self, number: int) -> bool:
        return self._path(number).exists()

    def prepare(self, number: int) -> None:
        with naming(self._path(number) if number >= 0 else self._scenes[~number]):
            survey = simulated_survey(number) if number >= 0 else ase_survey(self._scenes[~number])
        survey.write(self._path(number))

    def example(self, number: int, rng: np.random.Generator) -> Batch:
        return as_batch(**draw_example(Survey.read(self._path(number)), self.config, rng))

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        tokens = batch["tokens"][:, : int(batch["tokens"][..., WORD].count_nonzero(dim=1).max())]
        following = tokens[:, 1:]
        # The offset is learnt from the cells beside the true one too, since decoding may choose those.
        strayed = following[..., B] + PITCH * (torch.rand_like(following[..., B]) - 0.5) * network.training
        maps, words, cells, places = network(batch["points"], tokens, cell_of(strayed))
        word = following[..., WORD].long()
        weights = (following[..., -2] == Part.TARGET) * (following[..., -1] > 0)
        weights = weights * torch.where(tokens[:, :1, WORD] == Word.START_ALL, 1, LOCAL_WEIGHT)
        pointing = weights * (word >= Word.CORNER)
        whole = weights * (following[..., HIGH] > 0)

        def mean(values: Tensor, among: Tensor) -> Tensor:
            return (values.view(among.shape) * among).sum() / among.sum().clamp(min=1)

        truth = batch["maps"].float()
        is_opening = truth[:, Map.HEAD] > 0
        chances = F.binary_cross_entropy_with_logits(maps[:, : Map.SILL], truth[:, : Map.SILL] / 255, reduction="none")
        heights = (maps[:, Map.SILL :] + 1 - truth[:, Map.SILL :] * HEIGHT_STEP).abs().sum(dim=1)
        cell_losses = F.cross_entropy(cells.flatten(0, 1), cell_of(strayed).flatten(), reduction="none")
        return {
            "words": 2 * mean(F.cross_entropy(words.flatten(0, 1), word.flatten(), reduction="none"), weights),
            "cells": mean(cell_losses, pointing),
            "offsets": 5 * mean((places[..., :2] - following[..., B]).abs().sum(dim=-1), pointing),
            "heights": 2 * mean((places[..., 2:] - following[..., LOW : LOW + 2]).abs().sum(dim=-1), whole),
            "walls and rooms": 20 * chances[:, Map.WALL].mean() + 4 * chances[:, Map.ROOM].mean(),
            "openings": 150 * chances[:, Map.DOOR :].mean(),
            "sills and heads": 2 * mean(heights, is_opening),
        }

    def picture(self, network: nn.Module, batch: Batch) -> np.ndarray:
        assert isinstance(network, Infiller)
        tiles = []
        for points, tokens in zip(batch["points"][:4, None], batch["tokens"].cpu().numpy(), strict=False):
            seen = (255 * torch.exp(-sliced(points)[0].sum(dim=0) / 8)).byte().cpu().numpy()
            tile = cv2.cvtColor(cv2.resize(seen, None, fx=2, fy=2), cv2.COLOR_GRAY2RGB)
            prompt = tokens[: np.argmax(tokens[:, -2] == Part.TARGET) + 1]
            (found,) = decode(network, network.encode(points), prompt, 1)
            for word, ends in zip(found[:, WORD], (spots_of(found) + REACH) * 2 / CELL, strict=True):
                cv2.polylines(tile, [ends.astype(np.int32)], False, COLOURS.get(word, (213, 60, 120)), 2)
            tiles.append(tile)
        return np.hstack(tiles)

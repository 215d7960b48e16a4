"""What the trainer needs to know of a network, and how examples reach it."""

import multiprocessing
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset, default_collate

from roomwright.inference.progress import Progress
from roomwright.inference.weights import read_weights
from roomwright.scene.errors import RoomwrightError
from roomwright.training.settings import Settings

Batch = dict[str, Tensor]


class Task(ABC):
    """A network, with its data and its losses. Sources of examples are numbered, so that any step can be drawn again.

    A number that `training` repeats is drawn that much more often.
    """

    config: Any
    training: list[int]
    validation: list[int]

    @abstractmethod
    def network(self) -> nn.Module: ...

    def shipped(self, network: nn.Module) -> nn.Module:
        """The part that inference needs."""
        return network

    @abstractmethod
    def is_prepared(self, number: int) -> bool: ...

    @abstractmethod
    def prepare(self, number: int) -> None:
        """Makes and caches what the examples of a number need."""

    @abstractmethod
    def example(self, number: int, rng: np.random.Generator) -> Batch: ...

    @abstractmethod
    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        """Weighted terms, whose sum is minimised."""

    @abstractmethod
    def picture(self, network: nn.Module, batch: Batch) -> np.ndarray:
        """An RGB image of what the network makes of the batch."""


def as_batch(**arrays: np.ndarray) -> Batch:
    return {name: torch.from_numpy(np.require(array, requirements=["C", "W"])) for name, array in arrays.items()}


def started(network: nn.Module, weights: Path | None) -> nn.Module:
    """The network, with the weights that it is to go on from."""
    try:
        if weights:
            network.load_state_dict(read_weights(weights)[1])
    except RuntimeError as error:
        raise RoomwrightError(f"{weights}: These weights are of another network, or another size of it.") from error
    return network


def prepare_all(task: Task, numbers: Iterable[int], workers: int, progress: Progress) -> None:
    missing = [number for number in numbers if not task.is_prepared(number)]
    # A forked process could not use the GPU, which the renderer wants.
    pool = ProcessPoolExecutor(max(workers, 1), multiprocessing.get_context("spawn"), _single_threaded)
    try:
        for index, _ in enumerate((pool.map if workers else map)(task.prepare, missing)):
            progress(index / len(missing), "Preparing examples")
    finally:
        pool.shutdown(cancel_futures=True)


def _single_threaded(*_: int) -> None:
    cv2.setNumThreads(1)
    torch.set_num_threads(1)


class _Steps(Dataset[Batch]):
    def __init__(self, task: Task, settings: Settings, rank: int, processes: int) -> None:
        self._task, self._seed, self._rank, self._size = task, settings.seed, rank, settings.batch_size // processes

    def __getitem__(self, step: int) -> Batch:
        rng, numbers = np.random.default_rng([self._seed, step, self._rank]), self._task.training
        return default_collate([self._task.example(numbers[k], rng) for k in rng.integers(0, len(numbers), self._size)])


def training_batches(
    task: Task, settings: Settings, steps: range, rank: int, processes: int, device: torch.device
) -> Iterator[Batch]:
    loader = DataLoader(
        _Steps(task, settings, rank, processes),
        batch_size=None,
        sampler=steps,
        num_workers=settings.workers,
        pin_memory=device.type == "cuda",
        worker_init_fn=_single_threaded,
    )
    return ({name: tensor.to(device, non_blocking=True) for name, tensor in batch.items()} for batch in loader)


def validation_batches(task: Task, size: int, device: torch.device) -> list[Batch]:
    examples = [task.example(number, np.random.default_rng(number)) for number in task.validation]
    batches = (default_collate(examples[start : start + size]) for start in range(0, len(examples), size))
    return [{name: tensor.to(device) for name, tensor in batch.items()} for batch in batches]

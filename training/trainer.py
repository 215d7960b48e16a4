"""The training loop for every network, on one CPU or on many GPUs."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from accelerate import Accelerator
from PIL import Image
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.utils.data import default_collate

from roomwright.inference.progress import Progress, part, silent
from roomwright.inference.weights import save_weights
from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats.atomic import replacing
from roomwright.training.curves import draw_curves
from roomwright.training.settings import Settings

Batch = dict[str, Tensor]
History = list[dict[str, float]]


class Task(Protocol):
    """A network, with its data and its losses. Examples are numbered, so that any step can be drawn again."""

    config: Any
    training: list[int]
    validation: list[int]

    def network(self) -> nn.Module: ...

    def prepare(self, number: int, device: torch.device) -> None:
        """Makes and caches what an example needs, unless that is done."""

    def example(self, number: int, rng: np.random.Generator | None) -> Batch:
        """Augmented with `rng`, or plain for validation."""

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        """Weighted terms, whose sum is minimised."""

    def picture(self, network: nn.Module, batch: Batch) -> np.ndarray:
        """An RGB image of what the network makes of the batch."""


def train(task: Task, settings: Settings, folder: Path, cpu: bool = False, progress: Progress = silent) -> History:
    """Carries on from the checkpoint in `folder`, if there is one. The best weights go to `weights.safetensors`."""
    accelerator = Accelerator(mixed_precision=settings.precision, cpu=cpu)
    rank, processes = accelerator.process_index, accelerator.num_processes
    if settings.batch_size % processes:
        raise RoomwrightError(f"The batch size, {settings.batch_size}, must divide among {processes} processes.")
    folder.mkdir(parents=True, exist_ok=True)
    share = [*task.validation, *task.training][rank::processes]
    for index, number in enumerate(share):
        part(progress, 0, 0.5)(index / len(share), "Preparing examples")
        task.prepare(number, accelerator.device)
    accelerator.wait_for_everyone()

    torch.manual_seed(settings.seed)
    bare = task.network().to(accelerator.device)
    groups = [
        {
            "params": [p for p in bare.parameters() if (p.ndim > 1) == decays],
            "weight_decay": settings.weight_decay * decays,
        }
        for decays in (True, False)
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    checkpoint = folder / "checkpoint.safetensors"
    history = _resume(checkpoint, bare, optimiser) if checkpoint.exists() else []
    network, stepper = accelerator.prepare(bare, optimiser)

    recent = []
    for step in range(int(history[-1]["step"]) + 1 if history else 1, settings.steps + 1):
        part(progress, 0.5, 1)(step / settings.steps, "Training")
        rng = np.random.default_rng([settings.seed, step, rank])
        torch.manual_seed(int(rng.integers(2**62)))
        numbers = rng.choice(task.training, settings.batch_size // processes)
        for group in optimiser.param_groups:
            group["lr"] = _learning_rate(settings, step)
        loss = torch.stack(list(task.losses(network, _batch(task, numbers, rng, accelerator.device)).values())).sum()
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(network.parameters(), 1.0)
        stepper.step()
        stepper.zero_grad()
        recent.append(loss.detach())
        if step % settings.validate_every == 0 or step == settings.steps:
            training_loss = float(accelerator.reduce(torch.stack(recent).mean(), "mean"))
            recent.clear()
            if accelerator.is_main_process:
                history.append({"step": step, "training": training_loss} | _validate(task, bare, settings, folder))
                _record(task, bare, optimiser, settings, history, checkpoint)
            accelerator.wait_for_everyone()
    accelerator.end_training()
    return history


def _learning_rate(settings: Settings, step: int) -> float:
    warm = min(1.0, step / max(1.0, settings.warm_up_share * settings.steps))
    return settings.learning_rate * warm * (0.505 + 0.495 * math.cos(math.pi * step / settings.steps))


def _batch(task: Task, numbers: Any, rng: np.random.Generator | None, device: torch.device) -> Batch:
    batch = default_collate([task.example(int(number), rng) for number in numbers])
    return {name: tensor.to(device) for name, tensor in batch.items()}


@torch.no_grad()
def _validate(task: Task, network: nn.Module, settings: Settings, folder: Path) -> dict[str, float]:
    def batches() -> Iterator[tuple[Batch, float]]:
        for start in range(0, len(task.validation), settings.batch_size):
            numbers = task.validation[start : start + settings.batch_size]
            yield _batch(task, numbers, None, next(network.parameters()).device), len(numbers) / len(task.validation)

    network.eval()
    terms: dict[str, float] = defaultdict(float)
    for batch, weight in batches():
        for name, value in task.losses(network, batch).items():
            terms[name] += weight * float(value)
    Image.fromarray(task.picture(network, next(batches())[0])).save(folder / "samples.png")
    network.train()
    return {"validation": sum(terms.values()), **terms}


def _record(
    task: Task, network: nn.Module, optimiser: torch.optim.Optimizer, settings: Settings, history: History, path: Path
) -> None:
    if history[-1]["validation"] <= min(row["validation"] for row in history):
        save_weights(network, task.config, path.with_name("weights.safetensors"))
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
    with replacing(path) as scratch:
        save_file({name: t.contiguous() for name, t in tensors.items()}, scratch, {"history": json.dumps(history)})
    path.with_name("log.json").write_text(json.dumps({"settings": asdict(settings), "history": history}, indent=1))
    draw_curves(history, path.with_name("losses.png"))


def _resume(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> History:
    """Checkpoints are safetensors, where Accelerate's own would be pickles."""
    owners: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in load_file(path).items():
        owner, name = key.split("/")
        owners[owner][name] = tensor
    try:
        network.load_state_dict(owners.pop("network"))
    except RuntimeError as error:
        raise RoomwrightError(f"{path} is the checkpoint of another size of network. Train in a new folder.") from error
    optimiser.load_state_dict(
        optimiser.state_dict() | {"state": {int(index): state for index, state in owners.items()}}
    )
    with safe_open(path, "pt") as file:
        return json.loads(file.metadata()["history"])

"""The training loop for every network, on one CPU or on many GPUs."""

import json
import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import torch
from accelerate import Accelerator, PartialState
from PIL import Image
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from roomwright.inference.devices import cpu_has_bfloat16
from roomwright.inference.progress import Progress, part, silent
from roomwright.inference.weights import save_weights
from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats.atomic import replacing
from roomwright.training.curves import draw_curves
from roomwright.training.settings import Settings
from roomwright.training.task import Batch, Task, prepare_all, training_batches, validation_batches

History = list[dict[str, float]]
CLOCK_STEPS = 10


def train(task: Task, settings: Settings, folder: Path, cpu: bool = False, progress: Progress = silent) -> History:
    """Carries on from the checkpoint in `folder`, if there is one. The best weights go to `weights.safetensors`."""
    is_quick = (torch.cuda.is_available() and not cpu) or cpu_has_bfloat16()  # emulated, 16 bits are slower than 32
    accelerator = Accelerator(mixed_precision=settings.precision if is_quick else "no", cpu=cpu)
    rank, processes, device = accelerator.process_index, accelerator.num_processes, accelerator.device
    if settings.batch_size % processes:
        raise RoomwrightError(f"The batch size, {settings.batch_size}, must divide among {processes} processes.")
    folder.mkdir(parents=True, exist_ok=True)
    numbers = list(dict.fromkeys([*task.validation, *task.training]))
    prepare_all(task, numbers[rank::processes], settings.workers, part(progress, 0, 0.5))
    accelerator.wait_for_everyone()

    torch.manual_seed(settings.seed)
    torch.backends.cudnn.benchmark = True
    bare = task.network().to(device)
    optimiser = _optimiser(bare, settings)
    checkpoint = folder / "checkpoint.safetensors"
    history = _resume(checkpoint, bare, optimiser) if checkpoint.exists() else []
    network, stepper = accelerator.prepare(bare, optimiser)
    unseen = validation_batches(task, settings.batch_size // processes, device) if accelerator.is_main_process else []

    steps = range(int(history[-1]["step"]) + 1 if history else 1, settings.steps + 1)
    recent, began, time_used = [], time.monotonic(), 0.0
    for step, batch in zip(steps, training_batches(task, settings, steps, rank, processes, device), strict=True):
        if settings.minutes and step % CLOCK_STEPS == 0:
            seconds = accelerator.reduce(torch.tensor(time.monotonic() - began, device=device), "mean")
            time_used = float(seconds) / (60 * settings.minutes)
        done = min(max(step / settings.steps, time_used), 1)
        part(progress, 0.5, 1)(done, "Training")
        torch.manual_seed(hash((settings.seed, step, rank)) % 2**62)
        for group in optimiser.param_groups:
            group["lr"] = _learning_rate(settings, step, done)
        with _without_denormals():
            with accelerator.autocast():
                loss = torch.stack(list(task.losses(network, batch).values())).sum()
            accelerator.backward(loss)
        accelerator.clip_grad_norm_(network.parameters(), 1.0)
        stepper.step()
        stepper.zero_grad()
        recent.append(loss.detach())
        if step % settings.validate_every == 0 or done == 1:
            training_loss = float(accelerator.reduce(torch.stack(recent).mean(), "mean"))
            recent.clear()
            if accelerator.is_main_process:
                history.append({"step": step, "training": training_loss} | _validate(task, bare, unseen, folder))
                _record(task, bare, optimiser, settings, history, checkpoint)
            accelerator.wait_for_everyone()
        if done == 1:
            break
    return history


def leave_the_group() -> None:
    """After the last run, where a launcher started several processes."""
    PartialState().destroy_process_group()


@contextmanager
def _without_denormals() -> Iterator[None]:
    """A sharp softmax is full of them, and a CPU is slow at them."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def _optimiser(network: nn.Module, settings: Settings) -> torch.optim.Optimizer:
    groups = [
        {
            "params": [p for p in network.parameters() if (p.ndim > 1) == decays],
            "weight_decay": settings.weight_decay * decays,
        }
        for decays in (True, False)
    ]
    return torch.optim.AdamW(groups, betas=(settings.momentum, settings.second_momentum), fused=True)


def _learning_rate(settings: Settings, step: int, done: float) -> float:
    warm = min(1.0, step / max(1.0, settings.warm_up_share * settings.steps))
    return settings.learning_rate * warm * (0.505 + 0.495 * math.cos(math.pi * done))


@torch.no_grad()
def _validate(task: Task, network: nn.Module, batches: list[Batch], folder: Path) -> dict[str, float]:
    network.eval()
    terms: dict[str, float] = defaultdict(float)
    for batch in batches:
        for name, value in task.losses(network, batch).items():
            terms[name] += float(value) * len(next(iter(batch.values()))) / len(task.validation)
    Image.fromarray(task.picture(network, batches[0])).save(folder / "samples.png", compress_level=1)
    network.train()
    return {"validation": sum(terms.values()), **terms}


def _record(
    task: Task, network: nn.Module, optimiser: torch.optim.Optimizer, settings: Settings, history: History, path: Path
) -> None:
    if history[-1]["validation"] <= min(row["validation"] for row in history):
        save_weights(task.shipped(network), task.config, path.with_name("weights.safetensors"))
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

"""A straight line to learn. As a script, it trains into the folder that it is given."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from roomwright.training.settings import Settings
from roomwright.training.task import Task
from roomwright.training.trainer import leave_the_group, train

SETTINGS = Settings(steps=120, batch_size=8, learning_rate=0.2, weight_decay=0, validate_every=30, precision="no")


@dataclass(frozen=True)
class Config:
    inputs: int = 2


class Line(Task):
    def __init__(self):
        self.config, self.training, self.validation = Config(), list(range(50)), list(range(50, 60))
        self.prepared, self.drawn = [], []

    def network(self):
        self.built = torch.nn.Linear(self.config.inputs, 1)
        return self.built

    def is_prepared(self, number):
        return False

    def prepare(self, number):
        self.prepared.append(number)

    def example(self, number, rng):
        self.drawn += [number] * (number not in self.validation)
        x = torch.from_numpy(np.random.default_rng(number).normal(size=2)).float()
        return {"x": x, "y": 3 * x[:1] - x[1:] + 1}

    def losses(self, network, batch):
        return {"error": (network(batch["x"]) - batch["y"]).square().mean()}

    def picture(self, network, batch):
        return np.zeros((4, 4, 3), np.uint8)


class ReadyLine(Line):
    def is_prepared(self, number):
        return True


if __name__ == "__main__":
    task, folder = Line(), Path(sys.argv[1])
    train(task, SETTINGS, folder, cpu=True)
    leave_the_group()
    seen = {"prepared": torch.tensor(task.prepared), "drawn": torch.tensor(task.drawn)}
    save_file(task.built.state_dict() | seen, folder / f"process_{task.prepared[0] % 2}.safetensors")

"""Our own trained weights: half-precision safetensors that carry their network's settings."""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats import naming
from roomwright.scene.formats.atomic import replacing


def save_weights(network: torch.nn.Module, config: Any, path: Path) -> None:
    """`config` is the dataclass that the network was built from."""
    tensors = {name: t.half() if t.is_floating_point() else t for name, t in network.state_dict().items()}
    with replacing(path) as scratch:
        save_file(
            {name: t.contiguous() for name, t in tensors.items()}, scratch, {"config": json.dumps(asdict(config))}
        )


@cache
def load_network[N: torch.nn.Module](kind: type[N], config: type, path: Path, device: torch.device) -> N:
    """Ready to run, and loaded once. `config` is the dataclass that its constructor takes."""
    settings, tensors = read_weights(path)
    network = kind(config(**settings))
    network.load_state_dict(tensors)
    return network.to(device).eval()


def read_weights(path: Path) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    with naming(path):
        try:
            with safe_open(path, "pt") as file:
                return json.loads((file.metadata() or {})["config"]), load_file(path)
        except (SafetensorError, KeyError) as error:
            raise RoomwrightError("These are not weights that Roomwright trained.") from error

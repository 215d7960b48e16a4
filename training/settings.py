"""Training settings as data."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats import naming

PRECISIONS = ("no", "bf16", "fp16")
TRUTH = {"true": True, "false": False}


@dataclass(frozen=True)
class Settings:
    """What every network's training has in common. `batch_size` counts all processes together.

    With `minutes`, the schedule is shortened to end within that time. `workers` are processes that make examples.
    """

    steps: int = 10_000
    minutes: float = 0.0
    batch_size: int = 16
    learning_rate: float = 2e-3
    momentum: float = 0.9
    second_momentum: float = 0.99
    weight_decay: float = 0.05
    warm_up_share: float = 0.03
    validate_every: int = 500
    precision: str = "bf16"
    workers: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.precision not in PRECISIONS:
            raise RoomwrightError(f"The setting precision must be one of {', '.join(PRECISIONS)}.")
        for name, value in vars(self).items():
            default = getattr(type(self), name)
            least = int(type(default) is int and default > 0)
            if not isinstance(value, str) and not value >= least:
                raise RoomwrightError(f"The setting {name} must be at least {least}.")


@dataclass(frozen=True)
class PictureSettings(Settings):
    """For the networks that learn from panoramas. `samples` is the renderer's."""

    rooms: int = 4000
    validation_rooms: int = 96
    samples: int = 16
    photograph_share: float = 0.15


@dataclass(frozen=True)
class Folders:
    """`start` is weights to go on from."""

    cache: Path
    textures: Path | None = None
    photographs: Path | None = None
    structured3d: Path | None = None
    ase: Path | None = None
    start: Path | None = None


def configured[S: Settings](
    defaults: S, file: Path | None, assignments: Iterable[str], others: Iterable[Settings] = ()
) -> S:
    """The defaults, changed by a TOML file and then by `name=value` words. Names that only `others` have are left."""
    values: dict[str, Any] = {}
    if file:
        with naming(file):
            try:
                values = tomllib.loads(file.read_text(encoding="utf-8-sig"))
            except ValueError as error:
                raise RoomwrightError(f"This is not TOML: {error}.") from error
    values |= {name.strip(): value for name, _, value in (word.partition("=") for word in assignments)}
    names = [field.name for field in fields(defaults)]
    passed_over = {field.name for other in others for field in fields(other)} - set(names)
    values = {name: value for name, value in values.items() if name not in passed_over}
    for name, value in values.items():
        if name not in names:
            raise RoomwrightError(f"There is no setting named {name!r}. The settings are {', '.join(names)}.")
        kind = type(getattr(defaults, name))
        try:
            values[name] = TRUTH[str(value).lower()] if kind is bool else kind(str(value))
        except (ValueError, KeyError) as error:
            raise RoomwrightError(
                f"The setting {name} takes a value of type {kind.__name__}, not {value!r}."
            ) from error
    return replace(defaults, **values)

"""Training settings as data."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats import naming

PRECISIONS = ("no", "bf16", "fp16")


@dataclass(frozen=True)
class Settings:
    """What every network's training has in common. `batch_size` counts all processes together."""

    steps: int = 10_000
    batch_size: int = 16
    learning_rate: float = 2e-3
    weight_decay: float = 0.05
    warm_up_share: float = 0.03
    validate_every: int = 500
    precision: str = "bf16"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.precision not in PRECISIONS:
            raise RoomwrightError(f"The setting precision must be one of {', '.join(PRECISIONS)}.")
        for name, value in vars(self).items():
            least = int(isinstance(getattr(type(self), name), int) and name != "seed")
            if not isinstance(value, str) and not value >= least:
                raise RoomwrightError(f"The setting {name} must be at least {least}.")


S = TypeVar("S", bound=Settings)


def configured(defaults: S, file: Path | None, assignments: Iterable[str]) -> S:
    """The defaults, changed by a TOML file and then by `name=value` words."""
    values: dict[str, Any] = {}
    if file:
        with naming(file):
            try:
                values = tomllib.loads(file.read_text(encoding="utf-8-sig"))
            except ValueError as error:
                raise RoomwrightError(f"This is not TOML: {error}.") from error
    values |= {name.strip(): value for name, _, value in (word.partition("=") for word in assignments)}
    names = [field.name for field in fields(defaults)]
    for name, value in values.items():
        if name not in names:
            raise RoomwrightError(f"There is no setting named {name!r}. The settings are {', '.join(names)}.")
        kind = type(getattr(defaults, name))
        try:
            values[name] = kind(str(value))
        except ValueError as error:
            raise RoomwrightError(
                f"The setting {name} takes a value of type {kind.__name__}, not {value!r}."
            ) from error
    return replace(defaults, **values)

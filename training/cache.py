"""Work that is made from seeds and can be taken up again after an interruption."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path


def ensure_folder(folder: Path, fill: Callable[[Path], None]) -> Path:
    """Has `fill` write the folder unless it exists. It appears whole or not at all."""
    if folder.exists():
        return folder
    scratch = folder.with_name(f".{folder.name}.{os.getpid()}")
    scratch.mkdir(parents=True, exist_ok=True)
    try:
        fill(scratch)
        if not folder.exists():
            scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return folder

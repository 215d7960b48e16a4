"""A Python that has projectaria-tools. Its wheels stop at Python 3.12, so it gets a small environment of its own."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

from roomwright.scene.errors import RoomwrightError

PACKAGES = ("projectaria-tools==2.3.0", "numpy==2.2.6")
VERSIONS = ("3.12", "3.11", "3.10")
PYTHON_VARIABLE = "ROOMWRIGHT_ARIA_PYTHON"
ADVICE = (
    "Reading a VRS needs projectaria-tools, which runs on Python 3.10 to 3.12, on Linux or on Apple silicon. "
    f"{{}} Or set {PYTHON_VARIABLE} to a Python that has it. The recording's MPS folder opens without it."
)


def aria_python() -> Path:
    """The environment is made on first use."""
    if chosen := os.environ.get(PYTHON_VARIABLE):
        if not shutil.which(chosen):
            raise RoomwrightError(f"{PYTHON_VARIABLE} names no program.")
        return Path(chosen)
    folder = user_cache_path("roomwright") / PACKAGES[0].replace("==", "-")
    if not (folder / "bin" / "python").exists():
        _install(folder)
    return folder / "bin" / "python"


def _interpreters() -> Iterator[Path]:
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for version in VERSIONS:
        yield from filter(Path.is_file, (Path(folder) / f"python{version}" for folder in os.get_exec_path()))
        yield from pyenv.glob(f"versions/{version}.*/bin/python")


def _succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def _install(folder: Path) -> None:
    scratch = folder.with_name(f".{folder.name}.{os.getpid()}")
    try:
        if not any(_succeeds(python, "-I", "-m", "venv", "--clear", scratch) for python in _interpreters()):
            raise RoomwrightError(ADVICE.format("Install one of those Pythons, and the rest is set up for you."))
        print(f"Installing {PACKAGES[0]} into {folder}, once.", file=sys.stderr)
        # Its other requirements serve only its notebooks and viewers, and take 1.6 GB.
        pip = scratch / "bin" / "python", "-I", "-m", "pip", "install", "--no-deps", "--only-binary=:all:"
        if not _succeeds(*pip, *PACKAGES):
            raise RoomwrightError(ADVICE.format("It could not be downloaded: try again when you are online."))
        if not (folder / "bin" / "python").exists():
            shutil.rmtree(folder, ignore_errors=True)
            scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    try:
        aria_python()
    except RoomwrightError as error:
        print(error, file=sys.stderr)

"""The camera frames of a VRS. A child process decodes them, so a damaged file can crash nothing but that."""

import json
import math
import mmap
import struct
import subprocess
import threading
import weakref
from pathlib import Path
from typing import Any

import numpy as np

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.film import Film
from roomwright.scene.formats.vrs_tools import aria_python
from roomwright.scene.lenses import Lens

MAGIC = b"VisionRe"
FIRST_RECORD = struct.Struct("<16xI")  # the size of the file's header
PATIENCE = 120  # seconds


def read_film(path: Path) -> Film:
    """Of the colour camera, or failing that of a grey one."""
    _require_whole(path)
    decoder = _Decoder(path)
    if not (times := decoder.facts["times"]):
        raise RoomwrightError("The recording has no camera frames.")
    in_colour = decoder.frame(len(times) - 1).ndim == 3
    return Film(np.array(times), Lens.of(decoder.facts["lens"]), decoder.facts["sideways"], decoder.frame, in_colour)


def _require_whole(path: Path) -> None:
    """Each record starts with its size. The library would make do with those that are left, and not say so."""
    with path.open("rb") as file:
        header = file.read(FIRST_RECORD.size)
        if not header.startswith(MAGIC) or len(header) < FIRST_RECORD.size:
            raise RoomwrightError("This is not a VRS recording.")
        (place,) = FIRST_RECORD.unpack(header)
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            while place < len(content) and (size := int.from_bytes(content[place : place + 4], "little")):
                place += size
            if place != len(content):
                raise RoomwrightError("The recording is damaged or cut short.")


class _Decoder:
    def __init__(self, path: Path) -> None:
        self._command: list[str | Path] = [
            aria_python(),
            "-I",
            Path(__file__).with_name("vrs_child.py"),
            path.absolute(),
        ]
        self._turn = threading.Lock()
        self.facts = self._start()

    def _start(self) -> dict[str, Any]:
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(self._command, bufsize=-1, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        weakref.finalize(self, _stop, self._child)
        return self._answer("The recording is damaged or cut short.")

    def _answer(self, failure: str) -> dict[str, Any]:
        assert self._child.stdout
        watchdog = threading.Timer(PATIENCE, self._child.kill)
        watchdog.daemon = True
        watchdog.start()
        line = self._child.stdout.readline()
        watchdog.cancel()
        if not line.endswith(b"\n") or not (facts := json.loads(line)):
            _stop(self._child)
            raise RoomwrightError(failure)
        return facts

    def frame(self, index: int) -> np.ndarray:
        with self._turn:
            if self._child.poll() is not None:
                self._start()
            assert self._child.stdin and self._child.stdout
            failure = f"The recording is damaged or cut short at frame {index + 1}."
            self._child.stdin.write(b"%d\n" % index)
            self._child.stdin.flush()
            shape = self._answer(failure)["shape"]
            if len(pixels := self._child.stdout.read(math.prod(shape))) < math.prod(shape):
                raise RoomwrightError(failure)
            return np.frombuffer(pixels, np.uint8).reshape(shape)


def _stop(child: subprocess.Popen[bytes]) -> None:
    with child:
        child.kill()

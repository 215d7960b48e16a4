"""The command line's grammar. It imports nothing heavy, so that help and mistakes are answered at once."""

import argparse
import math
import os
import sys
from pathlib import Path

EXAMPLES = """\
roomwright [PATH ...] [--device D] opens the window on a panorama, a recording or a scan with a layout for it,
on a project, or on a folder of scenes. With no path it opens the sample."""
PROPOSERS = ("network", "geometry", "both")


def _ids(text: str) -> tuple[int, ...]:
    try:
        return tuple(dict.fromkeys(int(word) for word in text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of ids such as 3,4") from None


def number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def count(text: str) -> int:
    if (value := int(text)) < 0:
        raise ValueError(text)
    return value


def _shard(text: str) -> tuple[int, int]:
    own, _, whole = text.partition("/")
    if not (own.isdecimal() and whole.isdecimal() and 1 <= int(own) <= int(whole)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a share such as 2/5")
    return int(own), int(whole)


def _scan_options(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--unit", help="of a cloud or a mesh: m, cm, mm, ft or in; by default worked out")
    sub.add_argument("--up", metavar="AXIS", help="its up axis: x, y or z, or as in --up=-y; by default worked out")


def _batch_options(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--shard", type=_shard, default=(1, 1), metavar="K/N", help="of a folder, do the Kth of N shares")


def _parsers() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser("roomwright", description=EXAMPLES)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, summary: str, source: str = "", output: str = "", model: bool = False
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        if source:
            sub.add_argument("input", type=Path, metavar=source)
        if output:
            sub.add_argument("-o", "--output", type=Path, required=True, metavar=output)
        if model:
            sub.add_argument("--device", help="cpu, cuda or mps; by default the fastest present")
        return sub

    _scan_options(command("info", "describe a panorama, a recording, a scan or a layout", "PATH"))

    sub = command("layout", "estimate walls, doors and windows", "INPUT", "L.txt", model=True)
    sub.add_argument("--camera-height", type=number, metavar="H", help="of a panorama, in metres; by default estimated")
    sub.add_argument("--proposer", choices=PROPOSERS, default="both", help="what proposes a scan's walls and openings")
    _scan_options(sub)
    _batch_options(sub)

    sub = command("remove", "remove furniture from a panorama", "PANO", "OUT", model=True)
    what = sub.add_mutually_exclusive_group(required=True)
    what.add_argument("--mask", type=Path, metavar="M", help="an image of any size, white where to remove")
    what.add_argument("--all", action="store_true", help="remove all loose furniture")
    sub.add_argument("--layout", type=Path, metavar="L.txt", help="by default estimated")
    sub.add_argument("--keep-shadows", action="store_true", help="change no pixel outside the mask")
    sub.add_argument("--method", choices=("network", "synthesis", "both"), default="both", help="what fills the mask")
    sub.add_argument("--variant", type=count, default=0, metavar="N", help="another choice of patches")
    _batch_options(sub)

    sub = command("fix", "correct part of a layout", "INPUT", "OUT.txt", model=True)
    sub.add_argument("--layout", type=Path, metavar="L.txt", help="by default a project's own")
    what = sub.add_mutually_exclusive_group(required=True)
    what.add_argument("--infill", type=_ids, metavar="IDS", help="predict these again, as in 3,4")
    what.add_argument("--add", choices=("door", "window", "wall"), help="find a missing one in front of the pose")
    what.add_argument("--delete", type=_ids, metavar="IDS")
    sub.add_argument(
        "--pose", type=number, nargs=4, metavar=("X", "Y", "Z", "YAW"), help="YAW in degrees, counter-clockwise from +x"
    )
    sub.add_argument("--proposer", choices=PROPOSERS, default="both", help="what proposes corrections in a scan")
    _scan_options(sub)

    sub = command("refine", "correct a layout's mistakes, without being told where they are", "INPUT", "OUT.txt", True)
    sub.add_argument("--layout", type=Path, metavar="L.txt", help="by default a project's own")
    sub.add_argument("--source", choices=("pictures", "points", "both"), default="both", help="what points at mistakes")
    _scan_options(sub)

    sub = command("export", "write a layout as a plan, a model or text, or a project's image", "L.txt", "OUT", True)
    sub.add_argument("--format", metavar="F", help="for .txt: scenescript, the default, spatiallm or horizonnet")
    sub.add_argument("--imperial", action="store_true", help="draw plans in feet and inches")
    sub.add_argument("--panorama", type=Path, metavar="PANO", help="paint a .glb with it")

    command("evaluate", "score a layout against a reference", "FOUND").add_argument("truth", type=Path, metavar="TRUTH")

    sub = command("generate", "make synthetic homes, as scans or as panoramas")
    sub.add_argument("what", choices=("scans", "panoramas"))
    sub.add_argument("output", type=Path, metavar="OUT", help="a folder; seeds that are in it already are skipped")
    sub.add_argument("--seed", type=count, default=0, metavar="N", help="the first seed")
    sub.add_argument("--count", type=count, default=1, metavar="K")
    sub.add_argument("--kind", choices=("aria", "laser", "mesh"), default="aria", help="of scan")
    sub.add_argument("--frames", type=count, metavar="N", help="film an Aria walk, at one of its 10 Hz poses in N")
    sub.add_argument("--textures", type=Path, metavar="DIR", help="photographs of materials, named like wood_oak.jpg")
    sub.add_argument("--width", type=count, default=1024, help="of a panorama, in pixels")
    sub.add_argument("--samples", type=count, default=16, help="paths traced for each sample of the light")

    sub = command("train", "train a network on generated homes", model=True)
    sub.add_argument("network", choices=("panorama", "inpainting", "lighting", "infilling", "frames", "all"))
    sub.add_argument(
        "output", type=Path, metavar="OUT", help="a folder for weights, checkpoint and curves; a run in it is resumed"
    )
    sub.add_argument("--cache", type=Path, metavar="DIR", help="for renders and scans; by default OUT/cache")
    sub.add_argument("--textures", type=Path, metavar="DIR")
    sub.add_argument("--start", type=Path, metavar="WEIGHTS", help="go on from these")
    sub.add_argument("--photographs", type=Path, metavar="DIR", help="real panoramas, without labels")
    sub.add_argument("--structured3d", type=Path, metavar="DIR", help="that data set, to learn from as well")
    sub.add_argument("--ase", type=Path, metavar="DIR", help="Aria Synthetic Environments, likewise")
    sub.add_argument("--settings", type=Path, metavar="FILE.toml")
    sub.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="one setting; may be repeated")
    return parser, list(commands.choices)


def _open_window(words: list[str], commands: list[str]) -> int:
    parser = argparse.ArgumentParser("roomwright", add_help=False)
    parser.add_argument("paths", type=Path, nargs="*", metavar="PATH")
    parser.add_argument("--device")
    arguments = parser.parse_intermixed_args(words)
    for path in arguments.paths:
        if not path.exists():
            parser.error(f"{path}: no such file, and not one of the commands {', '.join(commands)}")
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        parser.error("there is no display to open the window on; --help lists the commands that need none")
    from roomwright.app.launch import launch

    return launch(arguments.paths, arguments.device)


def main(words: list[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    parser, names = _parsers()
    if not words or words[0] not in (*names, "-h", "--help"):
        return _open_window(words, names)
    arguments = parser.parse_args(words)
    from roomwright.app import commands
    from roomwright.scene.errors import RoomwrightError

    try:
        getattr(commands, arguments.command)(arguments)
    except RoomwrightError as error:
        print(f"roomwright: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0

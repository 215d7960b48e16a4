import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from examples import ARMCHAIR, longest_wall, with_bent_corner, worst_gap, yellow_share
from roomwright import resources
from roomwright.app.cli import main
from roomwright.scene import load, save, sphere
from roomwright.scene.strokes import Stroke, painted

MASK = painted([Stroke(ARMCHAIR, None)], 1024)


@pytest.fixture(autouse=True)
def folder(room, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(resources.SAMPLE_WALK.parent, tmp_path / "work"))
    Path("walk/ase_scene_language.txt").rename("truth.txt")
    Image.fromarray(sphere.resized(room.pixels, 1024)).save("small.png")
    Image.fromarray(MASK).save("mask.png")


@pytest.fixture
def run(capsys):
    def facts(words):
        assert main(words.split()) == 0
        return dict(line.split(": ") for line in capsys.readouterr().out.splitlines() if ": " in line)

    return facts


def test_installed_command_answers():
    printed = subprocess.check_output([Path(sys.executable).with_name("roomwright"), "info", "room.jpg"], text=True)
    assert "width: 4096\n" in printed


def test_info(run, walk):
    facts = run("info walk")
    assert (int(facts["points"]), int(facts["kept"]), facts["rgb frames"]) == (walk.rows_read, len(walk.points), "0")
    assert run("info truth.txt").items() >= {"walls": "8", "rooms": "2"}.items()


def test_layout_of_a_walk_is_evaluated(run):
    run("layout walk -o found.txt")
    assert float(run("evaluate found.txt truth.txt")["wall AvgF1"]) > 85


def test_layout_of_a_panorama_says_what_height_it_assumed(run):
    assert run("layout small.png -o a.txt") == {"estimated camera height": f"{-load('a.txt').walls[0].floor:.2f} m"}
    run("layout small.png -o b.txt --camera-height 1.5 --device cpu")
    assert float(run("evaluate b.txt room.txt")["3D IoU"]) > 0.88


def test_remove(run):
    run("remove small.png --mask mask.png --layout room.txt --keep-shadows -o one.png")
    run("remove small.png --all -o all.png")
    assert np.array_equal(load("one.png").rgb[~MASK], load("small.png").rgb[~MASK])
    assert max(yellow_share(load(name).rgb, MASK) for name in ("one.png", "all.png")) < 0.03


def test_fix(run, walk_truth):
    wrong, (first, second) = with_bent_corner(walk_truth, longest_wall(walk_truth))
    save(wrong, "wrong.txt")
    run(f"fix walk --layout wrong.txt --infill {first},{second} -o fixed.txt")
    assert worst_gap(load("fixed.txt"), walk_truth) < 0.06
    run("fix walk --layout truth.txt --delete 2000 -o without.txt")
    assert 2000 not in load("without.txt")
    window = walk_truth[2000]
    normal = walk_truth.wall(window.wall0).normal
    (x, y), yaw = window.position[:2] + normal, np.degrees(np.arctan2(-normal[1], -normal[0]))
    run(f"fix walk --layout without.txt --add window --pose {x} {y} -0.1 {yaw} -o added.txt")
    assert worst_gap(load("added.txt"), walk_truth, "window") < 0.15


def test_export_tidies_the_text(run):
    Path("typed.txt").write_text("# ours\n\n" + Path("truth.txt").read_text().replace(", ", ","))
    run("export typed.txt -o clean.txt")
    assert Path("clean.txt").read_text() == Path("truth.txt").read_text()


def test_generate_skips_what_is_there(run):
    run("generate panoramas out --seed 4 --width 256 --samples 2")
    names = {"furnished.png", "empty.png", "classes.png", "objects.png", "mask.png", "layout.txt"}
    names |= {"thinned.png", "thinned_mask.png"}
    assert {path.name for path in Path("out/room_0000004").iterdir()} == names
    run("generate scans out --seed 4")
    Path("out/aria_0000004/ase_scene_language.txt").write_text("kept")
    run("generate scans out --seed 4 --count 2")
    assert Path("out/aria_0000004/ase_scene_language.txt").read_text() == "kept"
    assert len(load("out/aria_0000005").points) > 1000


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("layout absent.jpg -o out.txt", "absent.jpg: No such file"),
        ("layout truth.txt -o out.txt", "truth.txt: This is a layout"),
        ("layout walk -o nowhere/out.txt", "nowhere/out.txt: The folder does not exist"),
        ("layout walk -o out.txt --camera-height 1.6", "walk: .*camera height"),
        ("remove small.png --mask mask.png -o small.png", "small.png: This is an input"),
        ("remove small.png --mask mask.png -o out.gif", "out.gif: A panorama is saved as"),
        ("remove small.png --mask room.txt -o out.png", "room.txt: This is not a JPEG"),
        ("fix walk --layout truth.txt --infill 99 -o out.txt", "truth.txt: .* id 99"),
        ("export truth.txt -o truth.txt", "truth.txt: This is an input"),
        ("generate panoramas out --frames 5", "--frames goes with scans"),
    ],
)
def test_refusal_names_the_file_and_the_cause_and_writes_nothing(words, cause, capsys):
    def files():
        return {path: path.stat().st_mtime_ns for path in Path().rglob("*")}

    before = files()
    assert main(words.split()) == 1
    assert re.fullmatch(f"roomwright: {cause}.*\n", capsys.readouterr().err)
    assert files() == before


def test_mistyped_command_is_not_taken_for_a_file(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["layuot"])
    assert "not one of the commands" in capsys.readouterr().err


def test_python_examples_in_the_manual_run():
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    assert load("empty.jpg").width == 4096
    assert load("flat.txt").walls


@pytest.mark.slow
def test_commands_in_the_manual_run():
    shutil.copytree("walk", "recording")
    shutil.copytree("walk", "scans/one")
    shutil.copytree("walk", "scans/two")
    shutil.copy("small.png", "room.jpg")
    shutil.copy("mask.png", "sofa.png")
    manual = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text()
    lines = re.findall(r"^    roomwright (.*)$", manual, re.MULTILINE)
    assert len(lines) > 8
    for line in lines:
        assert main(line.split()) == 0, line
    assert Path("layouts/two.txt").exists()

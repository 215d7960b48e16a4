import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from roomwright import resources
from roomwright.scene import load

ROOT = Path(__file__).parents[2]
SOURCES = ("app", "inference", "resources", "scene", "training", "widgets")


@pytest.mark.slow
def test_wheel_does_both_jobs_outside_the_checkout(tmp_path):
    for name in SOURCES:
        shutil.copytree(ROOT / name, tmp_path / "source" / name)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path / "source")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, tmp_path / "source"], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl")], check=True)
    shutil.rmtree(tmp_path / "source")
    shipped = tmp_path / "site" / "roomwright" / "resources"
    assert {path.name for path in (shipped / "icons").iterdir()} == {path.name for path in resources.ICONS.iterdir()}

    def run(*words):
        # Without `site`, the libraries are found and the checkout, which a .pth file adds, is not.
        path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
        command = [sys.executable, "-S", tmp_path / "site" / "bin" / "roomwright", *words]
        subprocess.run(command, check=True, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path})

    run("remove", shipped / "sample" / "room.jpg", "--all", "-o", "empty.jpg")
    run("layout", shipped / "sample" / "walk", "-o", "flat.txt")
    run("fix", shipped / "sample" / "walk", "--layout", "flat.txt", "--delete", "1000", "-o", "fixed.txt")
    assert (load(tmp_path / "empty.jpg").width, len(load(tmp_path / "fixed.txt").walls)) == (4096, 8)

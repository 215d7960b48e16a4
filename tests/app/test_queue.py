import csv
import shutil

import pytest
from PySide6.QtWidgets import QInputDialog

from examples import longest_wall, with_pushed_wall, worst_gap
from roomwright import resources
from roomwright.app.cli import main
from roomwright.scene import load, save


@pytest.fixture
def folder(tmp_path):
    for name in ("flat 1", "flat 2", "flat 10"):
        shutil.copytree(resources.SAMPLE_WALK, tmp_path / "in" / name, ignore=shutil.ignore_patterns("*.txt"))
    (tmp_path / "in" / "flat 3.ply").write_text("broken")
    (tmp_path / "out").mkdir()
    return tmp_path / "in"


def test_queue_is_saved_flagged_skipped_and_resumed(start, folder, walk_truth, tmp_path):
    wall = longest_wall(walk_truth)
    save(with_pushed_wall(walk_truth, wall), folder / "flat 1.txt")
    user = start(folder)
    user.choose(tmp_path / "out")
    user.click(user.on(wall.id))
    user.press("PgDown")
    assert worst_gap(load(tmp_path / "out" / "flat 1.txt"), walk_truth) < 0.06
    assert (user.window.status.queue.text(), len(user.document.layout.walls)) == ("Scene 2 of 4", 8)
    user.press("Shift+F")
    user.shown(QInputDialog).setTextValue("=no ceiling")
    user.shown(QInputDialog).accept()
    user.wait()
    assert "flat 3.ply" in user.message
    user.answer("Ok")
    user.press("Shift+PgDown")
    with (tmp_path / "out" / "queue.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["scene"], row["status"], row["clicks"], row["note"]) for row in csv.DictReader(file)]
    assert rows == [
        ("flat 1", "saved", "1", ""),
        ("flat 2", "flagged", "0", "'=no ceiling"),
        ("flat 3", "skipped", "0", ""),
    ]

    again = start(folder)
    again.choose(tmp_path / "out")
    assert again.window.windowTitle().startswith("flat 10")


def test_batch_carries_on_past_a_bad_file_resumes_and_splits(folder, tmp_path, capsys):
    words = ["layout", str(folder), "-o", str(tmp_path / "out"), "--proposer", "geometry"]
    assert main([*words, "--shard", "2/2"]) == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["flat 10.txt", "flat 2.txt"]
    assert main(words) == 1
    printed = capsys.readouterr()
    assert printed.out.endswith("done: 1\ndone before: 2\nfailed: 1\n")
    assert "flat 3.ply: This is no PLY file" in printed.err
    assert main(["layout", str(folder), "-o", str(folder)]) == 1

"""Publishers that are killed, that run out of disk, and that meet each other."""

import errno
import json
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

from samebits.base import digests
from samebits.shipping.index.folder import Folder
from tests.support import snapshot
from tests.unit.index import makers
from tests.unit.index.clients import Page
from tests.unit.index.forks import Fork

KILLER = "tests.unit.index.kill_at_every_step"


def served(root):
    """Follows every link as a reader would, who knows no journal. Returns the wheels' links."""
    wheels = []
    for page in [*root.glob("index.html"), *root.glob("simple/**/index.html")]:
        assert page.read_text().endswith("</html>\n")
        for link in Page(page).links:
            name, _, sha256 = link["href"].partition("#sha256=")
            path = page.parent / unquote(name)
            assert (path / "index.html" if name.endswith("/") else path).is_file()
            if sha256:
                assert digests.of_file(path) == sha256
                assert link["data-core-metadata"][7:] == digests.of_file(Path(f"{path}.metadata"))
                wheels.append((path.name, link.get("data-yanked")))
    for page in root.glob("simple/*/index.json"):
        for file in json.loads(page.read_text())["files"]:
            assert digests.of_file(page.with_name(file["filename"])) == file["hashes"]["sha256"]
    return sorted(wheels)


@pytest.mark.parametrize("change", ["first wheel", "new project", "yank"])
def test_a_kill_at_any_step_leaves_the_index_whole(samebits, index, root, wheel, tmp_path, change):
    root.mkdir()
    if change != "first wheel":
        index("add", wheel)
    words = ["index", "add", makers.wheel(tmp_path, name="tf_nightly")]
    if change == "yank":
        words = ["index", "yank", wheel, "--reason=Slow."]
    code, output = Fork(KILLER, root, tmp_path / "killed", *words).finish()
    assert code == 0, output
    *killed, finished = sorted((tmp_path / "killed").iterdir(), key=lambda path: int(path.name))
    before, after = served(root), served(finished)
    assert before != after

    states = set()
    for copy in killed:
        assert served(copy) in (before, after)
        checked = samebits("index", "check", "--index", copy, "--json")
        if checked.code:
            assert change == "first wheel"
            assert "There is no index" in checked.err
        is_committed = checked.code == 0 and json.loads(checked.out)["unfinished"]
        states.add((served(copy) == after, is_committed))

        assert samebits(*words, "--index", copy).code == 0
        assert served(copy) == after
        assert snapshot(copy).keys() == snapshot(finished).keys()
        assert samebits("index", "check", "--index", copy).code == 0
    assert states == {(False, False), (False, True), (True, True)}


def test_any_other_change_completes_an_interrupted_one(
    index, published, root, tmp_path, monkeypatch
):
    def broken(*_):
        raise OSError(errno.EIO, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", broken)
        index("add", makers.wheel(tmp_path, "2.3.4+det.2"), code=3)
    assert len(served(root)) == 1
    assert "was interrupted" in index("check").out
    index("unyank", published)
    assert len(served(root)) == 2
    assert "was interrupted" not in index("check").out


def test_a_full_disk_changes_nothing(index, published, root, tmp_path, monkeypatch):
    def full(_, target):
        target.write_bytes(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    before = snapshot(root)
    monkeypatch.setattr(shutil, "copyfile", full)
    message = index("add", makers.wheel(tmp_path, "2.3.4+det.2"), code=3).err
    assert f"Could not change the index {root}" in message
    assert snapshot(root) == before


def test_publishers_that_meet_take_turns(index, root, tmp_path):
    rivals = [makers.wheel(tmp_path / salt, salt=salt) for salt in "ab"]
    others = [makers.wheel(tmp_path, f"2.3.4+det.{number}") for number in (2, 3)]
    with Folder(root).writing(create=True):
        publishers = [
            Fork("samebits", "index", "add", "--index", root, wheel) for wheel in rivals + others
        ]
        first_lines = [publisher.output.readline() for publisher in publishers]
    codes, outputs = zip(*(publisher.finish() for publisher in publishers), strict=True)

    assert all(line.startswith("Waiting for another samebits") for line in first_lines)
    assert (sorted(codes[:2]), codes[2:]) == ([0, 1], (0, 0))
    assert "Raise the revision" in "".join(outputs)
    winner = rivals[codes.index(0)]
    assert (root / "simple/tensorflow" / winner.name).read_bytes() == winner.read_bytes()
    assert len(served(root)) == 3
    index("check")

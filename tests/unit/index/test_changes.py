import json
import os
import stat

import pytest

from samebits.base import digests
from samebits.shipping.index import changes
from samebits.shipping.index.ledger import LEDGER
from tests.support import replace, snapshot
from tests.unit.index import makers


def identities(root):
    """A file that is written again, even with the same bytes, has another."""
    return {path: path.stat().st_ino for path in root.rglob("*") if path.is_file()}


def listed(index):
    return json.loads(index("list", "--json").out)["wheels"]


def test_add_says_what_it_did(index, wheel, root):
    assert json.loads(index("add", wheel, "--json").out) == {
        "format": 1,
        "wheel": wheel.name,
        "sha256": digests.of_file(wheel),
        "added": "wheel",
        "uploaded": None,
    }
    assert (root / "simple/tensorflow" / wheel.name).read_bytes() == wheel.read_bytes()
    assert f"{wheel.name}  CPU, simulated GPU\n" in index("list").out


def test_the_same_bytes_again_touch_nothing(index, published, wheel, root):
    before = identities(root)
    makers.write_report(wheel, lambda stored: stored["hosts"][0].update(seconds=2))
    assert "Already published" in index("add", wheel).out
    assert identities(root) == before


@pytest.mark.parametrize(
    "options",
    [
        {"salt": "other"},
        {"name": "TensorFlow"},
        {"version": "2.3.4.0+det.01"},
        {"tag": f"{makers.TAG}.linux_x86_64"},
    ],
)
def test_other_bytes_cannot_take_a_published_wheels_place(
    index, published, root, tmp_path, options
):
    before = snapshot(root)
    assert "Raise the revision" in index("add", makers.wheel(tmp_path, **options), code=1).err
    assert snapshot(root) == before


def test_a_report_that_shows_more_is_added_and_changes_no_published_file(index, wheel, root):
    makers.write_report(wheel, makers.leave_unproven)
    index("add", wheel, "--allow-unproven")
    pages = {LEDGER, "index.html", "index.json"}
    before = {path: inode for path, inode in identities(root).items() if path.name not in pages}

    for count, options in enumerate([{}, {"gpu": "H100, H100"}, {"gpu": "V100"}], 2):
        makers.write_report(wheel, **options)
        assert "another report" in index("add", wheel).out
        assert len(listed(index)[0]["reports"]) == count
    assert [report["gpus"] for report in listed(index)[0]["reports"]] == [
        [],
        [],
        ["H100"],
        ["V100"],
    ]

    makers.write_report(wheel, makers.leave_unproven)
    weaker = index("add", wheel, "--allow-unproven").out
    assert "Already published" in weaker
    assert "unproven" not in weaker.partition("\n")[2]
    assert before.items() < identities(root).items()
    index("check")


def test_a_yank_names_a_file_or_a_version_and_outlasts_adding_again(
    index, published, wheel, tmp_path
):
    index("add", makers.wheel(tmp_path, tag="cp37-cp37m-manylinux2014_x86_64"))
    index("add", makers.wheel(tmp_path, "2.3.4+det.2"))
    index("yank", wheel, "--reason", "one")
    assert [entry["yanked"] for entry in listed(index) if entry["yanked"]] == ["one"]
    index("yank", "2.3.4+det.1", "--reason", "both")
    assert "yanked: both" in index("add", wheel).out
    assert [entry["yanked"] for entry in listed(index)] == ["both", "both", None]
    undone = json.loads(index("unyank", wheel.name, "--json").out)["wheels"]
    assert undone == [{"filename": wheel.name, "yanked": None}]
    assert published.read_bytes() == wheel.read_bytes()
    index("check")


def test_a_version_without_its_revision_yanks_nothing(index, published):
    assert "Did you mean '2.3.4+det.1'?" in index("yank", "2.3.4+det", "--reason=a", code=2).err
    assert "has no wheel '2.3.4'" in index("yank", "2.3.4", "--reason=a", code=2).err


@pytest.mark.parametrize("reason", ["", " ", "a\nb", "\x1b[2J", "\udcff", "a" * 501])
def test_a_reason_is_one_short_line(index, published, reason):
    assert "one line of 1 to 500" in index("yank", published, "--reason", reason, code=2).err


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o002, 0o664), (0o027, 0o640)])
def test_modes_come_from_the_umask_and_nothing_is_a_link(index, wheel, root, umask, mode):
    wheel.chmod(0o600)
    previous = os.umask(umask)
    try:
        index("add", wheel)
    finally:
        os.umask(previous)
    found = {path.lstat().st_mode for path in [root, *root.rglob("*")]}
    assert found == {stat.S_IFREG | mode, stat.S_IFDIR | 0o777 & ~umask}
    assert wheel.stat().st_nlink == 1


def test_a_folder_of_other_things_is_left_alone(index, wheel, root):
    root.mkdir()
    (root / "index.html").write_text("Mine.")
    for command in (["add", wheel], ["check"], ["check", "--repair"], ["serve"], ["unyank", "1"]):
        assert "is not an index" in index(*command, code=2).err
    assert [path.name for path in root.iterdir()] == ["index.html"]


def test_only_adding_makes_an_index(index, wheel, root):
    for command in (["list"], ["check", "--repair"], ["serve"], ["unyank", "1"]):
        assert "There is no index" in index(*command, code=2).err
    assert not root.exists()
    (root / "lost+found").mkdir(parents=True)
    index("add", wheel)
    index("check")


def test_an_index_must_be_a_named_folder(samebits, index, wheel, root):
    root.write_text("A file.")
    assert "Cannot write in" in index("add", wheel, code=2).err
    assert "must name a folder" in samebits("index", "add", wheel, "--index=").err
    assert "Give --index" in samebits("index", "add", wheel).err


def test_an_index_that_may_not_be_written_can_still_be_checked(index, published, root, monkeypatch):
    # No mode stops root, whom the tests may run as.
    monkeypatch.setattr(os, "access", lambda path, mode: path != root or mode != os.W_OK)
    assert "Permission denied" in index("unyank", published, code=2).err
    index("check")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "this samebits reads format 1"),
        ('"filename": "', '"filename": "../', "wheels[0].filename"),
        ('"proven": true', '"proven": "yes"', "proven"),
        ("{", "", "is not JSON"),
    ],
)
def test_a_ledger_that_cannot_be_read_is_not_written(
    index, published, wheel, root, old, new, message
):
    replace(root / LEDGER, old, new)
    before = snapshot(root)
    assert message in index("add", wheel, code=2).err
    assert snapshot(root) == before


def test_no_ledger_is_written_that_could_not_be_read(index, published, monkeypatch):
    monkeypatch.setattr(changes, "MAX_MEBIBYTES", 0)
    assert "would exceed the limit" in index("yank", published, "--reason=a", code=2).err


def test_a_ledger_from_a_backup_loses_no_later_wheel(index, published, root, tmp_path):
    backup, later = (root / LEDGER).read_bytes(), makers.wheel(tmp_path / "a", "2.3.4+det.2")
    index("add", later)
    (root / LEDGER).write_bytes(backup)
    other = makers.wheel(tmp_path / "b", "2.3.4+det.2", salt="other")
    assert "does not list it" in index("add", other, code=1).err
    assert published.with_name(later.name).read_bytes() == later.read_bytes()
    index("add", later)
    index("check")

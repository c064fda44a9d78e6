"""The format-1 folders are indexes as earlier releases wrote them. They must always open."""

import json
import shutil
from pathlib import Path

import pytest

from samebits.shipping.index.ledger import LEDGER
from tests.support import replace, snapshot
from tests.unit.index import makers
from tests.unit.index.clients import Page

STORED = Path(__file__).with_name("format-1")


def faults(index, *options):
    return json.loads(index("check", "--json", *options, code=1).out)["faults"]


def test_format_1_is_whole_and_takes_changes(index, root, tmp_path):
    shutil.copytree(STORED, root)
    assert "Wheels: 2." in index("check").out
    assert "yanked: " in index("list").out
    assert snapshot(root) == snapshot(STORED)

    index("add", makers.wheel(tmp_path, "2.3.4+det.3"))
    index("unyank", "1.14.0+det.1")
    assert "Wheels: 3." in index("check").out
    changed = {path.name for path, _ in snapshot(STORED).items() - snapshot(root).items()}
    assert changed == {LEDGER, "index.html", "index.json"}


def test_an_index_of_a_real_private_wheel_opens_whole(index, root):
    """It is stored without its wheel, metadata and reports, which are large."""
    shutil.copytree(STORED.with_name("format-1-private"), root)
    stored = json.loads((root / LEDGER).read_text())["wheels"]
    assert json.loads(index("list", "--json").out)["wheels"] == stored
    assert list(faults(index).values()) == ["missing"] * 4
    assert list(faults(index, "--repair").values()) == ["missing"] * 4
    assert json.loads((root / LEDGER).read_text())["wheels"] == stored
    text = Page(root / "index.html").text
    assert "l2-loss : the unpatched wheel failed no test. Nothing ran on a real GPU" in text


@pytest.mark.parametrize("pattern", ["*.whl", "*.metadata", "*.1.json", "*.1.html"])
def test_a_damaged_file_is_found_and_its_wheel_restores_it(index, published, wheel, root, pattern):
    (path,) = root.rglob(pattern)
    name = str(path.relative_to(root))
    path.write_bytes(path.read_bytes()[:-1] + b"?")
    assert faults(index, "--repair") == {name: "changed"}
    path.unlink()
    assert faults(index) == {name: "missing"}
    assert "Restored" in index("add", wheel).out
    index("check")


def test_repair_writes_every_page_again(index, published, root):
    whole, pages = snapshot(root), sorted(root.rglob("index.*"))
    for page in pages[1:]:
        page.write_text("Other.")
    pages[0].unlink()
    assert faults(index) == {str(page.relative_to(root)): "wrong page" for page in pages}
    assert "--repair" in index("check", code=1).err
    index("check", "--repair")
    assert snapshot(root) == whole


def test_pages_are_held_to_the_ledger(index, published, root):
    replace(root / LEDGER, '"yanked": null', '"yanked": "By hand."')
    assert list(faults(index)) == ["simple/tensorflow/index.html", "simple/tensorflow/index.json"]


def test_strays_and_links_are_found_and_never_removed(index, published, wheel, root):
    published.unlink()
    published.symlink_to(wheel)
    (root / "elsewhere").symlink_to(wheel.parent)
    (root / "simple/.stray\x1b").write_text("")
    assert faults(index, "--repair") == {
        "elsewhere": "link",
        "simple/.stray\x1b": "stray",
        f"simple/tensorflow/{wheel.name}": "link",
    }
    assert "\x1b" not in index("check", code=1).out

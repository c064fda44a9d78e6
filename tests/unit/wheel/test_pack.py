import json
import time
import zipfile

import pytest

from samebits.base import digests
from samebits.building.apply.tree import Tree
from samebits.building.pipeline.overlay import Overlay
from samebits.building.wheel.pack import LIBRARY, pack
from samebits.building.wheel.provenance import Provenance
from samebits.model.release import metadata
from tests.support import MINIATURE, assert_record_is_true, stock_of, write_miniature_wheel

FILES = {"tensorflow/__init__.py": b"changed", LIBRARY: b"code"}
PURELIB = "tensorflow-2.3.4.data/purelib/"


@pytest.fixture
def overlay(project, cache, miniature):
    return Overlay.of(project, cache, stock_of(project, "2.3"))


@pytest.fixture
def packed(overlay, miniature, tmp_path):
    def run():
        provenance = Provenance.of_overlay(overlay.version, overlay.patch_set, overlay.stock)
        pins = overlay.patch_set.release.pins
        pack(miniature, tmp_path / overlay.filename, provenance, pins, FILES)
        return tmp_path / overlay.filename

    return run


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {
            name.rpartition(".dist-info/")[2]: archive.read(name).decode()
            for name in archive.namelist()
        }


def as_on_1_14(name):
    return PURELIB + name if name.startswith("tensorflow/") else name


def as_on_2_1(name):
    return PURELIB * ("/include/" in name) + name.replace("tensorflow/", "tensorflow_core/", 1)


@pytest.mark.parametrize("moved", [str, as_on_1_14, as_on_2_1])
def test_each_layout_gives_one_tree_and_takes_its_files_back(
    overlay, packed, miniature, tmp_path, moved
):
    write_miniature_wheel(miniature, moved=moved)
    tree = Tree.create(tmp_path / "tree", miniature).root
    assert (tree / "tensorflow/include/a, b.h").exists()
    assert (tree / "tensorflow/python/eager/context.py").exists()

    wheel = packed()
    assert_record_is_true(wheel)
    found = contents(wheel)
    for path, data in FILES.items():
        assert found[moved(path).replace("2.3.4", overlay.version)] == data.decode()
    assert found["LICENSE"] == MINIATURE["tensorflow-2.3.4.dist-info/LICENSE"]


def test_the_metadata_matches_the_name(packed, overlay):
    wheel = packed()
    found = contents(wheel)
    assert wheel.name == f"tensorflow-{overlay.version}-cp38-cp38-manylinux2014_x86_64.whl"
    assert f"\nVersion: {overlay.version}\n" in found["METADATA"]
    assert found["METADATA"].endswith("\n\nVersion: a line of the description.\n")
    assert found["WHEEL"].endswith("false\nTag: cp38-cp38-manylinux2014_x86_64\n")
    assert metadata.requirements(wheel) == ["protobuf<3.21", "protobuf (>=3.9.2)"]


def test_the_provenance_names_the_inputs(packed, miniature):
    provenance = json.loads(contents(packed())["samebits.json"])
    assert provenance["format"] == 1
    assert provenance["stock_wheel"]["sha256"] == digests.of_file(miniature)
    assert provenance["stock_wheel"]["pinned"] is True
    assert "crop-and-resize-grad" in [patch["name"] for patch in provenance["patch_set"]["patches"]]
    assert any(name.startswith("cuda-nvcc-12.1") for name in provenance["toolchain"]["packages"])


def test_a_patched_wheel_is_not_patched_again(samebits, packed):
    result = samebits("wheel", "--from-wheel", packed())
    assert result.code == 2
    assert "patched already" in result.err


def test_the_bytes_do_not_depend_on_the_clock(packed, monkeypatch):
    first = packed().read_bytes()
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert packed().read_bytes() == first

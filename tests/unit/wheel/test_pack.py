import json
import time
import zipfile

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator

from samebits.base import digests
from samebits.building.apply.tree import Tree
from samebits.building.pipeline.additions import LIBRARY
from samebits.building.pipeline.overlay import Overlay
from samebits.building.wheel.pack import pack
from samebits.building.wheel.provenance import Provenance
from samebits.model.release import metadata
from tests.support import MINIATURE, ROOT, assert_record_is_true, stock_of, write_miniature_wheel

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


def test_it_says_what_was_changed_and_carries_both_licenses(packed, miniature):
    found = contents(packed())
    assert "\nSummary: Changed by samebits" in found["METADATA"]
    assert found["licenses/samebits/LICENSE"] == (ROOT / "LICENSE").read_text()
    notice = found["licenses/samebits/NOTICE"]
    assert miniature.name in notice
    assert notice.endswith(
        f"Changed files:\n  tensorflow/__init__.py\n\nAdded files:\n  {LIBRARY}\n"
    )


@pytest.mark.parametrize("is_from_source", [False, True])
def test_the_bill_of_materials_is_valid_and_agrees_with_the_provenance(
    overlay, miniature, tmp_path, is_from_source
):
    version, patch_set = overlay.version, overlay.patch_set
    provenance = Provenance.of_overlay(version, patch_set, overlay.stock)
    hashes = {overlay.stock.sha256, *provenance.toolchain.packages.values()}
    if is_from_source:
        provenance = Provenance.of_source(
            version, patch_set, patch_set.patches[:2], "c0ffee", "decaf"
        )
        hashes.remove(overlay.stock.sha256)
    pack(miniature, tmp_path / overlay.filename, provenance, [], {})
    text = contents(tmp_path / overlay.filename)["sboms/samebits.cdx.json"]
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
    assert ("c0ffee" in text) == is_from_source

    parts = json.loads(text)["components"]
    listed = {one["content"] for part in parts for one in part.get("hashes", [])}
    assert listed == hashes | {patch.digest for patch in patch_set.patches}
    shipped = [part for part in parts if part.get("scope") != "excluded"]
    assert [part["purl"] for part in shipped if "purl" in part] == ["pkg:pypi/tensorflow@2.3.4"]


def test_a_patched_wheel_is_not_patched_again(samebits, packed):
    result = samebits("wheel", "--from-wheel", packed())
    assert result.code == 2
    assert "patched already" in result.err


def test_the_bytes_do_not_depend_on_the_clock(packed, monkeypatch):
    first = packed().read_bytes()
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert packed().read_bytes() == first

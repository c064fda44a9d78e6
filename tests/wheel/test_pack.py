import json
import time
import zipfile

import pytest

from samebits import digests
from samebits.apply.plan import Commit
from samebits.release.table import resolve
from samebits.render.patch_set import render_patch_set
from samebits.wheel import metadata
from samebits.wheel.pack import LIBRARY, pack
from tests.support import MINIATURE, assert_record_is_true

COMMITS = [
    Commit("First", {"tensorflow/__init__.py": "first", "tensorflow/kernel.h": "a source"}),
    Commit("Second", {"tensorflow/__init__.py": "second", "tensorflow/new.py": "new"}),
]


@pytest.fixture
def patch_set(project, miniature):
    return render_patch_set(project, resolve(project, "2.3"))


@pytest.fixture
def packed(patch_set, miniature, tmp_path):
    (tmp_path / "library").write_bytes(b"code")
    return lambda: pack(patch_set, miniature, COMMITS, tmp_path / "library", tmp_path)


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {
            name.rpartition(".dist-info/")[2]: archive.read(name).decode()
            for name in archive.namelist()
        }


def test_the_record_is_true(packed):
    assert_record_is_true(packed())


def test_only_python_and_the_library_are_laid_over_stock(packed):
    found = contents(packed())
    assert found["tensorflow/__init__.py"] == "second"
    assert found["tensorflow/new.py"] == "new"
    assert found[LIBRARY] == "code"
    assert "tensorflow/kernel.h" not in found
    assert found["LICENSE"] == MINIATURE["tensorflow-2.3.4.dist-info/LICENSE"]


def test_the_metadata_matches_the_name(packed, patch_set):
    wheel = packed()
    found = contents(wheel)
    assert wheel.name == f"tensorflow-{patch_set.version}-cp38-cp38-manylinux2014_x86_64.whl"
    assert f"\nVersion: {patch_set.version}\n" in found["METADATA"]
    assert found["METADATA"].endswith("\n\nVersion: a line of the description.\n")
    assert found["WHEEL"].endswith("false\nTag: cp38-cp38-manylinux2014_x86_64\n")
    assert metadata.requirements(wheel) == ["protobuf<3.21", "protobuf (>=3.9.2)"]


def test_the_provenance_names_the_inputs(packed, miniature):
    provenance = json.loads(contents(packed())["samebits.json"])
    assert provenance["format"] == 1
    assert provenance["stock_wheel"]["sha256"] == digests.of_file(miniature)
    assert provenance["patch_set"]["patches"][-1]["name"] == "crop-and-resize-grad"
    assert any(name.startswith("cuda-nvcc-12.1") for name in provenance["toolchain"]["packages"])


def test_the_bytes_do_not_depend_on_the_clock(packed, monkeypatch):
    first = packed().read_bytes()
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert packed().read_bytes() == first

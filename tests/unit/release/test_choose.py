"""Real pip, against an index on loopback."""

import os
import socket
from dataclasses import replace

import pytest

from samebits.base import digests
from samebits.base.errors import InputError, ToolError
from samebits.building.pipeline.overlay import Overlay
from samebits.building.wheel.provenance import Provenance
from samebits.model.release import choose
from samebits.model.release.stock import stock_wheel
from tests.support import stock_of, write_miniature_wheel


@pytest.fixture
def few_pythons(project):
    """Each Python that has no wheel costs a run of pip."""
    for lock in project.locks.glob("python-3.1*"):
        lock.unlink()


@pytest.fixture
def find(project, cache, index):
    def run(text, python=None, offline=False):
        return choose.from_index(project, replace(cache, offline=offline), text, python)

    return run


@pytest.mark.parametrize(
    ("text", "python", "line"),
    [("2.3", None, "2.3"), ("2.3.4", "3.8", "2.3"), ("tensorflow==1.14", None, "1.14")],
)
def test_a_pinned_wheel_needs_no_index(find, project, text, python, line):
    assert find(text, python, offline=True) == stock_of(project, line)


def test_another_release_is_unpinned_and_says_so(find, index, few_pythons, project, cache):
    wheel = index.publish("tensorflow-2.3.1", "37")
    stock = find("2.3.1")
    assert (stock.filename, stock.sha256) == (wheel.name, digests.of_file(wheel))
    overlay = Overlay.of(project, cache, stock)
    revision = overlay.patch_set.revision
    assert overlay.filename == f"tensorflow-2.3.1+{revision}-cp37-cp37m-manylinux2014_x86_64.whl"
    assert not Provenance.of_overlay(overlay.version, overlay.patch_set, stock).stock_wheel.pinned

    wheel.unlink()
    assert find("2.3.1", offline=True) == stock
    assert digests.of_file(stock_wheel(stock, replace(cache, offline=True))) == stock.sha256


def test_a_wheel_that_is_not_what_the_index_says_is_refused(find, index, cache):
    wheel = index.publish("tensorflow-2.3.1")
    wheel.write_bytes(wheel.read_bytes() + b"extra")
    with pytest.raises(ToolError, match=r"(?s)the index's hash.*Expected sha256"):
        find("2.3.1")
    assert list(cache.root.glob("stock/*")) == []


def test_channels_and_lines_take_the_newest_that_suits(find, index, few_pythons):
    for version in ("2.98.0", "2.98.1", "2.99.0rc1"):
        index.publish(f"tensorflow-{version}", "311", "manylinux_2_34_x86_64")
    index.publish("tf_nightly-2.99.0.dev1", "311")
    found = [str(find(text).name.version) for text in ("latest", "2.99", "nightly")]
    assert found == ["2.98.1", "2.99.0rc1", "2.99.0.dev1"]
    index.publish("tf_nightly-2.99.0.dev2", "311")
    assert str(find("nightly", offline=True).name.version) == "2.99.0.dev1"


def test_latest_is_never_an_older_release_for_an_older_python(find, index, few_pythons):
    index.publish("tensorflow-2.11.0", "37")
    index.publish("tensorflow-2.98.0", "39")
    with pytest.raises(InputError, match=r"latest, 2\.98\.0, has no wheel for Python 3\.7\."):
        find("latest", "3.7")
    index.publish("tensorflow-2.97.0", "311")
    assert str(find("latest").name.version) == "2.98.0"


def test_a_python_with_no_wheel_lists_those_with_one(find, index, few_pythons):
    index.publish("tensorflow-2.3.4", "37")
    with pytest.raises(InputError, match=r"no wheel for Python 3\.9\.\nIt has wheels for 3\.7\.$"):
        find("2.3", "3.9")


def test_a_dev_version_that_is_gone_offers_from_wheel(samebits, index, few_pythons):
    result = samebits("wheel", "2.2.0-dev20200428")
    assert result.code == 2
    assert "no Linux x86-64 wheel of tf-nightly 2.2.0.dev20200428" in result.err
    assert "--from-wheel FILE" in result.err


def test_an_index_that_is_down_is_not_taken_for_an_empty_one(find, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://someone:hunter2@127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("PIP_INDEX_URL", url)
        with pytest.raises(ToolError, match="Could not reach the index") as caught:
            find("2.3.1")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("version", ["2.3", "2.3.1", "latest"])
def test_offline_says_what_is_missing(samebits, version):
    result = samebits("wheel", version, "--offline")
    assert result.code == 3
    assert "This run is offline" in result.err
    assert "samebits fetch" in result.err


@pytest.mark.parametrize("text", ["3.8", "38", " Python3.8 ", "cp38", "3.8.10"])
def test_pythons_as_people_write_them(project, text):
    assert choose.python_version(project, text) == "3.8"


@pytest.mark.parametrize("text", ["3.6", "2.7", "3.1", "3", "pypy"])
def test_an_unknown_python_lists_the_known(project, text):
    with pytest.raises(InputError, match=r"Write one of 3\.7, 3\.8, 3\.9, 3\.10, "):
        choose.python_version(project, text)


def test_a_vendors_wheel_gets_a_label_of_its_own(project, cache, tmp_path):
    stem = "acme_tensorflow-2.3.1+acme.7"
    wheel = write_miniature_wheel(tmp_path / f"{stem}-cp38-cp38-linux_x86_64.whl", stem)
    overlay = Overlay.of(project, cache, choose.from_file(project, wheel))
    label = f"{overlay.patch_set.revision}.vendor.h{digests.of_file(wheel)[:10]}"
    assert overlay.filename == f"acme_tensorflow-2.3.1+{label}-cp38-cp38-linux_x86_64.whl"


def test_a_pinned_wheel_from_a_file_is_still_the_pinned_wheel(project, miniature):
    assert choose.from_file(project, miniature) == stock_of(project, "2.3")


@pytest.mark.parametrize("other", [["2.4"], ["2.3.1"], ["--python", "3.7"]])
def test_a_file_must_be_what_else_was_asked_for(samebits, miniature, other):
    result = samebits("wheel", "--from-wheel", miniature, *other)
    assert result.code == 2
    assert "is TensorFlow 2.3.4 for Python 3.8" in result.err


def test_our_own_wheel_on_the_index_is_not_taken_for_stock(find, index):
    index.publish("tensorflow-2.3.4", "37")
    index.publish("tensorflow-2.3.4+det.2", "37")
    assert str(find("2.3", "3.7").name.version) == "2.3.4"


def test_a_line_of_nightlies_is_not_the_release(find, index):
    index.publish("tf_nightly-2.3.0.dev20200601")
    assert find("tf-nightly==2.3.*").filename.startswith("tf_nightly-2.3.0.dev20200601-")


def test_an_answer_that_is_used_counts_as_used(find, index, cache):
    index.publish("tensorflow-2.3.1")
    find("2.3.1")
    note = cache.path("answers", "tensorflow-2.3.1-any.json")
    os.utime(note, (0, 0))
    find("2.3.1", offline=True)
    assert note.stat().st_mtime > 0

import json
import re
import zipfile

import pytest

from samebits.base import digests
from samebits.base.errors import InputError
from samebits.model.patchset.series import series
from samebits.model.release import choose
from samebits.model.release.stock import Stock
from samebits.validating.matrix.plan import Selection
from samebits.validating.matrix.run import Matrix
from samebits.validating.matrix.subject import Subject
from tests.support import stock_of, write_miniature_wheel

NAME = "tensorflow-2.3.4-cp38-cp38-manylinux2010_x86_64.whl"
COMMANDS = [["matrix"], ["gpu-kit"], ["simulate", "true"]]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("notes.txt", "is not a TensorFlow wheel"),
        ("six-1.16.0-py2.py3-none-any.whl", "is not a TensorFlow wheel: it is six"),
        (NAME.replace("manylinux2010_x86_64", "win_amd64"), "is for win_amd64"),
        (NAME.replace("manylinux2010", "macosx_10_14"), "is for macosx_10_14_x86_64"),
        (NAME.replace("2010_x86_64", "2014_aarch64"), "only Linux x86-64"),
        (NAME.replace("cp38", "cp36"), "is for cp36, and samebits needs"),
        (
            NAME.replace("2.3.4", "2.3.4+other"),
            "is named for 2.3.4+other, but contains tensorflow-2.3.4",
        ),
    ],
)
def test_a_file_of_the_wrong_kind_is_bad_input(samebits, tmp_path, command, name, message):
    result = samebits(command[0], "--wheel", write_miniature_wheel(tmp_path / name), *command[1:])
    assert result.code == 2
    assert message in result.err


def test_a_truncated_or_missing_file_is_bad_input(samebits, tmp_path):
    wheel = tmp_path / NAME
    assert "There is no file" in samebits("matrix", "--wheel", wheel).err
    wheel.write_bytes(write_miniature_wheel(wheel).read_bytes()[:500])
    assert "is damaged" in samebits("matrix", "--wheel", wheel).err
    head, name, tail = write_miniature_wheel(wheel).read_bytes().partition(b"/METADATA")
    wheel.write_bytes(head + name + b"\xff" * 8 + tail[8:])
    assert "is damaged" in samebits("matrix", "--wheel", wheel).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--wheel FILE"),
        (["2.3", "--wheel", "x"], "either"),
        *[(["2.3", "--shard", shard], "I/N") for shard in ("0/2", "3/2", "1", "a/b")],
        (["2.3", "--timeout", "nan"], "timeout"),
    ],
)
def test_bad_usage_is_refused_before_any_build(samebits, options, message):
    result = samebits("matrix", *options)
    assert result.code == 2
    assert message in result.err


def claiming(path, **patches):
    claims = [{"name": name, "ops": ops, "digest": "0" * 64} for name, ops in patches.items()]
    with zipfile.ZipFile(write_miniature_wheel(path), "a") as archive:
        text = json.dumps({"format": 1, "patch_set": {"patches": claims}})
        archive.writestr("tensorflow-2.3.4.dist-info/samebits.json", text)
    return path


def test_a_wheel_is_held_to_its_own_patches_or_else_to_all(project, tmp_path):
    older = claiming(tmp_path / NAME, **{"resize-nearest-grad": ["ResizeNearestNeighborGrad"]})
    assert Subject.of(project, older).ops == ["ResizeNearestNeighborGrad"]
    scope = Matrix.of(project, Subject.of(project, older), Selection(), gpus=[]).scope
    assert "(the wheel lacks crop-and-resize-grad)" in scope.filters
    assert {"AddN", "CropAndResizeGradBoxes"} < set(
        Subject.of(project, claiming(tmp_path / NAME)).ops
    )


def test_a_wheel_of_the_first_revision_keeps_its_control_and_its_own_cases(project, tmp_path):
    """Its provenance has no `pinned`, and its series had fewer shared patches."""
    pinned = stock_of(project, "2.3")
    patches = [
        {"name": patch.name, "ops": patch.manifest.ops, "digest": "0" * 64}
        for patch in series(project)
        if re.match("kernel-|overlay-|image-|(resize|crop).*-grad", patch.name)
    ]
    provenance = {
        "format": 1,
        "version": "2.3.4+det.1",
        "stock_wheel": {"filename": pinned.filename, "sha256": pinned.sha256},
        "patch_set": {"digest": "0" * 64, "patches": patches},
        "toolchain": {"digest": "0" * 64, "packages": {}},
    }
    with zipfile.ZipFile(write_miniature_wheel(tmp_path / NAME), "a") as archive:
        archive.writestr("tensorflow-2.3.4.dist-info/samebits.json", json.dumps(provenance))
    subject = Subject.of(project, tmp_path / NAME)
    assert (subject.stock, len(subject.ops)) == (pinned, 4)
    assert "add-n" in subject.lacks
    assert "op-support" not in subject.lacks


def test_a_vendors_control_must_be_in_the_cache_or_named(project, cache, tmp_path):
    vendors = write_miniature_wheel(tmp_path / NAME)
    gone = Stock(NAME, digests.of_file(vendors), "file")
    with pytest.raises(InputError, match="--control"):
        Subject.of(project, vendors, gone).control(project, cache)
    named = choose.from_file(project, vendors)
    assert Subject.of(project, vendors, named).control(project, cache).path == vendors


def test_a_patch_that_cannot_be_checked_is_refused(samebits, tmp_path):
    result = samebits("matrix", "--wheel", claiming(tmp_path / NAME, private=["AddN"]))
    assert result.code == 2
    assert "'private', which this samebits does not know" in result.err

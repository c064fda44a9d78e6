import json
import zipfile

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from packaging.metadata import Metadata
from packaging.version import Version

from samebits.base import files
from samebits.building.pipeline.addon import Addon
from samebits.building.pipeline.overlay import Overlay
from samebits.building.wheel.pack import pack_addon
from samebits.building.wheel.provenance import Provenance
from samebits.model.release.wheel_name import WheelName
from samebits.validating.matrix.subject import Subject
from tests.support import assert_record_is_true, stock_of, write_miniature_wheel


@pytest.fixture
def addon(project, cache, cached_miniature, tmp_path):
    overlay = Overlay.of(project, cache, stock_of(project, "2.3"))
    name = Addon(overlay).name
    provenance = Provenance.of_overlay(str(name.version), overlay.patch_set, overlay.stock)
    pack_addon(tmp_path / name.filename, provenance, {"samebits_tensorflow.pth": b""})
    return tmp_path / name.filename


@pytest.mark.parametrize(
    ("det", "own"),
    [
        ("2.22.0+det.4", "2.22.0.4"),
        ("2.3.4+det.12.private.h0a", "2.3.4.12+private.h0a"),
        ("2.4.0rc1+det.3", "2.4.0.3rc1"),
        ("2.23.0.dev20261202+det.0.edited.h1", "2.23.0.0.dev20261202+edited.h1"),
    ],
)
def test_its_version_is_tensorflows_and_then_the_revision(det, own):
    name = WheelName.of_addon(Version(det), ["manylinux2014_x86_64"])
    assert name.filename == f"samebits_tensorflow-{own}-py3-none-manylinux2014_x86_64.whl"
    assert str(name.as_det) == det


def test_it_is_a_valid_wheel_with_a_license_and_a_bill_of_materials(addon):
    assert_record_is_true(addon)
    with zipfile.ZipFile(addon) as archive:
        about = {n.partition("info/")[2]: archive.read(n).decode() for n in archive.namelist()}
    core = Metadata.from_email(about["METADATA"])
    assert (core.version, core.requires_dist) == (WheelName.of(addon.name).version, None)
    assert about["WHEEL"].endswith("\nTag: py3-none-manylinux2014_x86_64\n")
    assert "Apache License" in about["licenses/LICENSE"]
    assert "tensorflow-2.3.4-cp38" in about["licenses/NOTICE"]
    bill = about["sboms/samebits.cdx.json"]
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(bill) is None
    purls = [part.get("purl") for part in json.loads(bill)["components"]]
    assert "pkg:pypi/tensorflow@2.3.4" in purls


def test_it_is_tested_beside_the_wheel_that_it_was_built_for(project, cache, addon, miniature):
    subject = Subject.of(project, addon)
    wheels = subject.wheels(cache)
    assert (subject.release.version, subject.python, subject.lacks) == ("2.3.4", "3.8", ())
    assert (wheels.tensorflow.name, wheels.addon) == (miniature.name, addon)
    assert wheels.pins == subject.release.pins


def test_it_is_not_taken_for_a_tensorflow_nor_put_beside_another_release(samebits, addon, tmp_path):
    other = tmp_path / "tensorflow-2.3.1-cp38-cp38-manylinux2010_x86_64.whl"
    write_miniature_wheel(other, "tensorflow-2.3.1")
    for command, message in [
        (["audit", addon], "is an add-on"),
        (["wheel", "--from-wheel", addon], "is an add-on"),
        (["matrix", "--wheel", addon, "--control", other], "is for TensorFlow 2.3.4, and not"),
        (["matrix", "--addon", "--src", tmp_path], "not for a checkout"),
        (["publish", "2.3", "--addon", "--python", "3.7", "--index", "i"], "suits every Python"),
    ]:
        result = samebits(*command)
        assert (result.code, message in result.err) == (2, True), result.err


@pytest.mark.parametrize(
    "part",
    [
        '[[files]]\ninto = "tensorflow/python/team"\ntemplates = ["team.py"]',
        '[[edits]]\nfile = "tensorflow/__init__.py"\nafter = "VERSION"\ninsert = "TEAM = 1"',
    ],
)
def test_a_patch_that_changes_tensorflows_files_is_refused(samebits, miniature, tmp_path, part):
    manifest = f'format = 1\ntitle = "T"\nwhy = "W"\nroute = "overlay"\n{part}'
    files.write_all(tmp_path / "team", {"patch.toml": manifest, "team.py": ""})
    result = samebits("addon", "2.3", "--patches", tmp_path / "team")
    assert result.code == 2
    assert "The patch team writes tensorflow/" in result.err

import json
import zipfile
from pathlib import Path

import pytest

from samebits.base import digests
from samebits.building.render.patch_set import render_patch_set
from samebits.building.wheel.provenance import Provenance
from samebits.model.release.stock import Stock
from samebits.model.release.table import resolve
from samebits.validating.report import gate, storage
from tests import miniature
from tests.support import ROOT, write_miniature_wheel
from tests.unit.pr.names import NEAREST


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for name in ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "EMAIL", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / ".gitconfig").write_text("[user]\nname = The Sender\nemail = sender@example.com\n")
    return miniature.create_for_patching("new", tmp_path / "my tensorflow")


@pytest.fixture
def wheel(project, tmp_path):
    """A miniature wheel that claims today's patches, with a made-up report beside it."""
    release = resolve(project, "2.22")
    patch_set = render_patch_set(project, release)
    stem = f"tensorflow-{patch_set.version}"
    path = write_miniature_wheel(tmp_path / f"{stem}-cp311-cp311-linux_x86_64.whl", stem)
    provenance = Provenance.of_overlay(patch_set.version, patch_set, Stock.of_row(release.row))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(f"{stem}.dist-info/samebits.json", provenance.to_bytes())

    report = storage.read(ROOT / "tests/unit/report/format-1.json").model_dump(mode="json")
    report["wheel"] |= {"sha256": digests.of_file(path), "version": patch_set.version}
    report["scope"] |= {"filters": [], "shard": None, "planned_cells": 8}
    report["cases"] = [
        {"id": name, "group": name, "oracle": "stock", "needs_control": True, "exempt": []}
        for name in (NEAREST, "crop-and-resize-grad")
    ]
    report["cells"] = [
        {
            "id": f"{case['id']}/{device}/{axis}",
            "case": case["id"],
            "group": case["group"],
            "axis": axis,
            "device": device,
            "patched": {"status": "ok"},
            "stock": {"status": stock},
            "control_failed": stock != "ok",
        }
        for case in report["cases"]
        for device, axis, stock in [
            ("cpu", "rerun", "ok"),
            ("simulated-gpu", "rerun", "raised"),
            ("simulated-gpu", "process", "raised"),
            ("simulated-gpu", "oracle", "ok"),
        ]
    ]
    gate.path_beside(path).write_text(json.dumps(report))
    return path


@pytest.fixture
def prepare(samebits, checkout, wheel):
    def run(*options, patch=NEAREST, code=0):
        result = samebits("pr", "prepare", patch, "--src", checkout, "--wheel", wheel, *options)
        assert result.code == code, result.err
        result.description = Path("dist/pr", patch, "description.md")
        return result

    return run

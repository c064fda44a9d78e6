import errno
import json
import subprocess
from pathlib import Path

import pytest

from samebits import files
from samebits.patchset import revisions
from tests.support import ROOT, replace


def test_an_unknown_version_is_bad_input(samebits):
    result = samebits("wheel", "9.9")
    assert result.code == 2
    assert "Known versions: 2.3" in result.err
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("version", ["", "$(shell touch injected)", '"; touch injected; "', "-h"])
def test_make_passes_the_version_as_text(version):
    made = subprocess.run(
        ["make", "wheel", f"TF={version}"], cwd=ROOT, capture_output=True, text=True
    )
    assert made.returncode != 0
    assert "Known versions: 2.3" in made.stderr
    assert not (ROOT / "injected").exists()


def test_list_shows_each_range(samebits):
    assert "resize-bilinear-grad  <2.4  " in samebits("patches", "list").out
    listed = json.loads(samebits("patches", "list", "--tf", "2.21", "--json").out)["patches"]
    assert [patch["name"] for patch in listed if patch["ops"]] == [
        "resize-nearest-grad",
        "crop-and-resize-grad",
    ]


def test_show_gives_the_reason_and_the_anchors(samebits):
    assert "Fixed in 2.4" in samebits("patches", "show", "resize-bilinear-grad").out
    assert "function BaseSession._do_call" in samebits("patches", "show", "overlay-runtime").out


def test_show_suggests_a_name(samebits):
    result = samebits("patches", "show", "resize-nearest")
    assert result.code == 2
    assert "Did you mean 'resize-nearest-grad'?" in result.err


def test_render_writes_each_patch_and_the_workspace(samebits):
    assert samebits("render", "2.21", "--out", "out").code == 0
    (switch,) = Path("out").glob("02-overlay-runtime/**/switch_kernel.cc")
    assert "OpDeterminismRequired" in switch.read_text()
    assert '"crop-and-resize-grad"' in Path("out/bazel/BUILD").read_text()
    assert "enable_op_determinism" in Path("out/02-overlay-runtime/edits.json").read_text()


@pytest.mark.parametrize(("flags", "step"), [([], 1), (["--amend"], 0)])
def test_a_stale_revision_fails_until_it_is_locked(samebits, project, flags, step):
    before = revisions.read(project)
    assert samebits("patches", "check").code == 0
    replace(project.templates / "kernels/overlay/resize_bilinear_grad.cu", "GPU entry", "entry")
    stale = samebits("patches", "check", "--json")
    assert (stale.code, json.loads(stale.out)["stale"]) == (1, ["2.3"])

    samebits("patches", "lock", *flags)
    assert samebits("patches", "check").code == 0
    assert revisions.read(project)["2.3"].number == before["2.3"].number + step
    assert revisions.read(project)["2.21"] == before["2.21"]


def test_a_full_disk_is_explained(samebits, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(files, "write_all", full)
    result = samebits("render", "2.3")
    assert result.code == 3
    assert "Free some space" in result.err


def test_a_missing_git_is_explained(samebits, cached_miniature, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = samebits("apply", "2.3")
    assert result.code == 3
    assert "git is not on PATH" in result.err

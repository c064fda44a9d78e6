import errno
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from samebits.base import files
from samebits.model.patchset import revisions
from tests.support import ROOT, add_gap, replace


def test_an_unknown_version_is_bad_input(samebits):
    result = samebits("wheel", "1.2")
    assert result.code == 2
    assert "Supported versions: 1.14" in result.err
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("version", ["", '$(shell touch injected)"; touch injected; "', "-h"])
def test_make_passes_the_version_as_text(version):
    made = subprocess.run(
        ["make", "wheel", f"TF={version}"], cwd=ROOT, capture_output=True, text=True
    )
    assert made.returncode != 0
    assert (f"version {version!r}." if version else "TF=2.3 for make") in made.stderr
    assert not (ROOT / "injected").exists()


@pytest.mark.parametrize(
    ("variable", "message"),
    [
        ("PY", "Unknown Python 'a $(shell touch injected) `b`'"),
        ("SRC", "There is no folder a $(shell touch injected) `b`."),
        ("FROM_WHEEL", "There is no file a $(shell touch injected) `b`."),
        ("PATCHES", "/a $(shell touch injected) `b`, or in"),
    ],
)
def test_make_passes_its_other_variables_as_text(variable, message):
    command = ["make", "wheel", "TF=2.3", f"{variable}=a $(shell touch injected) `b`"]
    assert message in subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stderr
    assert not (ROOT / "injected").exists()


def test_make_ignores_a_shells_own_variables():
    env = os.environ | dict.fromkeys(["PY", "SRC", "PATCHES"], "something else")
    made = subprocess.run(["make", "wheel", "TF=0.1"], cwd=ROOT, env=env, capture_output=True)
    assert b"Unknown TensorFlow version" in made.stderr


def test_list_says_why_a_release_lacks_a_patch(samebits, project):
    replace(project.patches / "resize-nearest-grad/patch.toml", "ops =", 'tensorflow = "<2"\nops =')
    rows = [
        re.split("  +", row) for row in samebits("patches", "list", "--tf", "2.7").out.splitlines()
    ]
    statuses = dict(row[:2] for row in rows)
    assert statuses["resize-bilinear-grad"] == "fixed upstream in 2.7"
    assert statuses["resize-nearest-grad"] == "not applicable"
    assert statuses["crop-and-resize-grad"] == "applied"
    assert "newer than this samebits knows" in samebits("patches", "list", "--tf", "2.99").err


def test_list_shows_each_range(samebits):
    assert re.search("resize-bilinear-grad +<2.7 ", samebits("patches", "list").out)
    found = json.loads(samebits("patches", "list", "--tf", "2.7", "--json").out)
    ops = {patch["name"]: patch["ops"] for patch in found["patches"]}
    assert (ops["add-n"], ops["scatter-add"]) == (["AddN"], ["ResourceScatterAdd"])
    left_out = [patch["name"] for patch in found["left_out"]]
    assert "segment-sum" in left_out
    assert ops.keys().isdisjoint(left_out)


def test_the_docs_have_todays_table_of_ops(samebits):
    assert samebits("patches", "table").out in (ROOT / "docs/ops.md").read_text()


def test_the_table_says_where_each_op_is_patched_fixed_or_open(samebits, project):
    add_gap(project)

    def states(op, *lines):
        rows = json.loads(samebits("patches", "table", "--json").out)["rows"]
        return [[row["states"][line] for line in lines] for row in rows if op in row["ops"]]

    assert states("DenseBincount", "2.2", "2.3") == [[None, "patched"]]
    assert states("BiasAddGrad", "2.7", "2.8") == [["patched", "fixed upstream"]]
    assert states("Qr", "2.22", "2.23") == [["open", "fixed upstream"]]


def test_a_range_for_an_op_that_the_patch_lacks_is_refused(samebits, project):
    replace(project.patches / "bincount/patch.toml", "{ DenseBincount", "{ Dense")
    result = samebits("patches", "list")
    assert (result.code, "'op_ranges' names Dense," in result.err) == (2, True)


def test_show_gives_the_reason_and_the_anchors(samebits):
    assert "Pull request 39243" in samebits("patches", "show", "resize-bilinear-grad").out
    assert "before BaseSession._do_call" in samebits("patches", "show", "overlay-runtime").out


def test_show_says_which_upstream_text_each_anchor_matched(samebits, project):
    shown = samebits("patches", "show", "resize-bilinear-grad").out
    assert shown.count("upstream's text: matched ") == 3
    path = project.patches / "resize-bilinear-grad/patch.toml"
    path.write_text(re.sub(r"checked = .*\n", "", path.read_text(), count=1))
    assert "upstream's text: unchecked" in samebits("patches", "show", "resize-bilinear-grad").out


def test_show_suggests_a_name(samebits):
    result = samebits("patches", "show", "resize-nearest")
    assert result.code == 2
    assert "Did you mean 'resize-nearest-grad'?" in result.err


def test_render_writes_each_patch_and_the_workspace(samebits):
    assert samebits("render", "2.21", "--out", "out").code == 0
    (switch,) = Path("out").glob("03-overlay-runtime/**/switch_kernel.cc")
    assert "OpDeterminismRequired" in switch.read_text()
    assert '"crop-and-resize-grad"' in Path("out/bazel/BUILD").read_text()
    assert "_start_samebits" in Path("out/03-overlay-runtime/edits.json").read_text()
    assert "enable_op_determinism" in Path("out/03-overlay-runtime/hooks.txt").read_text()


@pytest.mark.parametrize(("flags", "step"), [([], 1), (["--amend"], 0)])
@pytest.mark.usefixtures("releases_up_to_2_7")
def test_a_stale_revision_fails_until_it_is_locked(samebits, project, flags, step):
    before = revisions.read(project)
    assert samebits("patches", "check").code == 0
    replace(project.patches / "resize-bilinear-grad/resize_bilinear_grad.cu", "GPU entry", "entry")
    stale = samebits("patches", "check", "--json")
    assert (stale.code, json.loads(stale.out)["stale"]) == (
        1,
        ["1.14", "1.15", "2.0", "2.1", "2.2", "2.3", "2.4", "2.5", "2.6"],
    )

    samebits("patches", "lock", *flags)
    assert samebits("patches", "check").code == 0
    assert revisions.read(project)["2.3"].number == before["2.3"].number + step
    assert revisions.read(project)["2.7"] == before["2.7"]


def test_check_can_try_the_patches_on_an_official_wheel(samebits, project, cached_miniature):
    assert "patches apply to TensorFlow 2.3.4." in samebits("patches", "check", "--tf", "2.3").out
    replace(
        project.libraries / "overlay-runtime/patch.toml", "def _running_from_pip_package", "nowhere"
    )
    missed = samebits("patches", "check", "--tf", "2.3")
    assert (missed.code, "does not apply to tensorflow/__init__.py" in missed.err) == (1, True)


def test_render_needs_no_index(samebits):
    assert "rendered-2.2.1+det." in samebits("render", "2.2.1", "--offline").out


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

"""What is in a pull request."""

import itertools
import json
import re
import statistics
import subprocess
import sys

import pytest

from samebits.building.source.checkout import Checkout
from samebits.model.patchset.series import find, series
from samebits.shipping.pr import style
from samebits.shipping.pr.change import Change
from tests import miniature
from tests.support import git, replace
from tests.unit.pr.names import BRANCH, CROP, HELPERS, IN_THE_MINIATURE, NEAREST

FOREIGN = re.compile(r"samebits|overlay|\bstock|\bpatch|\+det|x86|avx|#pragma", re.IGNORECASE)


@pytest.fixture
def changes(project, checkout):
    """Each from one master, which has the helpers, with its commit."""
    master, found = Checkout.in_folder(checkout), {}
    for name in IN_THE_MINIATURE:
        change = Change.of(project, find(project, name), master, 2026)
        found[name] = change, master.repository.commit(master.commit, [change.commit])
        if name == HELPERS:
            master = Checkout.at(master.repository, found[name][1], "master")
    return found


def test_each_is_small_and_in_upstreams_style(changes, checkout):
    sizes = {}
    for name, (change, commit) in changes.items():
        shown = git(checkout, "show", "--unified=0", "--format=%B", commit).splitlines()
        added = [line for line in shown if line.startswith("+") and not line.startswith("+++")]
        sizes[name] = len(added)
        assert [line for line in shown if FOREIGN.search(line)] == []
        assert [
            line for line in added if len(line) > 81 and not re.search("#(inc|if|def|end)", line)
        ] == []
        for path, text in change.files.items():
            before = change.master.read(path)
            if before is None:
                assert text.startswith("/* Copyright 2026 The TensorFlow Authors")
                assert style.formatted(path, text) == text
            elif path.endswith(".py"):
                ruff = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821", "-"]
                assert subprocess.run(ruff, input=text, text=True).returncode == 0
                # ROCm's error keeps its test.
                assert set(re.findall(r"def \w+", before)) <= set(re.findall(r"def \w+", text))
            else:
                assert text.count("Unimplemented") == before.count("Unimplemented")
    assert (sizes[NEAREST] <= 350, sizes["add-n"] <= 60) == (True, True)
    assert statistics.median(sizes.values()) <= 600


def test_two_from_one_master_do_not_conflict(changes, checkout):
    for (_, one), (_, other) in itertools.combinations(changes.values(), 2):
        git(checkout, "merge-tree", "--write-tree", one, other)


def test_a_call_comes_after_the_validation_and_rocm_keeps_its_error(changes):
    op = changes[NEAREST][0].files["tensorflow/core/kernels/image/resize_nearest_neighbor_op.cc"]
    marks = ["needs positive numbers", "#if TENSORFLOW_USE_ROCM", "Unimplemented", "Deterministic"]
    places = [op.rindex(mark) for mark in marks]
    assert places == sorted(places)
    rule = changes["add-n"][0].files["tensorflow/python/kernel_tests/math_ops/BUILD"]
    assert 'deps = [\n        "//tensorflow/python/eager:def_function",\n        "//ten' in rule


def test_those_that_the_miniature_lacks_are_known(project):
    offered = {
        one.name for one in series(project) if one.by_route("upstream").manifest.pull_request
    }
    assert offered - set(IN_THE_MINIATURE) == {"csr-matmul", "one-column-svd", "xla-gradients"}


def test_it_stacks_on_the_helpers_until_master_has_them(prepare, checkout):
    result = prepare(patch=CROP)
    assert f"It stacks on determinism/{HELPERS}" in result.out
    assert "Only the last commit is this change." in result.description.read_text()
    under = git(checkout, "rev-parse", f"determinism/{HELPERS}", "master").split()
    assert git(checkout, "rev-list", f"determinism/{CROP}^").split() == under

    git(checkout, "merge", "--quiet", f"determinism/{HELPERS}")
    replace(checkout / "tensorflow/core/kernels/gpu_sum_terms.cu.h", "never stored", "not kept")
    git(checkout, "commit", "--all", "--message", "Review")
    result = prepare(patch=CROP)
    assert git(checkout, "rev-parse", f"determinism/{CROP}^") == git(checkout, "rev-parse", "HEAD")
    assert "stacks on" not in result.out + result.description.read_text()
    assert "Upstream has changed tensorflow/core/kernels/gpu_sum_terms.cu.h" in result.err


@pytest.mark.parametrize("patch", [NEAREST, "add-n"])
def test_what_master_has_merged_is_refused(changes, prepare, checkout, patch):
    git(checkout, "merge", "--quiet", changes[patch][1])
    assert f"has {patch} already" in prepare(patch=patch, code=1).err


def test_a_patch_with_no_code_for_upstream_sends_the_wheels_gpu_kernels(project, checkout):
    (project.patches / NEAREST / "upstream/proposal.toml").unlink()
    table = '[pull_request]\ntitle = "T"\nproblem = "P"\napproach = "A"\n[stock]'
    replace(project.patches / NEAREST / "patch.toml", "[stock]", table)
    change = Change.of(project, find(project, NEAREST), Checkout.in_folder(checkout), 2026)
    assert "tensorflow/core/kernels/deterministic/gather_gpu.h" in change.files
    assert [path for path in change.files if "cpu" in path] == []


@pytest.mark.parametrize(
    ("patch", "code", "why"),
    [
        ("resize-bilinear-grad", 1, "already, in TensorFlow 2.7."),
        ("overlay-runtime", 1, "applies only to wheels"),
        ("image-gather", 1, "is shared code"),
        ("sparse-bincount", 1, "The pull request of bincount has"),
        ("resize-nearest", 2, "Did you mean"),
    ],
)
def test_what_upstream_would_not_take_is_refused(prepare, checkout, patch, code, why):
    assert why in prepare(patch=patch, code=code).err
    assert git(checkout, "branch", "--list", "determinism/*") == ""


def test_an_old_line_takes_no_pull_request(samebits, checkout, tmp_path):
    old = miniature.create_for_patching("old", tmp_path / "old")
    result = samebits("pr", "prepare", NEAREST, "--src", old)
    assert (result.code, "is TensorFlow 2.3.4" in result.err) == (2, True)


def test_it_shows_its_anchors_and_reminds_of_the_cla(prepare):
    out = prepare().out
    assert "upstream's text: matched theIArchitecture/tensorflow@802a41cf" in out
    assert "CLA as The Sender <sender@example.com>" in out
    assert json.loads(prepare("--json").out)["branch"] == BRANCH

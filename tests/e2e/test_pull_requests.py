"""Pull requests from the miniature checkout, which is not TensorFlow, on real evidence."""

import json
import sys
import zipfile
from dataclasses import replace

import pytest

from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.building.apply.anchors import apply_edit
from samebits.building.compile.flags import BazelFlags
from samebits.building.render.patch import render_patches
from samebits.building.source.checkout import Checkout, repository_in
from samebits.model.patchset.series import series
from samebits.shipping.pr import trial
from samebits.shipping.pr.branch import Branch
from samebits.shipping.pr.change import Change
from tests import miniature
from tests.support import NEWEST, git
from tests.wheels.harness import check, simulation, variables


@pytest.fixture(scope="module")
def checkout():
    folder = miniature.create_in_cache("new", "fork")
    git(folder, "config", "user.name", "A User")
    git(folder, "config", "user.email", "user@example.com")
    return folder


def test_a_branch_builds_and_passes_the_tests_that_it_adds(checkout, install, tmp_path):
    patch = "resize-nearest-grad"
    validated = install(NEWEST)
    assert "cells passed" in validated.matrix
    command = [sys.executable, "-m", "samebits", "pr", "prepare", patch, "--src", checkout]
    command += ["--wheel", validated.wheel, "--out", tmp_path, "--json"]
    tip = json.loads(check([*command, "--test"], env=variables()).stdout)["tip"]
    check(command)  # It keeps the result, since the branch has not moved.
    tree = git(checkout, "rev-parse", f"{tip}^{{tree}}")[:10]
    text = (tmp_path / patch / "description.md").read_text()
    assert f"(git tree {tree}), the 24 new tests pass, on a simulated GPU." in text
    assert "wheel, 0 of them pass." in text
    assert "has not been built" not in text


def test_the_other_pull_requests_merge_in_turn_and_pass_their_tests(checkout, install, tmp_path):
    """In one build, since each takes minutes."""
    project, validated = Project.own(), install(NEWEST)
    assert "cells passed" in validated.matrix
    git(checkout, "switch", "--create", "merged", "master")
    changes = []
    for patch in series(project):
        if patch.manifest.pull_request and patch.name != "resize-nearest-grad":
            changes.append(Change.of(project, patch, Checkout.in_folder(checkout), 2026))
            command = [sys.executable, "-m", "samebits", "pr", "prepare", patch.name]
            command += ["--src", checkout, "--base", "merged", "--wheel", validated.wheel]
            check([*command, "--out", tmp_path])
            git(checkout, "merge", "--ff-only", f"determinism/{patch.name}")
    edits = tuple(edit for change in changes for edit in change.patches[-1].edits)
    whole = replace(changes[-1], patches=[replace(changes[-1].patches[-1], edits=edits)])
    branch = Branch(repository_in(checkout), changes[-1].patch.name)
    tried = trial.run(project, Cache.of_user(), whole, branch, "3.11", BazelFlags())
    assert (len(changes), tried.passed, tried.control_passed) == (9, 30, 0)


def test_the_add_n_anchors_match_the_header_in_the_2_3_wheel(install):
    ours = install("2.3")
    (patch,) = (
        p for p in render_patches(Project.own(), ours.release, "source") if p.ops == ("AddN",)
    )
    text = (
        ours.python.parents[1]
        / f"lib/python3.8/site-packages/tensorflow/include/{patch.edits[-1].file}"
    ).read_text()
    for edit in patch.edits[1:]:
        text = apply_edit(text, edit)
    assert text.index("add_n_op.h") < text.index("deterministic::AddN") < text.index("reused_input")


def test_upstreams_own_test_of_the_crop_gradients_passes_on_a_gpu_once_edited(install, tmp_path):
    """The official wheel ships that file, so this is the real text."""
    ours = install(NEWEST)
    patches = {one.name: one for one in render_patches(Project.own(), ours.release, "upstream")}
    edit = patches["crop-and-resize-grad"].edits[-1]
    with zipfile.ZipFile(ours.wheel) as archive:
        edited = apply_edit(archive.read(edit.file).decode(), edit)
    (tmp_path / "edited.py").write_text(f"{edited}\nconfig.enable_op_determinism()\ntest.main()\n")
    command = [ours.python, tmp_path / "edited.py", "CropAndResizeOpTestBase.testGradRandomBoxes"]
    assert "Ran 1 test" in check(command, env=variables(**simulation(devices=1))).stderr

"""Pull requests from the miniature checkout, which is not TensorFlow, on real evidence."""

import json
import sys
import zipfile

import pytest

from samebits.apply.anchors import apply_edit
from samebits.project import Project
from samebits.render.patch import render_patches
from tests import miniature
from tests.support import NEWEST, git
from tests.wheels.harness import check, simulation, variables


@pytest.fixture(scope="module")
def checkout():
    folder = miniature.create_in_cache("new")
    git(folder, "config", "user.name", "A User")
    git(folder, "config", "user.email", "user@example.com")
    return folder


@pytest.mark.parametrize(
    ("patch", "tests"), [("resize-nearest-grad", 24), ("crop-and-resize-grad", 12)]
)
def test_a_branch_builds_and_passes_the_tests_that_it_adds(
    checkout, install, tmp_path, patch, tests
):
    validated = install(NEWEST)
    assert "cells passed" in validated.matrix
    command = [sys.executable, "-m", "samebits", "pr", "prepare", patch, "--src", checkout]
    command += ["--wheel", validated.wheel, "--out", tmp_path, "--json"]
    tip = json.loads(check([*command, "--test"], env=variables()).stdout)["tip"]
    check(command)  # It keeps the result, since the branch has not moved.
    tree = git(checkout, "rev-parse", f"{tip}^{{tree}}")[:10]
    text = (tmp_path / patch / "description.md").read_text()
    assert f"(git tree {tree}), the {tests} new tests pass, on a simulated GPU." in text
    assert "wheel, 0 of them pass." in text
    assert "has not been built" not in text


def test_upstreams_own_test_of_the_crop_gradients_passes_on_a_gpu_once_edited(install, tmp_path):
    """The official wheel ships that file, so this is the real text."""
    ours = install(NEWEST)
    edit = render_patches(Project.own(), ours.release, "upstream")[-1].edits[-1]
    with zipfile.ZipFile(ours.wheel) as archive:
        edited = apply_edit(archive.read(edit.file).decode(), edit)
    (tmp_path / "edited.py").write_text(f"{edited}\nconfig.enable_op_determinism()\ntest.main()\n")
    command = [ours.python, tmp_path / "edited.py", "CropAndResizeOpTestBase.testGradRandomBoxes"]
    assert "Ran 1 test" in check(command, env=variables(**simulation(devices=1))).stderr

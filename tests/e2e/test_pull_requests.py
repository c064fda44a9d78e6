"""Pull requests from the miniature checkout, which is not TensorFlow, on real evidence."""

import json
import sys
import zipfile
from dataclasses import replace

import pytest

from samebits import cli
from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.building.apply.anchors import apply_edit
from samebits.building.pipeline.target import Target
from samebits.building.render.patch import render_patches
from samebits.building.source.checkout import Checkout
from samebits.model.patchset.series import find
from samebits.shipping.pr import trial
from samebits.shipping.pr.change import Change
from tests import miniature
from tests.support import NEWEST, git, keep_only
from tests.support import replace as replace_text
from tests.unit.pr.names import IN_THE_MINIATURE, NEAREST
from tests.wheels.harness import check, simulation, variables


@pytest.fixture(scope="module")
def checkout():
    folder = miniature.create_in_cache("new", "fork")
    git(folder, "config", "user.name", "A User")
    git(folder, "config", "user.email", "user@example.com")
    return folder


def prepare(checkout, patch, out, *options):
    command = [sys.executable, "-m", "samebits", "pr", "prepare", patch, "--src", checkout]
    tip = json.loads(check([*command, "--out", out, "--json", *options], env=variables()).stdout)
    tree = git(checkout, "rev-parse", f"{tip['tip']}^{{tree}}")[:10]
    return tree, (out / patch / "description.md").read_text()


def test_a_branch_passes_the_tests_that_it_adds_beside_a_wheel_and_built_whole(checkout, tmp_path):
    tree, text = prepare(checkout, NEAREST, tmp_path)
    assert f"(git tree {tree}) were compiled with the headers of the official {NEWEST}" in text
    assert "The 24 new tests then pass, on a simulated GPU. Without them, 0 pass." in text
    assert "- A Bazel build of this branch" in text

    prepare(checkout, NEAREST, tmp_path, "--test")
    _, text = prepare(checkout, NEAREST, tmp_path)  # It keeps the result, since nothing has moved.
    assert f"(git tree {tree}), the 24 new tests pass, on a simulated GPU." in text
    assert "wheel, 0 of them pass." in text
    assert "Bazel build" not in text


def test_the_other_pull_requests_pass_their_tests(checkout):
    """In one library, since each test file takes seconds to start."""
    project, master, changes = Project.own(), Checkout.in_folder(checkout), []
    repository = master.repository
    for name in IN_THE_MINIATURE:
        # AddN's test needs the op's own GPU kernel, which the miniature lacks.
        if name not in (NEAREST, "add-n"):
            changes.append(Change.of(project, find(project, name), master, 2026))
            master = Checkout.at(
                repository, repository.commit(master.commit, [changes[-1].commit]), "all"
            )
    edits = tuple(edit for change in changes for edit in change.patches[-1].edits)
    whole = replace(
        changes[-1],
        patches=[replace(changes[-1].patches[-1], edits=edits)],
        files={path: text for change in changes for path, text in change.files.items()},
    )
    tried = trial.beside_a_wheel(Target(project, Cache.of_user()), whole, master)
    assert tried.passed == 31
    assert tried.control_passed <= 1  # Stock's bincount on the CPU may happen not to race.


def test_the_compile_check_finds_a_break_that_no_anchor_does(project, tmp_path, capsys):
    keep_only(project, "add-n")
    src = miniature.create_for_patching("old", tmp_path / "old")
    command = ["patches", "check", "--src", str(src), "--compile"]
    assert cli.run(command, project) == 0
    assert "files compile with the headers of tensorflow-2.3.4" in capsys.readouterr().out
    replace_text(project.patches / "add-n/patch.toml", "ctx->num_inputs()", "ctx->inputs_count()")
    assert cli.run(command, project) == 1
    assert "aggregate_ops.cc does not compile" in capsys.readouterr().err


def test_the_add_n_anchors_match_the_header_in_the_2_3_wheel(install):
    ours = install("2.3")
    (patch,) = (
        p for p in render_patches(Project.own(), ours.release, "source") if p.ops == ("AddN",)
    )
    include = next(ours.stock.glob("tensorflow/include"))
    text = (include / patch.edits[-1].formerly).read_text()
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

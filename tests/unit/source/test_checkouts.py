"""Real git, on the miniature checkouts."""

import json
import shutil
from pathlib import Path

import pytest

from samebits.base import files
from samebits.building.source.clone import pick_tag
from samebits.model.release.wanted import parse
from tests import miniature
from tests.support import functions, git, replace, snapshot

OUT = Path("a worktree")
CROP = "tensorflow/core/kernels/image/crop_and_resize_op.cc"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """At a path with spaces, for a user who has no git identity."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (tmp_path / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    return miniature.create_for_patching("new", tmp_path / "my tensorflow")


@pytest.fixture
def apply(samebits, checkout):
    return lambda src=checkout, out=OUT: samebits("apply", "--src", src, "--out", out)


def state(checkout):
    own = [(checkout / ".git" / name).read_bytes() for name in ("HEAD", "index", "config")]
    return snapshot(checkout), own, git(checkout, "rev-parse", "HEAD")


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("layout", "kernels", "ops"),
    [("old", "tensorflow/core/kernels", 11), ("new", "tensorflow/core/kernels/image", 3)],
)
def test_each_layout_gets_the_in_tree_form(apply, tmp_path, layout, kernels, ops):
    result = apply(miniature.create_for_patching(layout, tmp_path / layout))
    assert result.code == 0, result.err
    assert "upstream's text: matched graphcore/tensorflow@" in result.out
    assert (OUT / kernels / "BUILD").read_text().count("kernels/deterministic:") == ops
    for stem in ("crop_and_resize_op", "resize_nearest_neighbor_op"):
        text = (OUT / kernels / f"{stem}.cc").read_text()
        assert "Unimplemented" not in text
        assert text.index("InvalidArgument") < text.index("  deterministic::")
    assert [path for path, data in snapshot(OUT).items() if "overlay" in str(path)] == []
    assert git(OUT, "status", "--porcelain") == ""


def test_a_dirty_tree_is_untouched_and_is_told_so(apply, checkout):
    (checkout / CROP).write_text("staged")
    git(checkout, "add", CROP)
    (checkout / CROP).write_text("not staged")
    (checkout / "untracked").write_text("mine")
    before = state(checkout)
    result = apply()
    assert result.code == 0
    assert f"left out: {CROP}" in result.err
    assert state(checkout) == before


def test_commits_depend_on_no_user_folder_or_earlier_run(apply, checkout, tmp_path, monkeypatch):
    apply()
    first = git(OUT, "rev-parse", "HEAD")
    assert apply().code == 0
    assert git(OUT, "rev-parse", "HEAD") == first
    OUT.rename("moved")
    assert "`git worktree repair`" in apply().err
    git(checkout, "worktree", "prune")
    assert apply().code == 0
    assert git(OUT, "rev-parse", "HEAD") == first

    git(tmp_path, "clone", "--quiet", checkout, "other")
    hook = tmp_path / "other/.git/hooks/post-checkout"
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    before = state(checkout)
    with monkeypatch.context() as other_user:
        (tmp_path / ".gitconfig").write_text("[commit]\ngpgsign=true\n[core]\nautocrlf=true\n")
        other_user.setenv("GIT_AUTHOR_NAME", "Somebody")
        other_user.setenv("GIT_INDEX_FILE", str(checkout / ".git/index"))
        assert apply(tmp_path / "other", "second").code == 0
    assert git("second", "rev-parse", "HEAD") == first
    assert state(checkout) == before


@pytest.mark.parametrize("kind", ["shallow", "detached", "linked"])
def test_any_kind_of_checkout_gives_the_same_commits(apply, checkout, tmp_path, kind):
    git(checkout, "commit", "--allow-empty", "--message", "A second")
    git(tmp_path, "clone", "--quiet", checkout, "plain")
    apply(tmp_path / "plain", "plain")
    if kind == "linked":
        git(checkout, "worktree", "add", "--quiet", "--detach", tmp_path / kind)
    else:
        depth = ["--depth=1"] if kind == "shallow" else []
        git(tmp_path, "clone", "--quiet", *depth, checkout.as_uri(), kind)
    if kind == "detached":
        git(tmp_path / kind, "checkout", "--quiet", "--detach")
    assert apply(tmp_path / kind).code == 0
    assert git(OUT, "rev-parse", "HEAD") == git("plain", "rev-parse", "HEAD")


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_git_am_applies_the_series_and_line_endings_stay(samebits, apply, checkout, ending):
    for path, data in snapshot(checkout).items():
        (checkout / path).write_bytes(data.replace(b"\n", ending))
    git(checkout, "commit", "--all", "--allow-empty", "--message", "Line endings")
    apply()
    patched = (OUT / CROP).read_bytes()
    assert patched.count(b"\n") == patched.count(ending)

    Path("series").mkdir()
    Path("series/0999-mine.patch").write_text("mine")
    rendered = samebits("render", "--src", checkout, "--out", "series")
    assert Path("series/0999-mine.patch").exists()
    command = rendered.out.split("`")[-2].split()
    git(checkout, *command[1:], "--quiet", *sorted(Path.cwd().glob("series/00*")))
    assert git(checkout, "rev-parse", "HEAD^{tree}") == git(OUT, "rev-parse", "HEAD^{tree}")
    assert "patched already" in apply(out="again").err


def test_check_writes_nothing_and_shows_every_miss_with_the_closest_text(samebits, checkout):
    before = everything(checkout)
    passed = samebits("patches", "check", "--src", checkout, "--json")
    assert (passed.code, json.loads(passed.out)["version"]) == (0, "2.22.0")
    assert everything(checkout) == before

    replace(checkout / CROP, "class CropAndResizeGradBoxesOp", "class CropAndResizeBoxesGradOp")
    replace(
        checkout / CROP.replace("crop_and_resize_op.cc", "BUILD"), 'name = "resize_n', 'name = "n'
    )
    git(checkout, "commit", "--all", "--message", "Drift")
    missed = samebits("patches", "check", "--src", checkout)
    assert missed.code == 1
    assert ": CropAndResizeBoxesGradOp::ComputeAsync\n" in missed.err
    assert ": nearest_neighbor_op\n" in missed.err


@pytest.mark.parametrize(
    "then", [None, ["commit", "-am", "Mine"], ["commit", "-aCHEAD", "--amend"]]
)
def test_work_on_the_branch_is_never_lost(apply, project, then):
    apply()
    replace(project.libraries / "kernel-primitives/numeric.h", "Element types", "Changed")
    assert apply().code == 0
    assert "Changed" in (OUT / "tensorflow/core/kernels/deterministic/numeric.h").read_text()

    (OUT / CROP).write_text("mine")
    if then:
        git(OUT, *then)
    replace(project.libraries / "kernel-primitives/numeric.h", "Changed", "Changed again")
    assert (apply().code, apply(out="elsewhere").code) == (2, 2)
    assert (OUT / CROP).read_text() == "mine"


def test_somebody_elses_folder_is_not_made_a_worktree(apply, checkout):
    before = state(checkout)
    assert apply(out=checkout).code == 2
    assert state(checkout) == before
    assert git(checkout, "branch", "--list", "samebits/*") == ""


@pytest.mark.parametrize("command", [["apply"], ["wheel"], ["render"], ["patches", "check"]])
def test_what_is_no_checkout_gets_a_clear_error(samebits, checkout, tmp_path, command):
    def error(src):
        result = samebits(*command, "--src", src)
        assert result.code == 2
        return result.err

    other = tmp_path / "other"
    assert "There is no folder" in error(other)
    other.mkdir()
    assert "not the top of a git checkout" in error(other)
    assert "not the top of a git checkout" in error(checkout / "tensorflow")
    git(other, "init", "--quiet")
    assert "has no commit yet" in error(other)
    git(other, "commit", "--allow-empty", "--message", "Empty")
    assert "is not TensorFlow" in error(other)
    shutil.rmtree(checkout / ".git")
    assert "run `git init`" in error(checkout)
    assert list(Path().iterdir()) == []


def test_a_checkout_must_be_the_version_that_was_named(samebits, checkout):
    result = samebits("wheel", "2.3", "--src", checkout)
    assert result.code == 2
    assert "is TensorFlow 2.22.0, and not 2.3" in result.err


def test_a_sparse_partial_clone_is_checked_but_not_built(samebits, checkout, tmp_path):
    git(checkout, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--quiet", "--filter=blob:none", "--sparse", checkout.as_uri(), "thin")
    assert samebits("patches", "check", "--src", tmp_path / "thin").code == 0
    assert "is a partial clone" in samebits("wheel", "--src", tmp_path / "thin").err


def test_a_patch_that_changes_nothing_is_not_in_the_series(samebits, checkout, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "empty/patch.toml").write_text('format = 1\ntitle = "Nothing"\nwhy = "None."\n')
    samebits("render", "--src", checkout, "--patches", tmp_path / "empty", "--out", "series")
    assert {path.stat().st_size > 0 for path in Path("series").iterdir()} == {True}


def test_an_overlay_only_patch_is_left_for_the_wheel(samebits, project, checkout):
    path = project.patches / "resize-nearest-grad/patch.toml"
    path.write_text(path.read_text().partition("[[overrides.sites]]")[0])
    result = samebits("patches", "check", "--src", checkout, "--json")
    assert "resize-nearest-grad" not in json.loads(result.out)["patches"]
    assert "`samebits wheel --src` adds the rest" in samebits("render", "--src", checkout).out


def test_a_hook_that_misses_the_checkouts_python_is_found_before_the_build(samebits, checkout):
    files.write_all(checkout, {"tensorflow/python/framework/random_seed.py": functions("seed()")})
    git(checkout, "add", "--all")
    git(checkout, "commit", "--message", "A fork")
    result = samebits("patches", "check", "--src", checkout)
    assert (result.code, "the hook's function get_seed matches 0" in result.err) == (1, True)


def test_a_url_gives_the_tag_that_is_wanted_and_is_remembered_offline(samebits, checkout):
    def version(url, *options):
        result = samebits("patches", "check", "--json", "--src", url, *options)
        return json.loads(result.out)["version"] if result.code == 0 else result.err

    for old, new in [("2.22.0", "2.22.1"), ("2.22.1", "2.23.0")]:
        replace(checkout / "tensorflow/tf_version.bzl", old, new)
        git(checkout, "commit", "--all", "--message", new)
    git(checkout, "tag", "--annotate", "--message", "A release", "v2.22.1", "HEAD^")
    url = checkout.as_uri()
    assert "This run is offline" in version(url, "--offline")
    assert version(url) == "2.23.0"
    assert version(url, "--tf", "2.22") == "2.22.1"
    assert version(f"{url}#v2.22.0") == version(f"{url}/tree/v2.22.0") == "2.22.0"
    assert "has no tag for TensorFlow 2.2." in version(url, "--tf", "2.2")
    shutil.rmtree(checkout)
    assert version(url, "--tf", "2.22", "--offline") == "2.22.1"


@pytest.mark.parametrize(
    ("wanted", "tag"),
    [
        ("2.1", "v2.1.10"),
        ("2.10", "v2.10.0"),
        ("2.1.0rc1", "v2.1.0-rc1"),
        ("2.11", "v2.11.0-rc0"),
        ("latest", "v2.10.0"),
        ("2.2", None),
    ],
)
def test_tags_are_compared_as_versions(wanted, tag):
    tags = ["v2.1.0-rc1", "v2.1.10", "v2.1.9", "v2.1.11-rc0", "v2.10.0", "v2.11.0-rc0", "tflite-v1"]
    assert pick_tag(tags, parse(wanted)) == tag

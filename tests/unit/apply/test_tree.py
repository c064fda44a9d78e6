"""Real git, on a miniature wheel."""

from pathlib import Path

import pytest

from samebits.building.apply.tree import Tree
from tests.support import git, replace, snapshot

pytestmark = pytest.mark.usefixtures("cached_miniature")

TREE = Path("a tree")


def apply(samebits, folder=TREE):
    return samebits("apply", "2.3", "--out", folder)


def test_each_patch_is_one_commit(samebits):
    assert apply(samebits).code == 0
    trailers = git(TREE, "log", "--reverse", "--format=%(trailers:key=Patch,valueonly)", "stock..")
    listed = samebits("patches", "list", "--tf", "2.3").out.splitlines()[1:]
    assert trailers.split() == [line.split()[0] for line in listed if " applied " in line]
    assert git(TREE, "status", "--porcelain") == ""
    assert "_start_samebits()" in (TREE / "tensorflow/__init__.py").read_text()
    assert (TREE / "tensorflow/include/a, b.h").exists()
    assert not (TREE / "tensorflow/libtensorflow_framework.so.2").exists()


def test_the_exported_series_applies_with_git_am(samebits):
    apply(samebits)
    git(TREE, "checkout", "--quiet", "--detach", "stock")
    git(TREE, "am", *sorted(TREE.resolve().glob("series/*.patch")))
    assert git(TREE, "rev-parse", "HEAD^{tree}") == git(TREE, "rev-parse", "samebits^{tree}")


def test_commits_do_not_depend_on_the_user_or_the_folder(samebits, tmp_path, monkeypatch):
    apply(samebits)
    apply(samebits)
    with monkeypatch.context() as other_user:
        (tmp_path / ".gitconfig").write_text("[commit]\ngpgsign=true\n[core]\nautocrlf=true\n")
        other_user.setenv("HOME", str(tmp_path))
        other_user.setenv("GIT_AUTHOR_NAME", "Somebody")
        other_user.setenv("GIT_DIR", str(TREE.resolve() / ".git"))
        assert apply(samebits, "other").code == 0
    assert git("other", "rev-parse", "HEAD") == git(TREE, "rev-parse", "HEAD")


@pytest.mark.parametrize(("anchor", "count"), [("nowhere", 0), ("o", 4), ("pa", 2)])
def test_a_missed_anchor_is_named_and_touches_nothing(samebits, project, anchor, count):
    apply(samebits)
    before = snapshot(TREE), git(TREE, "rev-parse", "HEAD")
    replace(project.libraries / "kernel-primitives/numeric.h", "Element types", "Changed")
    replace(
        project.libraries / "overlay-runtime/patch.toml", "def _running_from_pip_package", anchor
    )

    result = apply(samebits)
    assert result.code == 1
    assert "overlay-runtime does not apply to tensorflow/__init__.py" in result.err
    assert f"anchor '{anchor}' matches {count} times" in result.err
    assert (snapshot(TREE), git(TREE, "rev-parse", "HEAD")) == before
    assert apply(samebits, "new").code == 1
    assert list(Path().iterdir()) == [TREE]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tensorflow/__init__.py", "tensorflow/absent.py", "no such file"),
        ('"tensorflow/python/_samebits"', '"tensorflow"', "already exists"),
    ],
)
def test_a_patch_neither_invents_nor_overwrites_a_file(samebits, project, old, new, message):
    replace(project.libraries / "overlay-runtime/patch.toml", old, new)
    result = apply(samebits)
    assert result.code == 1
    assert message in result.err


@pytest.mark.parametrize(
    "then", [None, ["commit", "-am", "Mine"], ["commit", "-aCHEAD", "--amend"]]
)
def test_a_users_work_is_never_lost(samebits, then):
    apply(samebits)
    (TREE / "tensorflow/__init__.py").write_text("mine")
    if then:
        git(TREE, *then)
    assert apply(samebits).code == 2
    assert (TREE / "tensorflow/__init__.py").read_text() == "mine"


@pytest.mark.parametrize("is_repository", [False, True])
def test_somebody_elses_folder_is_refused(samebits, is_repository):
    TREE.mkdir()
    (TREE / "notes").write_text("mine")
    if is_repository:
        git(TREE, "init", "--quiet")
    assert apply(samebits).code == 2
    assert snapshot(TREE) == {Path("notes"): b"mine"}


def test_a_title_stays_text(samebits, project):
    title = "--amend $(touch x) `id` # <b>"
    replace(project.libraries / "image-gather/patch.toml", "Add the ordered", title)
    assert title in apply(samebits).out


@pytest.mark.parametrize("damage", ["index.lock", "refs/heads/samebits.lock", "HEAD", "index"])
def test_a_tree_that_a_killed_git_left_is_not_usable(samebits, damage):
    apply(samebits)
    assert Tree(TREE).is_usable()
    (TREE / ".git" / damage).write_text("")
    assert not Tree(TREE).is_usable()

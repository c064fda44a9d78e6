"""Preparing again, with real git."""

import subprocess

import pytest

from tests.support import ROOT, git, replace, snapshot
from tests.unit.pr.names import BRANCH, HOSTILE, NEAREST

OP = "tensorflow/core/kernels/image/resize_nearest_neighbor_op.cc"


def move_master(checkout, old="size needs two numbers"):
    git(checkout, "switch", "--quiet", "master")
    replace(checkout / OP, old, "upstream's new words")
    git(checkout, "commit", "--all", "--message", "Drift")


def add_own(checkout, *options):
    git(checkout, "switch", "--quiet", BRANCH)
    replace(checkout / OP, "grads needs four dimensions", "my words")
    (checkout / "mine.bin").write_bytes(b"\0\xff\r\n")
    git(checkout, "add", "--all")
    git(checkout, "commit", "--message", "Mine\n\n# With a body.", *options)


def test_it_is_the_users_commit_on_master_and_touches_nothing_of_theirs(prepare, checkout):
    git(checkout, "switch", "--quiet", "--create", "elsewhere")
    git(checkout, "commit", "--allow-empty", "--message", "Not for upstream")
    (checkout / OP).write_text("dirty")
    before = snapshot(checkout), (checkout / ".git/index").read_bytes()
    prepare()
    assert (snapshot(checkout), (checkout / ".git/index").read_bytes()) == before
    who = git(checkout, "log", "--format=%an %ae, %cn", f"master..{BRANCH}")
    assert who == "The Sender sender@example.com, The Sender"


def test_with_no_identity_it_invents_none(prepare, tmp_path):
    (tmp_path / ".gitconfig").write_text("")
    assert "no identity" in prepare(code=2).err


def test_with_nothing_new_the_branch_stays(prepare, checkout, monkeypatch):
    prepare()
    first = git(checkout, "rev-parse", BRANCH)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2040-01-01T00:00:00Z")
    assert "Since it was last" not in prepare().out
    assert git(checkout, "rev-parse", BRANCH) == first


@pytest.mark.parametrize("is_checked_out", [False, True])
def test_when_master_moves_the_users_commits_follow(prepare, checkout, is_checked_out):
    prepare()
    add_own(checkout, "--date=2020-02-02T00:00:00Z")
    git(checkout, "commit", "--allow-empty", "--message", "Empty")
    described = ["log", "--format=%an %aI %B", "-2", BRANCH]
    mine = git(checkout, *described)
    for _ in range(2):
        move_master(checkout, "size needs")
        if is_checked_out:
            git(checkout, "switch", "--quiet", BRANCH)
        result = prepare()
        assert git(checkout, "rev-parse", f"{BRANCH}~3") == git(checkout, "rev-parse", "master")
        assert git(checkout, *described) == mine
        assert git(checkout, "status", "--porcelain") == ""
    assert "Since it was last prepared:\n1:  " in result.out
    assert "does not cover the later commit" in result.description.read_text()
    git(checkout, "switch", "--quiet", BRANCH)
    assert (checkout / "mine.bin").read_bytes() == b"\0\xff\r\n"
    for words in ("my words", "upstream's new words", "functor::Deterministic"):
        assert words in (checkout / OP).read_text()


@pytest.mark.parametrize(
    ("kind", "why"),
    [
        ("amended", "was rewritten"),
        ("conflict", "no longer applies"),
        ("merge", "has a merge"),
        ("dirty", "uncommitted changes"),
    ],
)
def test_what_cannot_be_replayed_is_refused_and_kept(prepare, checkout, kind, why):
    prepare()
    add_own(checkout, *["--amend"] * (kind == "amended"))
    move_master(checkout, *["grads needs four dimensions"] * (kind == "conflict"))
    git(checkout, "switch", "--quiet", BRANCH)
    if kind == "merge":
        git(checkout, "merge", "--quiet", "--no-edit", "master")
    if kind == "dirty":
        (checkout / OP).write_text("mine")
    before = git(checkout, "for-each-ref"), snapshot(checkout)
    assert why in prepare(code=2).err
    assert (git(checkout, "for-each-ref"), snapshot(checkout)) == before

    git(checkout, "branch", "--move", BRANCH, "kept")
    prepare()


def test_a_branch_that_is_being_rebased_is_left(prepare, checkout):
    prepare()
    move_master(checkout)
    git(checkout, "-c", "sequence.editor=sed -i s/pick/edit/", "rebase", "-i", f"{BRANCH}^", BRANCH)
    assert "is being rebased" in prepare(code=2).err


def test_a_branch_of_the_users_with_that_name_is_left(prepare, checkout):
    git(checkout, "branch", BRANCH)
    assert "was not made by samebits" in prepare(code=2).err


def test_master_may_be_named(prepare, checkout):
    git(checkout, "branch", "--move", "master", "trunk")
    assert "--base" in prepare(code=2).err
    assert "has no --all." in prepare("--base=--all", code=2).err
    prepare("--base", "trunk")


def test_a_title_stays_text(prepare, checkout, tmp_path):
    prepare(f"--title={HOSTILE}")
    prepare()
    assert git(checkout, "log", "-1", "--format=%s", BRANCH) == HOSTILE
    assert list(tmp_path.rglob("injected")) == []
    for bad in ("two\nlines", "x" * 257, " "):
        assert "title must be one line" in prepare(f"--title={bad}", code=2).err


def test_make_passes_its_variables_as_text(checkout):
    command = ["make", "pr", f"PATCH={NEAREST}", f"SRC={checkout}", f"BASE={HOSTILE}"]
    made = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert f"has no {HOSTILE}." in made.stderr
    assert not (ROOT / "injected").exists()

"""A bare repository is the fork, and a fake on loopback is GitHub."""

import io
import json
import os
from pathlib import Path

import pytest

from samebits.base.errors import InputError, ToolError
from samebits.building.apply.repository import Repository
from samebits.shipping.pr.branch import Branch
from samebits.shipping.pr.fork import Fork
from samebits.shipping.pr.github import GitHub
from tests.support import git
from tests.unit.pr.fake_github import TOKEN, FakeGitHub, serving
from tests.unit.pr.names import BRANCH, HOSTILE, NEAREST

RECORD = Path("dist/pr", NEAREST, "pull-request.json")


@pytest.fixture
def fork(checkout, tmp_path):
    """Its remote has the URL of a real fork, which git is told to find in a folder."""
    git(tmp_path, "clone", "--quiet", "--bare", checkout, "fork.git")
    url = "git@github.example:sender/tensorflow.git"
    git(checkout, "remote", "add", "origin", "https://github.example/tensorflow/tensorflow")
    git(checkout, "remote", "add", "mine", url)
    git(checkout, "config", f"url.{tmp_path}/nowhere.insteadOf", "https://github.example/")
    git(checkout, "config", f"url.{tmp_path}/fork.git.insteadOf", url)
    return tmp_path / "fork.git"


@pytest.fixture
def github(fork, monkeypatch):
    with serving(FakeGitHub(lambda branch: git(fork, "branch", "--list", branch))) as fake:
        monkeypatch.setenv("GITHUB_API_URL", fake.url)
        monkeypatch.setenv("GH_ENTERPRISE_TOKEN", TOKEN)
        yield fake


@pytest.fixture
def send(samebits, prepare, github):
    prepare()

    def run(*options, code=0, yes=True):
        result = samebits("pr", "send", NEAREST, *options, *["--yes"] * yes)
        assert result.code == code, result.err
        assert os.environ.get("GH_ENTERPRISE_TOKEN", TOKEN) not in result.out + result.err
        return result

    return run


def tip(repository):
    return git(repository, "for-each-ref", "--format=%(objectname)", f"refs/heads/{BRANCH}")


def test_it_opens_a_draft_and_then_updates_it(send, prepare, checkout, fork, github):
    assert "Opened https://github.example/" in send().out
    assert tip(fork) == tip(checkout)
    (pull,) = github.pulls
    assert (pull["draft"], pull["base"], pull["head"]) == (True, "master", f"sender:{BRANCH}")

    git(checkout, "commit", "--allow-empty", "--message", "Master moves")
    prepare(f"--title={HOSTILE}").description.write_text("My own words")
    git(checkout, "reflog", "expire", "--expire=all", "--all")
    assert json.loads(send("--json").out)["opened"] is False
    assert tip(fork) == tip(checkout)
    assert [(pull["title"], pull["body"]) for pull in github.pulls] == [(HOSTILE, "My own words")]


@pytest.mark.parametrize("answer", ["n\n", "\n", "", "y\n"])
def test_nothing_is_sent_unless_it_is_confirmed(send, fork, github, monkeypatch, answer):
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    agreed = answer == "y\n"
    assert "open a draft pull request" in send(yes=False, code=0 if agreed else 2).err
    assert (bool(tip(fork)), bool(github.pulls)) == (agreed, agreed)


def somebody_pushes(fork):
    theirs = git(fork, "commit-tree", "-p", BRANCH, "-m", "A maintainer's", f"{BRANCH}^{{tree}}")
    git(fork, "update-ref", f"refs/heads/{BRANCH}", theirs)
    return theirs


def test_a_commit_of_somebody_elses_is_not_pushed_over(send, prepare, checkout, fork):
    send()
    theirs = somebody_pushes(fork)
    git(checkout, "fetch", "--quiet", "mine")  # This would defeat a lease that names no commit.
    assert f"your branch lacks:\n  {theirs[:7]} A maintainer's\n" in send(code=2).err
    assert tip(fork) == theirs

    git(checkout, "branch", "--force", BRANCH, theirs)
    git(checkout, "commit", "--allow-empty", "--message", "Master moves")
    prepare()
    send()
    assert git(fork, "log", "-1", "--format=%s", BRANCH) == "A maintainer's"

    # That the branch once had it is not enough.
    git(checkout, "branch", "--force", BRANCH, f"{BRANCH}^")
    prepare()
    assert "A maintainer's" in send(code=2).err
    send(f"--replace={tip(fork)}")
    assert tip(fork) == tip(checkout)


def test_a_commit_that_was_never_fetched_is_named(send, fork):
    send()
    somebody_pushes(fork)
    assert "A maintainer's" in send(code=2).err


def test_the_users_own_commits_on_master_are_shown(send, prepare, checkout):
    git(checkout, "fetch", "--quiet", "mine")
    git(checkout, "commit", "--allow-empty", "--message", "Private")
    assert "Private" in prepare().err
    assert "Private" in send().err


def test_the_lease_holds_against_a_push_after_it_was_taken(send, checkout, fork):
    send()
    mine = Fork.of(Branch(Repository(checkout, has_users_settings=True), NEAREST), None, "Sender")
    lease = mine.lease(mine.branch.current(), None)
    theirs = somebody_pushes(fork)
    with pytest.raises(ToolError, match="stale info"):
        mine.push(tip(checkout), lease)
    assert tip(fork) == theirs


def test_only_what_was_prepared_is_sent(send, prepare, checkout, fork):
    RECORD.write_text(RECORD.read_text().replace('"failed_trial": false', '"failed_trial": true'))
    prepare("--title", "No mend")
    assert "failed its last build" in send(code=1).err
    RECORD.write_text(RECORD.read_text().replace('"failed_trial": true', '"failed_trial": false'))
    git(checkout, "branch", "--force", BRANCH, "master")
    assert "has moved since" in send(code=2).err
    RECORD.unlink()
    assert "There is no prepared pull request" in send(code=2).err
    assert tip(fork) == ""


SPENT = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "3723"}
EXISTS = {"message": "Validation Failed", "errors": [{"code": "custom", "message": "It exists."}]}


def test_each_refusal_is_explained_and_sending_again_recovers(send, fork, github, monkeypatch):
    with monkeypatch.context() as wrong:
        wrong.setenv("GH_ENTERPRISE_TOKEN", "ghp_expired")
        assert "401: Bad credentials\nThe token is wrong" in send(code=2).err
    assert tip(fork) == ""
    for method, reply, code, said in [
        ("GET", (403, SPENT, {"message": "API rate limit exceeded"}), 3, "after 01:02:03 UTC"),
        ("POST", (429, {"retry-after": "17"}, {"message": "Slow down"}), 3, "in 17 seconds"),
        ("POST", (403, {}, {"message": "A secondary rate limit"}), 3, "in 60 seconds"),
        ("POST", (403, {}, {"message": f"Not for {TOKEN}"}), 2, "allowed to write"),
        ("POST", (422, {}, EXISTS), 2, "422: Validation Failed: It exists."),
        ("POST", (502, {}, "<html>"), 3, "502: no reason"),
        ("GET", (200, {}, "<html>"), 3, "in GitHub's format"),
    ]:
        github.replies[method] = reply
        assert said in send(code=code).err
    assert "404" in send("--repo", "nobody/tensorflow", code=2).err
    send()
    assert len(github.pulls) == 1


def test_a_fork_that_github_does_not_know_is_a_422(send, checkout, tmp_path):
    git(tmp_path, "init", "--quiet", "--bare", "other.git")
    assert "head is invalid" in send("--fork", tmp_path / "other.git", code=2).err
    assert "itself" in send("--fork", "origin", code=2).err
    git(checkout, "remote", "remove", "mine")
    assert "0 remotes that belong to sender" in send(code=2).err


@pytest.mark.parametrize(
    ("api", "token"),
    [
        ("https://api.github.com", "public"),
        ("https://API.GitHub.com:443", "public"),
        ("https://api.example.ghe.com", "public"),
        ("https://github.example/api/v3", "enterprise"),
        ("https://api.github.com.example", "enterprise"),
        ("https://notgithub.com", "enterprise"),
        ("http://127.0.0.1:1", "enterprise"),
    ],
)
def test_each_token_is_chosen_only_for_its_own_host(monkeypatch, api, token):
    monkeypatch.setenv("GH_TOKEN", "public")
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "enterprise")
    assert GitHub.of(api, "a/b").token == token


def test_the_token_may_be_ghs_and_never_goes_in_the_clear(tmp_path, monkeypatch):
    for name in ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("GITHUB_TOKEN", "public")
    with pytest.raises(InputError, match="no token for github"):
        GitHub.of("https://api.github.example", "a/b")
    (tmp_path / "gh").write_text('#!/bin/sh\necho "$1,$2,$3"\n')
    (tmp_path / "gh").chmod(0o755)
    token = GitHub.of("https://api.github.example", "a/b").token
    assert token == "auth,token,--hostname=github.example"
    with pytest.raises(InputError, match="not an API's URL"):
        GitHub.of("http://[::1", "a/b")
    with pytest.raises(InputError, match="must be an https URL"):
        GitHub.of("http://api.github.example", "a/b")

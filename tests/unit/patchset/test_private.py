"""--patches DIR."""

import json
from pathlib import Path

import pytest

from samebits.model.patchset import revisions

MANIFEST = """\
format = 1
title = "Greet"
why = "A team wants it."
requires = [{requires}]

[[files]]
into = "tensorflow/python/{name}"
templates = ["greeting.py.j2"]
"""


def write_patch(folder, requires='"overlay-runtime"'):
    folder.mkdir(parents=True)
    (folder / "patch.toml").write_text(MANIFEST.format(name=folder.name, requires=requires))
    (folder / "greeting.py.j2").write_text('LINE = "{{ release.line }}"\n')
    return folder


def names(samebits, *options):
    listed = samebits("patches", "list", "--json", *options)
    assert listed.code == 0, listed.err
    return [patch["name"] for patch in json.loads(listed.out)["patches"]]


def test_they_follow_ours_by_name_or_by_their_own_series(samebits, monkeypatch):
    ours = names(samebits)
    for name in ("b", "a"):
        write_patch(Path("our team", name))
    assert names(samebits, "--patches", "our team") == [*ours, "a", "b"]
    assert names(samebits, "--patches", "our team/b") == [*ours, "b"]
    Path("our team/series.toml").write_text('format = 1\npatches = ["b", "a"]\n')
    monkeypatch.setenv("SAMEBITS_PATCHES", "our team")
    assert names(samebits) == [*ours, "b", "a"]


@pytest.mark.usefixtures("releases_up_to_2_7")
def test_they_are_applied_under_a_label_of_their_own(samebits, project, cached_miniature):
    def version():
        checked = samebits("patches", "check", "--json", "--patches", "team")
        assert checked.code == 0
        return next(v for v in json.loads(checked.out)["versions"] if v.startswith("2.3."))

    folder = write_patch(Path("team/greet"))
    first = version()
    assert first.startswith(f"2.3.4+det.{revisions.read(project)['2.3'].number}.private.h")
    assert samebits("apply", "2.3", "--patches", "team", "--out", "tree").code == 0
    assert Path("tree/tensorflow/python/greet/greeting.py").read_text() == 'LINE = "2.3"\n'
    (folder / "greeting.py.j2").write_text("CHANGED = 1\n")
    assert version() != first


@pytest.mark.parametrize(
    ("name", "requires", "message"),
    [
        ("image-gather", "", "image-gather is taken"),
        ("My Patch", "", "name a patch's folder like"),
        ("greet", '"overlay-runtim"', "Did you mean 'overlay-runtime'"),
        (None, "", "There is no patch.toml in"),
    ],
)
def test_a_mistake_is_explained(samebits, name, requires, message):
    if name:
        write_patch(Path("team", name), requires)
    result = samebits("patches", "list", "--patches", "team")
    assert result.code == 2
    assert message in result.err

"""--patches DIR."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from samebits.base.errors import SamebitsError
from samebits.building.pipeline.target import Target
from samebits.model.patchset import revisions
from samebits.model.patchset.series import left_out, series
from samebits.model.release.table import resolve
from tests import support

STORED = Path(__file__).with_name("stored") / "private-patches"
GENERATED_OPS = '''
def l2_loss(t, name=None):
  """
  Args:
    t: A `Tensor`. Must be one of the following types: `half`, `float32`.
  Returns:
  """
L2Loss = tf_export("raw_ops.L2Loss")(_ops.to_raw_op(l2_loss))
def tile(input, multiples, name=None):
  """
  Args:
    input: A `Tensor`.
    multiples: A `Tensor`. Must be one of the following types: `int32`.
  Returns:
  """
Tile = tf_export("raw_ops.Tile")(_ops.to_raw_op(tile))
'''
MANIFEST = """\
format = 1
title = "Greet"
why = "A team wants it."
requires = [{requires}]

[[files]]
into = "tensorflow/python/{name}"
templates = ["greeting.py.j2"]
"""


@pytest.fixture(autouse=True)
def _ops_in_the_miniature(monkeypatch):
    monkeypatch.setitem(support.MINIATURE, "tensorflow/python/ops/gen_nn_ops.py", GENERATED_OPS)


@pytest.fixture
def team(project, tmp_path):
    """The project, with a copy of the stored private patches."""
    return replace(project, private=(shutil.copytree(STORED, tmp_path / "team"),))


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


def test_the_stored_sample_is_still_accepted(samebits, cached_miniature):
    checked = samebits("patches", "check", "--json", "--patches", STORED)
    assert (checked.code, checked.err) == (0, "")
    assert json.loads(checked.out)["wheels"] == [cached_miniature.name]


@pytest.mark.parametrize(
    ("text", "is_left_out"),
    [("==2.3", False), ("<=2.3", False), (">2.3", True), ("!=2.3", True), ("==2.3.0", True)],
)
def test_a_minor_version_stands_for_all_of_its_releases(team, text, is_left_out):
    support.replace(team.private[0] / "l2-loss/patch.toml", ">=2.3,<2.5", text)
    said = list(left_out(team, resolve(team, "2.3"), "overlay"))
    assert [f'tensorflow = "{text}"' in one for one in said] == [True] * is_left_out


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("upstream =", 'op_ranges = { L2Loss = ">=2.4" }\nupstream =', "leaves out L2Loss"),
        ("into =", 'tensorflow = "==2.4"\ninto =', "leaves out l2_loss_takeover.cc"),
    ],
)
def test_a_part_that_a_version_lacks_is_named(team, old, new, message):
    support.replace(team.private[0] / "l2-loss/patch.toml", old, new)
    assert [message in one for one in left_out(team, resolve(team, "2.3"), "overlay")] == [True]


def test_a_key_that_was_appended_to_the_last_table_is_told_where_to_go(team):
    support.replace(team.private[0] / "l2-loss/patch.toml", "into =", "can_skip = true\ninto =")
    with pytest.raises(SamebitsError, match="Move it above"):
        series(team)


def test_what_a_build_lacks_is_named(team):
    (team.private[0] / "l2-loss/unlisted.cc").touch()
    release = resolve(team, "2.3")
    (file,) = left_out(team, release, "overlay")
    assert "unlisted.cc is left out of the build" in file
    assert "nothing for a build from a source checkout" in next(left_out(team, release, "source"))


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("new/Patch.toml", "Rename it to patch.toml"),
        ("ops/new/patch.toml", "too deep"),
        ("new/manifest.toml", "Rename it"),
        ("new/cases.toml", "Give it a patch.toml"),
    ],
)
def test_a_manifest_that_would_be_ignored_is_refused(team, path, message):
    (team.private[0] / path).parent.mkdir(parents=True)
    (team.private[0] / path).touch()
    with pytest.raises(SamebitsError, match=message):
        series(team)


@pytest.mark.parametrize(
    ("files", "old", "new", "message"),
    [
        ("l2-loss/patch.toml", ">=2.3,<2.5", ">=2.5,<2.3", "no TensorFlow release is >=2.5,<2.3"),
        ("team-banner/patch.toml", ">=2.1", "==2.31", "no TensorFlow release is ==2.31"),
        ("team-banner/patch.toml", "_from_pip", "_from_pyp", "matches 0 times"),
        ("l2-loss/*.toml", '"L2Loss"', '"L2loss"', "no op L2loss. Did you mean 'L2Loss'"),
        ("l2-loss/cases.toml", "{ count", "{ cuont", "no size 'cuont'. Did you mean 'count'"),
        ("l2-loss/cases.py", '{"t"', '{"x"', "passes 'x', which L2Loss does not take"),
    ],
)
def test_a_misspelling_is_found_without_a_build(
    team, cache, cached_miniature, files, old, new, message
):
    for path in team.private[0].glob(files):
        support.replace(path, old, new)
    with pytest.raises(SamebitsError, match=message):
        Target(team, cache, "2.3").route().check()


def test_a_new_patch_passes_its_check_or_says_what_to_fill_in(
    samebits, project, cache, cached_miniature
):
    def check(name):
        with_it = replace(project, private=(Path(name).resolve(),))
        return [patch.name for patch in Target(with_it, cache, "2.3").route().check().patches]

    assert samebits("patches", "new", "l2", "--op", "L2Loss").code == 0
    assert check("l2")[-1] == "l2"
    assert "exists already" in samebits("patches", "new", "l2", "--op", "L2Loss").err
    assert "already overrides AddN" in samebits("patches", "new", "add", "--op", "AddN").err
    assert "fill in multiples" in samebits("patches", "new", "tile", "--op", "Tile").out
    with pytest.raises(SamebitsError, match="does not pass multiples"):
        check("tile")


def test_a_new_patch_of_ours_joins_the_series(samebits, cached_miniature):
    before = names(samebits)
    assert samebits("patches", "new", "l2", "--op", "L2Loss", "--series").code == 0
    assert names(samebits) == [*before, "l2"]

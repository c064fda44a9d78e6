import pytest
from packaging.version import Version

from samebits.base.errors import InputError
from samebits.base.toolchain.lock import locked_pythons
from samebits.building.render.patch_set import render_patch_set
from samebits.model.release.table import releases, resolve, rows
from samebits.model.release.wheel_name import WheelName
from tests.support import NEWEST


def test_every_line_has_a_row_and_all_but_the_nightly_a_pin(project):
    table = rows(project)
    minors = range(Version(NEWEST).minor + 2)
    assert [row.line for row in table] == ["1.14", "1.15", *(f"2.{minor}" for minor in minors)]
    for release in releases(project)[:-1]:
        assert release.line == release.row.line
        assert WheelName.of(release.row.wheel).python in locked_pythons(project)


def test_a_row_inherits_what_it_does_not_state(project):
    pins = {line: resolve(project, line).pins for line in ("2.5", "2.14", "2.21")}
    assert pins == {"2.5": ("protobuf<3.21",), "2.14": ("numpy<2",), "2.21": ("numpy<2.6",)}
    assert resolve(project, "nightly").row.wheel is None
    assert resolve(project, "latest").line == NEWEST


@pytest.mark.parametrize("wanted", ["1.13", "1.16", "0.12.1"])
def test_an_unknown_line_lists_the_known(project, wanted):
    with pytest.raises(InputError, match=r"Supported versions: 1\.14, 1\.15, 2\.0, "):
        resolve(project, wanted)


def test_a_newer_line_takes_the_newest_row_with_a_warning(project):
    release, newest = resolve(project, "2.99"), resolve(project, "nightly")
    assert (release.version, release.traits) == ("2.99.0", newest.traits)
    assert "2.99 is newer" in release.warning
    assert newest.warning is None
    assert render_patch_set(project, release).is_locked


@pytest.mark.parametrize("version", ["2.2.0-dev20200428", "2.2.1", "2.2.0rc3"])
def test_any_release_of_a_line_gets_its_patch_set_and_revision(project, version):
    own, lines = (render_patch_set(project, resolve(project, text)) for text in (version, "2.2"))
    assert (own.patches, own.local_version) == (lines.patches, lines.local_version)
    assert own.is_locked


@pytest.mark.parametrize(
    ("version", "pin"), [("2.6.0", "keras<2.7"), ("2.9.0", "protobuf<3.21"), ("2.14.0", "numpy<2")]
)
def test_a_lines_first_release_gets_the_caps_that_it_lacks(project, version, pin):
    assert pin in resolve(project, version).pins

import pytest

from samebits.base import digests
from samebits.base.errors import InputError, VerdictError
from samebits.validating.report import gate
from tests.unit.index import makers


@pytest.fixture
def wheel(tmp_path):
    return makers.wheel(tmp_path)


def test_a_whole_report_of_the_same_bytes_passes(wheel):
    assert gate.path_beside(wheel).name == wheel.name.replace(".whl", ".report.json")
    assert gate.report_of(wheel).wheel.sha256 == digests.of_file(wheel)


def test_an_unproven_patch_is_left_to_the_caller(wheel):
    makers.write_report(wheel, makers.leave_unproven)
    assert gate.report_of(wheel).verdicts[makers.NEAREST] == "unproven"


def test_a_report_is_beside_its_wheel_unless_it_is_named(wheel, tmp_path):
    moved = gate.path_beside(wheel).rename(tmp_path / "moved.json")
    assert gate.report_of(wheel, moved).verdict == "passed"
    with pytest.raises(VerdictError, match=r"has no report.*\n.*samebits matrix --wheel"):
        gate.report_of(wheel)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda stored: stored["wheel"].update(sha256="1" * 64), "the hashes differ"),
        (makers.fail, f"failed the matrix, in {makers.NEAREST}"),
        (lambda stored: [makers.fail(stored), stored.update(verdict="passed")], "failed the"),
        (lambda stored: stored["scope"].update(filters=["--device cpu"]), "ran: --device cpu"),
        (lambda stored: [stored["cells"].pop(), stored.update(complete=True)], "cells are missing"),
        (lambda stored: stored["scope"].update(shard=[1, 2], planned_cells=12), "--shard 1/2"),
    ],
)
def test_a_report_that_shows_less_is_refused(wheel, spoil, message):
    makers.write_report(wheel, spoil)
    with pytest.raises(VerdictError, match=message):
        gate.report_of(wheel)


def test_a_report_that_is_cut_short_is_bad_input(wheel):
    path = gate.path_beside(wheel)
    path.write_text(path.read_text()[:100])
    with pytest.raises(InputError, match="is not JSON"):
        gate.report_of(wheel)

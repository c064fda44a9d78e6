"""SAMEBITS_NO_SIMULATOR."""

import pytest

from samebits.base.errors import InputError
from samebits.running.simulator import terms
from samebits.validating.matrix.plan import Selection
from samebits.validating.matrix.run import Matrix
from samebits.validating.matrix.subject import Subject


@pytest.fixture
def planned(project, miniature, monkeypatch):
    def plan(setting, gpus=(), **selection):
        monkeypatch.setenv(terms.SETTING, setting)
        return Matrix.of(project, Subject.of(project, miniature), Selection(**selection), gpus)

    return plan


@pytest.mark.parametrize(
    ("setting", "gpus", "devices"),
    [
        ("0", [], {"cpu", "simulated-gpu"}),
        ("1", [], {"cpu"}),
        (" Please ", ["H100"], {"cpu", "gpu"}),
    ],
)
def test_the_matrix_uses_the_other_devices_and_is_still_whole(planned, setting, gpus, devices):
    matrix = planned(setting, gpus)
    assert (set(matrix.devices), matrix.scope.filters) == (devices, ())
    assert "cudnn-settings" in {case.group for case in matrix.cases({})}


def test_one_shard_lists_the_patches_that_nothing_can_test(planned):
    idle = [{case.group for case in planned("1", shard=(n, 2)).idle} for n in (1, 2)]
    assert idle == [{"cudnn-settings"}, set()]


def test_asking_for_the_simulator_names_the_setting(planned, samebits, miniature, cache):
    with pytest.raises(InputError, match=terms.SETTING):
        planned("1", devices=["simulated-gpu"])
    result = samebits("simulate", "--wheel", miniature, "true")
    assert result.code == 2
    assert terms.SETTING in result.err
    assert not (cache.root / "simulator").exists()

"""Random draws, and gradients under XLA. The checks run inside each wheel."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.wheels.harness import INSIDE, check, variables

STORED = Path(__file__).with_name("stored")
PIPELINES = INSIDE / "random_pipelines.py"


@pytest.mark.parametrize("name", ["random_maps.py", "stateful_random.py", "xla_gradients.py"])
def test_what_users_meet(installed, name):
    check([installed.python, INSIDE / name], env=variables())


def test_the_same_draws_are_equal_as_on_stock(installed):
    def patterns(mode, **settings):
        printed = check([installed.python, PIPELINES, mode, 0, 100], env=variables(**settings))
        return [json.loads(line) for line in printed.stdout.splitlines()]

    with ThreadPoolExecutor() as pool:
        stock = pool.submit(patterns, "serial-patterns", PYTHONPATH=installed.stock)
        ours = patterns("patterns", TF_DETERMINISTIC_OPS=1)
    assert len(ours) == 100
    for found, expected in zip(ours, stock.result(), strict=True):
        assert found == expected


def test_neither_reading_ahead_nor_a_restart_changes_a_pipeline(installed):
    check([installed.python, PIPELINES, "properties", 0, 40], env=variables())


def test_what_earlier_wheels_stored_still_opens(installed, tmp_path):
    folder = STORED / ("2.3.4+det.3" if installed.release.line == "2.3" else "2.22.0+det.3")
    check(
        [installed.python, INSIDE / "stored_pipelines.py", "read", folder, tmp_path],
        env=variables(),
    )

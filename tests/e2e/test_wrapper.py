"""The wrapper carries any pair of kernels, on both layouts of the registry.

The fixture is a private patch, as a team would add one.
"""

import json
from pathlib import Path

import pytest

from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.building.pipeline.overlay import Overlay
from samebits.running.runner import kept
from samebits.running.runner.environment import Wheels
from tests.support import keep_only, stock_of
from tests.wheels.harness import INSIDE, check, variables

FIXTURE = Path(__file__).with_name("switch-fixture")
FOLLOWS_THE_SWITCH = ["ours", "stock", "ours"]
EXPECTED = {
    "float32": FOLLOWS_THE_SWITCH,  # Only ours is asynchronous.
    "float64": FOLLOWS_THE_SWITCH,  # Only stock is.
    "int8": FOLLOWS_THE_SWITCH,  # Stock's constructor refuses determinism.
    "uint8": FOLLOWS_THE_SWITCH,  # It refuses, and turns out to be asynchronous.
    "int16": ["InvalidArgumentError"] * 3,  # It refuses for another reason.
    "uint16": ["InvalidArgumentError", "stock", "InvalidArgumentError"],  # Ours refuses.
    "complex64": FOLLOWS_THE_SWITCH,  # Both are asynchronous.
    "bool": ["stock"] * 3,  # We have no kernel.
}


@pytest.mark.parametrize(("line", "registry"), [("2.3", "single"), ("2.22", "versioned")])
def test_every_pairing_of_kernels(project, tmp_path, line, registry):
    keep_only(project, "add-n")  # A wheel must have some GPU code that it calls.
    project, cache = Project(project.root, private=(FIXTURE,)), Cache.of_user()
    overlay = Overlay.of(project, cache, stock_of(project, line))
    release = overlay.patch_set.release
    assert release.registry == registry

    built = overlay.build(tmp_path)
    assert ".private.h" in built.wheel.name
    installed = kept.environment(project, cache, Wheels(built.wheel, built.sha256))
    result = check([installed.python, INSIDE / "switch_fixture.py"], env=variables())
    refusals = {
        name: [answer if "Error" in answer else "OutOfRangeError" for answer in answers]
        for name, answers in EXPECTED.items()
    }
    assert json.loads(result.stdout) == [EXPECTED, EXPECTED, refusals, refusals]

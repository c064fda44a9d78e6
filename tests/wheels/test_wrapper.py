"""The wrapper carries any pair of kernels, on both layouts of the registry.

The fixture is a patch like any other: a folder, a template and a line in the series.
"""

import json
import shutil
from pathlib import Path

import pytest

from samebits.cache import Cache
from samebits.pipeline import build_wheel
from samebits.release.table import resolve
from samebits.render.patch_set import render_patch_set
from samebits.runner import environment
from tests.support import replace
from tests.wheels.harness import INSIDE, check, python_for, variables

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
    shutil.copytree(FIXTURE, project.patches / FIXTURE.name)
    shutil.copy(FIXTURE / "switch_fixture.cc", project.templates)
    replace(project.patches / "series.toml", "\n]", f'\n"{FIXTURE.name}"]')
    release, cache = resolve(project, line), Cache.of_user()
    assert release.registry == registry

    wheel = build_wheel(project, cache, render_patch_set(project, release), tmp_path).wheel
    python = environment.install(cache, python_for(release), wheel, tmp_path / "venv").python
    result = check([python, INSIDE / "switch_fixture.py"], env=variables())
    refusals = {
        name: [answer if "Error" in answer else "OutOfRangeError" for answer in answers]
        for name, answers in EXPECTED.items()
    }
    assert json.loads(result.stdout) == [EXPECTED, EXPECTED, refusals, refusals]

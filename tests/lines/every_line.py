"""Builds, audits and tests a wheel of every version: `make test-lines`.

Its name keeps it out of `make test`. A version that passes gets its row in docs/versions.md, and is
left out of later runs until its patches change. The reports stay in dist/lines. The wheels do not,
and a version that was not in the cache before leaves it again, since each takes gigabytes.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from samebits.base.cache import Cache
from samebits.validating.matrix.subject import Subject
from samebits.validating.report import storage
from tests.lines import table
from tests.support import ROOT
from tests.wheels.harness import INSIDE, check, variables

REPORTS = ROOT / "dist" / "lines"
SAMEBITS = [sys.executable, "-m", "samebits"]


def samebits(*arguments):
    return json.loads(check([*SAMEBITS, *arguments, "--json"]).stdout)


def test_the_default_matrix_passes_whole(line, project, tmp_path):
    cached = [path.name for path in Cache.of_user().root.glob("stock/*")]
    built = samebits("wheel", line, "--out", tmp_path)
    own = ".".join(built["version"].split(".")[:2])
    try:
        subject = Subject.of(project, Path(built["wheel"]))
        installed = subject.environment(project, Cache.of_user())
        suites = [
            "random_maps.py",
            "stateful_random.py",
            *["xla_gradients.py"] * subject.release.xla,
        ]
        commands = [
            [*SAMEBITS, "matrix", "--wheel", built["wheel"], "--out", REPORTS],
            [*SAMEBITS, "audit", built["wheel"]],
            *([installed.python, INSIDE / name] for name in suites),
        ]
        # One failure should not hide the others, when a run takes minutes.
        with ThreadPoolExecutor(2) as pool:
            runs = [pool.submit(check, command, env=variables()) for command in commands]
        if failures := [str(run.exception()) for run in runs if run.exception()]:
            pytest.fail("\n\n".join(failures), pytrace=False)
    finally:
        if not any(name.startswith(f"{own}.") for name in cached):
            samebits("cache", "prune", "--tf", own)
    (path,) = REPORTS.glob(f"*-{built['version']}-*.report.json")
    report = storage.read(path)
    assert (report.verdict, report.complete) == ("passed", True)
    assert report.wheel.sha256 == built["sha256"]
    assert any(cell.control_failed for cell in report.cells if cell.device == "simulated-gpu")
    assert "edited" not in built["version"], "Run `samebits patches lock` first."
    table.record(subject.release.row.line, report)

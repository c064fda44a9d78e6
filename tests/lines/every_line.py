"""Builds a wheel of every line and runs its matrix and tf.data tests: `make test-lines`.

Its name keeps it out of `make test`. The reports stay in dist/lines. The wheels do not, and a
line that was not in the cache before leaves it again, since each takes gigabytes.
"""

import json
import sys
from pathlib import Path

from samebits.base.cache import Cache
from samebits.validating.matrix.subject import Subject
from samebits.validating.report import storage
from tests.support import ROOT
from tests.wheels.harness import INSIDE, check, variables

REPORTS = ROOT / "dist" / "lines"


def samebits(*arguments):
    return json.loads(check([sys.executable, "-m", "samebits", *arguments, "--json"]).stdout)


def test_the_default_matrix_passes_whole(line, project, tmp_path):
    cached = {entry["line"] for entry in samebits("cache", "list")["entries"]}
    built = samebits("wheel", line, "--out", tmp_path)
    own = ".".join(built["version"].split(".")[:2])
    try:
        samebits("matrix", "--wheel", built["wheel"], "--out", REPORTS)
        subject = Subject.of(project, Path(built["wheel"]))
        installed = subject.environment(project, Cache.of_user())
        for name in ("random_maps.py", "stateful_random.py"):
            check([installed.python, INSIDE / name], env=variables())
    finally:
        if own not in cached:
            samebits("cache", "prune", "--tf", own)
    (path,) = REPORTS.glob(f"*-{built['version']}-*.report.json")
    report = storage.read(path)
    assert (report.verdict, report.complete) == ("passed", True)
    assert report.wheel.sha256 == built["sha256"]
    assert any(cell.control_failed for cell in report.cells if cell.device == "simulated-gpu")

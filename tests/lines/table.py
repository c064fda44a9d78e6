"""The table of tested versions in docs/versions.md. It also says which need not run again."""

import re

from samebits.base.project import Project
from samebits.model.patchset import revisions
from samebits.model.release.table import rows
from tests.support import ROOT

PAGE = ROOT / "docs" / "versions.md"
_TABLE = re.compile(r"(\| TensorFlow \| Wheel \|.*\n.*\n)((?:\|.*\n)*)")


def read():
    cells = (
        line.strip("| ").split(" | ") for line in _TABLE.search(PAGE.read_text())[2].splitlines()
    )
    return {line: rest for line, *rest in cells}


def patch_set_of(line):
    return f"`{revisions.read(Project.own())[line].digest[:10]}`"


def is_current(line):
    return patch_set_of(line) in read().get(line, ())


def record(line, report):
    """For a report that passed."""
    passed = sum(not cell.refused_by_xla for cell in report.cells)
    controls = sum(cell.control_failed for cell in report.cells)
    day = report.hosts[0].started.date()
    known = read() | {line: [report.wheel.version, patch_set_of(line), passed, controls, day]}
    lines = [row.line for row in rows(Project.own())]
    body = "".join(
        f"| {' | '.join(map(str, [one, *known.get(one, ['no pass yet', *'----'])]))} |\n"
        for one in lines
    )
    PAGE.write_text(_TABLE.sub(lambda found: found[1] + body, PAGE.read_text()))

"""A report as one page of HTML that needs no other file and no script."""

import jinja2

from samebits.cases.declaration import Exemption
from samebits.project import Project
from samebits.report import words
from samebits.report.grid import Grid
from samebits.report.model import Report


def render(project: Project, report: Report) -> str:
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader(project.templates / "pages"),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    exemptions: dict[Exemption, list[str]] = {}
    for case in report.cases:
        for exemption in case.exempt:
            exemptions.setdefault(exemption, []).append(case.id)
    by_case: dict[str, list[object]] = {}
    for cell in report.cells:
        by_case.setdefault(cell.case, []).append(cell)
    return jinja.get_template("report.html.j2").render(
        report=report,
        grid=Grid.of_report(report),
        failures=list(report.failures()),
        exemptions=exemptions,
        cells_of=by_case,
        words=words,
    )

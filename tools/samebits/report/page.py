"""A report as one page of HTML that needs no other file and no script."""

from samebits import pages
from samebits.cases.declaration import Exemption
from samebits.project import Project
from samebits.report import words
from samebits.report.grid import Grid
from samebits.report.model import Report


def render(project: Project, report: Report) -> str:
    exemptions: dict[Exemption, list[str]] = {}
    for case in report.cases:
        for exemption in case.exempt:
            exemptions.setdefault(exemption, []).append(case.id)
    by_case: dict[str, list[object]] = {}
    for cell in report.cells:
        by_case.setdefault(cell.case, []).append(cell)
    return pages.template(project, "report.html.j2").render(
        report=report,
        grid=Grid.of_report(report),
        failures=list(report.failures()),
        exemptions=exemptions,
        cells_of=by_case,
        words=words,
    )

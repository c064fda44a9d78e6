"""A report as one page of HTML that needs no other file and no script."""

from samebits.base import pages
from samebits.base.project import Project
from samebits.model.cases.declaration import Exemption
from samebits.validating.report import messages
from samebits.validating.report.grid import Grid
from samebits.validating.report.model import Report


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
        messages=messages,
    )

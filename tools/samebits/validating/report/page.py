"""A report as one page of HTML that needs no other file and no script."""

from samebits.base import pages
from samebits.base.project import Project
from samebits.validating.report import messages
from samebits.validating.report.grid import Grid
from samebits.validating.report.model import Report


def render(project: Project, report: Report) -> str:
    return pages.template(project, "report.html.j2").render(
        report=report, grid=Grid.of_report(report), messages=messages
    )

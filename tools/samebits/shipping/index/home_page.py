"""The index's home page, for people. It needs no other file."""

from collections.abc import Sequence

from samebits.base import pages
from samebits.base.project import Project
from samebits.model.release.wheel_name import WheelName
from samebits.shipping.index.ledger import Entry
from samebits.validating.report import messages


def render(project: Project, wheels: Sequence[Entry]) -> str:
    by_name = sorted(wheels, key=lambda wheel: wheel.filename)
    return pages.template(project, "index.html.j2", keep_trailing_newline=True).render(
        wheels=sorted(by_name, key=lambda wheel: wheel.version, reverse=True),
        name_of=WheelName.of,
        messages=messages,
    )

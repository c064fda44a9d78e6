"""The page that people read. It needs no other file."""

from collections.abc import Sequence

import jinja2

from samebits.index.ledger import Entry
from samebits.project import Project
from samebits.release.wheel_name import WheelName
from samebits.report import words


def render(project: Project, wheels: Sequence[Entry]) -> str:
    loader = jinja2.FileSystemLoader(project.templates / "pages")
    jinja = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, autoescape=True)
    jinja.trim_blocks = jinja.lstrip_blocks = jinja.keep_trailing_newline = True
    by_name = sorted(wheels, key=lambda wheel: wheel.filename)
    return jinja.get_template("index.html.j2").render(
        wheels=sorted(by_name, key=lambda wheel: wheel.version, reverse=True),
        name_of=WheelName.of,
        words=words,
    )

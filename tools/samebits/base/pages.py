"""Loads the templates of what people read: reports, the index's home page and descriptions."""

import functools
from pathlib import Path
from typing import Any

import jinja2

from samebits.base.project import Project


def template(project: Project, name: str, **options: Any) -> jinja2.Template:
    """Values are escaped if it is HTML or SVG."""
    return _jinja(project.templates / "pages", name, **options).get_template(name)


@functools.cache  # An environment keeps its compiled templates, and reloads any that change.
def _jinja(folder: Path, name: str, **options: Any) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        undefined=jinja2.StrictUndefined,
        autoescape=name.endswith((".html.j2", ".svg.j2")),
        trim_blocks=True,
        lstrip_blocks=True,
        **options,
    )

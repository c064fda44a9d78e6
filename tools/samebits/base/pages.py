"""Loads the templates of what people read: reports, the index's home page and descriptions."""

import functools
from typing import Any

import jinja2

from samebits.base.project import Project


@functools.cache
def template(project: Project, name: str, **options: Any) -> jinja2.Template:
    """Values are escaped if it is HTML or SVG."""
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader(project.templates / "pages"),
        undefined=jinja2.StrictUndefined,
        autoescape=name.endswith((".html.j2", ".svg.j2")),
        trim_blocks=True,
        lstrip_blocks=True,
        **options,
    )
    return jinja.get_template(name)

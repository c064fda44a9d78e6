"""Loads the templates of what people read: reports, the index's home page and descriptions."""

import functools
from pathlib import Path
from typing import Any

import jinja2

from samebits.base.project import Project


def template(project: Project, name: str, **options: Any) -> jinja2.Template:
    """Values are escaped if it is HTML or SVG."""
    folder = project.templates / "pages"
    paths = filter(Path.is_file, sorted(folder.rglob("*")))
    texts = tuple((str(path.relative_to(folder)), path.read_text("utf-8")) for path in paths)
    return _jinja(texts, name.endswith((".html.j2", ".svg.j2")), **options).get_template(name)


@functools.cache  # Compiling a page costs far more than rendering it.
def _jinja(texts: tuple[tuple[str, str], ...], escapes: bool, **options: Any) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.DictLoader(dict(texts)),
        undefined=jinja2.StrictUndefined,
        autoescape=escapes,
        trim_blocks=True,
        lstrip_blocks=True,
        **options,
    )

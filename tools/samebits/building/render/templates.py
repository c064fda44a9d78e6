"""Renders one template. Only names that end in .j2 go through Jinja."""

import functools
import json
import traceback
from pathlib import Path

import jinja2

from samebits.base import documents
from samebits.base.errors import InputError

SUFFIX = ".j2"

_jinja = jinja2.Environment(
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_jinja.filters["starlark"] = json.dumps
_compiled = functools.cache(_jinja.from_string)


def render(path: Path, **values: object) -> str:
    text = documents.read_text(path)
    if path.suffix != SUFFIX:
        return text
    try:
        return _compiled(text).render(values)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"{path}:{error.lineno}: {error.message}") from None
    except Exception as error:  # A template can raise anything, as by comparing text with a number.
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
        raise InputError(f"{path}:{lines[-1] if lines else 1}: {error}") from None

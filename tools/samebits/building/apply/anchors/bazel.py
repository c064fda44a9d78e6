"""Adds dependencies to a rule of a BUILD file, whose language parses as Python."""

import ast
import itertools
import json
import re
from collections.abc import Iterator

from samebits.building.apply.anchors.matching import EditError, only
from samebits.building.apply.anchors.python import parse
from samebits.model.patchset.parts import Edit

_PLAIN_LIST = re.compile(rb'\[(\s*"[^"]*",?)*\s*\]')


def apply_edit(source: str, edit: Edit) -> str:
    assert edit.rule
    rules = list(_rules(parse(source, "is in a file that does not parse")))
    _, rule = only(
        [(name, call) for name, call in rules if name == edit.rule],
        lambda match: (match[1].lineno, match[0]),
        edit.rule,
        [(call.lineno, name) for name, call in rules],
    )
    deps = next((keyword.value for keyword in rule.keywords if keyword.arg == "deps"), None)
    if deps is None:
        raise EditError("has no deps")

    text = source.encode()  # The parser counts columns in bytes.
    starts = [0, *itertools.accumulate(map(len, text.splitlines(keepends=True)))]

    def span(node: ast.expr) -> slice:
        assert node.end_lineno
        assert node.end_col_offset is not None
        end = starts[node.end_lineno - 1] + node.end_col_offset
        return slice(starts[node.lineno - 1] + node.col_offset, end)

    added = [json.dumps(label).encode() for label in edit.deps]
    # A list with a comment or a computed item in it is left as its author wrote it.
    for term in _terms(deps):
        if isinstance(term, ast.List) and _PLAIN_LIST.fullmatch(text[place := span(term)]):
            labels = _listed([*(text[span(item)] for item in term.elts), *added])
            return (text[: place.start] + labels + text[place.stop :]).decode()
    end = span(deps).stop
    return (text[:end] + b" + " + _listed(added) + text[end:]).decode()


def _rules(module: ast.Module) -> Iterator[tuple[str, ast.Call]]:
    for statement in module.body:
        if isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
            for keyword in call.keywords:
                if keyword.arg == "name" and isinstance(keyword.value, ast.Constant):
                    yield str(keyword.value.value), call


def _terms(value: ast.expr) -> list[ast.expr]:
    """Of a sum. A list inside a call, such as if_cuda, holds only in some builds."""
    return [*_terms(value.left), *_terms(value.right)] if isinstance(value, ast.BinOp) else [value]


def _listed(labels: list[bytes]) -> bytes:
    """As buildifier would have it: local labels first, and one to a line if there are several."""
    ordered = sorted(set(labels), key=lambda label: (not label.startswith(b'":'), _parts(label)))
    if len(ordered) == 1:
        return b"[%s]" % ordered[0]
    return b"[\n%s    ]" % b"".join(b"        %s,\n" % label for label in ordered)


def _parts(label: bytes) -> list[bytes]:
    return re.split(rb"[:.]", label.strip(b'"'))

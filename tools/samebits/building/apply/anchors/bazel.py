"""Adds to a rule of a BUILD file, or adds a rule after it. Its language parses as Python."""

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
    for key, item in [*(("deps", label) for label in edit.deps), *edit.lists]:
        source = _with_item(source, _rule(source, edit), key, json.dumps(item).encode())
    if edit.insert:
        lines, end = source.splitlines(keepends=True), _rule(source, edit).end_lineno
        source = "".join([*lines[:end], "\n", edit.insert.strip("\n"), "\n", *lines[end:]])
    return source


def _rule(source: str, edit: Edit) -> ast.Call:
    assert edit.rule
    rules = list(_rules(parse(source, "is in a file that does not parse")))
    return only(
        [(name, call) for name, call in rules if name == edit.rule],
        lambda match: (match[1].lineno, match[0]),
        edit.rule,
        [(call.lineno, name) for name, call in rules],
    )[1]


def _with_item(source: str, rule: ast.Call, key: str, item: bytes) -> str:
    value = next((keyword.value for keyword in rule.keywords if keyword.arg == key), None)
    if value is None:
        raise EditError(f"has no {key}")

    text = source.encode()  # The parser counts columns in bytes.
    starts = [0, *itertools.accumulate(map(len, text.splitlines(keepends=True)))]

    def span(node: ast.expr) -> slice:
        assert node.end_lineno
        assert node.end_col_offset is not None
        end = starts[node.end_lineno - 1] + node.end_col_offset
        return slice(starts[node.lineno - 1] + node.col_offset, end)

    # A list with a comment or a computed item in it is left as its author wrote it.
    for term in _terms(value):
        if isinstance(term, ast.List) and _PLAIN_LIST.fullmatch(text[place := span(term)]):
            labels = _listed([text[span(own)] for own in term.elts], item)
            return (text[: place.start] + labels + text[place.stop :]).decode()
    end = span(value).stop
    return (text[:end] + b" + " + _listed([], item) + text[end:]).decode()


def _rules(module: ast.Module) -> Iterator[tuple[str, ast.Call]]:
    for statement in module.body:
        if isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
            for keyword in call.keywords:
                if keyword.arg == "name" and isinstance(keyword.value, ast.Constant):
                    yield str(keyword.value.value), call


def _terms(value: ast.expr) -> list[ast.expr]:
    """Of a sum. A list inside a call, such as if_cuda, holds only in some builds."""
    return [*_terms(value.left), *_terms(value.right)] if isinstance(value, ast.BinOp) else [value]


def _listed(labels: list[bytes], added: bytes) -> bytes:
    """As buildifier would have it, one to a line if there are several. The others stay in place."""
    if added not in labels:
        place = next((n for n, own in enumerate(labels) if _rank(own) > _rank(added)), len(labels))
        labels = [*labels[:place], added, *labels[place:]]
    if len(labels) == 1:
        return b"[%s]" % labels[0]
    return b"[\n%s    ]" % b"".join(b"        %s,\n" % label for label in labels)


def _rank(label: bytes) -> tuple[int, list[bytes]]:
    """Files come first, then local labels, those of this repository, and those of others."""
    return b":/@".find(label[1:2]), re.split(rb"[:.]", label.strip(b'"'))

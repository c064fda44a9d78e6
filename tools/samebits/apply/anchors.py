"""Makes one anchored edit to Python source. An anchor matches exactly once, with no fuzz."""

import ast
import io
import textwrap
from collections.abc import Iterator, Sequence
from typing import TypeVar

from samebits.patchset.manifest import Edit

T = TypeVar("T")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


class EditError(Exception):
    """Says what is wrong with the anchor. The caller knows the patch and the file."""


def apply_edit(source: str, edit: Edit) -> str:
    # Not str.splitlines, which also splits where Python does not, such as at a form feed.
    lines = io.StringIO(source, newline="").readlines()
    scope: ast.Module | _Function = _parse(source, "is in a file that does not parse")
    if edit.function:
        scope = _only(list(_functions(scope, edit.function.split("."))))

    if edit.phrase:
        statement = _statement_holding(edit.phrase, scope, lines)
        after = edit.after is not None
    else:
        statement = scope.body[0]
        after = ast.get_docstring(scope) is not None

    indent = lines[statement.lineno - 1][: statement.col_offset]
    if indent.strip():
        raise EditError("is on a line with more than one statement")
    position = _last_line(statement) if after else _first_line(statement) - 1
    head = "".join(lines[:position])
    if head and not head.endswith("\n"):
        head += "\n"
    inserted = textwrap.indent(textwrap.dedent(edit.insert).strip("\n") + "\n", indent)
    edited = head + inserted + "".join(lines[position:])
    _parse(edited, "gives code that does not parse")
    return edited


def _parse(source: str, problem: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise EditError(f"{problem} (line {error.lineno}: {error.msg})") from None


def _only(matches: Sequence[T]) -> T:
    if len(matches) != 1:
        raise EditError(f"matches {len(matches)} times, and must match exactly once")
    return matches[0]


def _functions(scope: ast.AST, names: list[str]) -> Iterator[_Function]:
    """Every definition with this dotted name, also under `if` or `try`."""
    for node in ast.iter_child_nodes(scope):
        if not isinstance(node, ast.ClassDef | _Function):
            yield from _functions(node, names)
        elif node.name == names[0] and names[1:]:
            yield from _functions(node, names[1:])
        elif node.name == names[0] and isinstance(node, _Function):
            yield node


def _statement_holding(phrase: str, scope: ast.Module | _Function, lines: list[str]) -> ast.stmt:
    whole_file = isinstance(scope, ast.Module)
    line = _only(
        [
            number
            for number, text in enumerate(lines, 1)
            if whole_file or _spans(scope, number)
            for _ in range(text.count(phrase))
        ]
    )
    # The walk is breadth first, so the last statement is the innermost.
    holders = [n for n in ast.walk(scope) if isinstance(n, ast.stmt) and _spans(n, line)]
    if not holders or lines[line - 1].lstrip().startswith("#"):
        raise EditError("matches only a comment")
    return holders[-1]


def _spans(node: ast.AST, line: int) -> bool:
    return isinstance(node, ast.stmt) and _first_line(node) <= line <= _last_line(node)


def _first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])


def _last_line(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno

"""Inserts lines in Python source."""

import ast
import io
import textwrap
from collections.abc import Iterator

from samebits.apply.anchors.matching import EditError, only
from samebits.patchset.manifest import Edit

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def apply_edit(source: str, edit: Edit) -> str:
    # Not str.splitlines, which also splits where Python does not, such as at a form feed.
    lines = io.StringIO(source, newline="").readlines()
    scope: ast.Module | _Function = parse(source, "is in a file that does not parse")
    if edit.function:
        functions = list(_functions(scope))
        _, scope = only(
            [(name, node) for name, node in functions if name == edit.function],
            lambda match: (match[1].lineno, match[0]),
            edit.function,
            [(node.lineno, name) for name, node in functions],
        )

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
    parse(edited, "gives code that does not parse")
    return edited


def parse(source: str, problem: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise EditError(f"{problem} (line {error.lineno}: {error.msg})") from None


def _functions(scope: ast.AST, prefix: str = "") -> Iterator[tuple[str, _Function]]:
    """Every definition with its dotted name, also under `if` or `try`."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, _Function):
            yield prefix + node.name, node
        is_named = isinstance(node, ast.ClassDef | _Function)
        yield from _functions(node, f"{prefix}{getattr(node, 'name', '')}." if is_named else prefix)


def _statement_holding(phrase: str, scope: ast.Module | _Function, lines: list[str]) -> ast.stmt:
    whole_file = isinstance(scope, ast.Module)
    within = [(n, text) for n, text in enumerate(lines, 1) if whole_file or _spans(scope, n)]
    matches = [(n, text) for n, text in within for _ in range(text.count(phrase))]
    line, _ = only(matches, lambda match: match, phrase, within)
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

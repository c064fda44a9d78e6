"""Inserts, removes or rewords a statement of Python source."""

import ast
import io
import textwrap
from collections import Counter
from collections.abc import Iterator

from samebits.building.apply.anchors.matching import EditError, only
from samebits.model.patchset.hooks import Hook
from samebits.model.patchset.parts import Edit

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def apply_edit(source: str, edit: Edit) -> str:
    # Not str.splitlines, which also splits where Python does not, such as at a form feed.
    lines = io.StringIO(source, newline="").readlines()
    module = parse(source, "is in a file that does not parse")
    scope = _function(module, edit.function) if edit.function else module
    if missing := [name for name in edit.needs if name not in _imports(module)]:
        raise EditError(f"needs the name {missing[0]}, which the file does not import")

    block = textwrap.dedent(edit.insert).strip("\n")
    if edit.phrase is None:
        _insert(lines, scope.body[0], block, after=ast.get_docstring(scope) is not None)
    else:
        number, statement = _find(edit.phrase, scope, lines)
        if edit.replace:
            start, _, end = lines[number - 1].partition(edit.replace)
            lines[number - 1] = start + block.replace("\n", "\n" + " " * len(start)) + end
        elif edit.remove:
            _remove(lines, statement, module)
        else:
            _insert(lines, statement, block, after=edit.after is not None)
    parse("".join(lines), "gives code that does not parse")
    return "".join(lines)


def check_hook(source: str, hook: Hook) -> None:
    target = _function(parse(source, "is in a file that does not parse"), hook.function)
    known = [node.arg for node in ast.walk(target.args) if isinstance(node, ast.arg)]
    if missing := [name for name in hook.parameters if name not in known]:
        raise EditError(f"has no parameter {missing[0]}. It has {', '.join(known) or 'none'}")


def check_callee(source: str, name: str) -> None:
    _function(parse(source, "is in a file that does not parse"), name)


def _function(module: ast.Module, wanted: str) -> _Function:
    functions = list(_functions(module))
    return only(
        [(name, node) for name, node in functions if name == wanted],
        lambda match: (match[1].lineno, match[0]),
        wanted,
        [(node.lineno, name) for name, node in functions],
    )[1]


def _insert(lines: list[str], statement: ast.stmt, block: str, after: bool) -> None:
    indent = _indent(lines, statement)
    position = _last_line(statement) if after else _first_line(statement) - 1
    if position and not lines[position - 1].endswith("\n"):
        lines[position - 1] += "\n"
    gap = "\n\n" if isinstance(statement, ast.ClassDef) and not indent else ""
    text = textwrap.indent(block + "\n", indent)
    lines.insert(position, gap + text if after else text + gap)


def _remove(lines: list[str], statement: ast.stmt, module: ast.Module) -> None:
    """With the blank lines after it, the imports that only it used, and an `if` left empty."""
    _indent(lines, statement)
    end = _last_line(statement)
    if lines[end - 1].encode()[statement.end_col_offset :].lstrip().startswith(b";"):
        raise EditError("is on a line with more than one statement")
    while end < len(lines) and not lines[end].strip():
        end += 1
    gone = set(range(_first_line(statement) - 1, end))
    for owner in ast.walk(module):
        if isinstance(owner, ast.If) and owner.body == [statement]:
            gone.update(range(owner.lineno - 1, end), _unwrap_else(lines, owner, end))
    uses = _uses(module)
    for name, node in _imports(module).items():
        if len(node.names) == 1 and 0 < _uses(statement)[name] == uses[name]:
            gone.update(range(node.lineno - 1, _last_line(node)))
    lines[:] = [line for index, line in enumerate(lines) if index not in gone]


def _unwrap_else(lines: list[str], owner: ast.If, start: int) -> range:
    """Moves out its else branch, which begins at or after line `start`. Gives the line to drop."""
    if not owner.orelse:
        return range(0)
    first = next(n for n in range(start, len(lines)) if not lines[n].lstrip().startswith("#"))
    if lines[first].lstrip().startswith("elif"):
        lines[first] = lines[first].replace("elif", "if", 1)
        return range(0)
    extra = len(_indent(lines, owner.orelse[0])) - owner.col_offset
    for number in range(first + 1, _last_line(owner)):
        lines[number] = lines[number][extra:] if lines[number][:extra].isspace() else lines[number]
        lines[number] = lines[number] or "\n"
    return range(first, first + 1)


def _indent(lines: list[str], statement: ast.stmt) -> str:
    indent = lines[statement.lineno - 1][: statement.col_offset]
    if indent.strip():
        raise EditError("is on a line with more than one statement")
    return indent


def _imports(module: ast.Module) -> dict[str, ast.Import | ast.ImportFrom]:
    return {
        alias.asname or alias.name.partition(".")[0]: node
        for node in module.body
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }


def _uses(scope: ast.AST) -> Counter[str]:
    return Counter(node.id for node in ast.walk(scope) if isinstance(node, ast.Name))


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


def _find(phrase: str, scope: ast.Module | _Function, lines: list[str]) -> tuple[int, ast.stmt]:
    """Its line's number, and the statement that holds it."""
    whole_file = isinstance(scope, ast.Module)
    within = [(n, text) for n, text in enumerate(lines, 1) if whole_file or _spans(scope, n)]
    matches = [(n, text) for n, text in within for _ in range(text.count(phrase))]
    line, _ = only(matches, lambda match: match, phrase, within)
    # The walk is breadth first, so the last statement is the innermost.
    holders = [n for n in ast.walk(scope) if isinstance(n, ast.stmt) and _spans(n, line)]
    if not holders or lines[line - 1].lstrip().startswith("#"):
        raise EditError("matches only a comment")
    return line, holders[-1]


def _spans(node: ast.AST, line: int) -> bool:
    return isinstance(node, ast.stmt) and _first_line(node) <= line <= _last_line(node)


def _first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])


def _last_line(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno

"""Inserts, removes, wraps or rewords a statement of C++ source."""

import re
import textwrap
from collections.abc import Iterator

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from samebits.building.apply.anchors.matching import EditError, Place, closest, only
from samebits.model.patchset.parts import HOLE, Edit

# Outside a function, what these hold are statements of the file.
_CONTAINERS = {"translation_unit", "declaration_list", "preproc_if", "preproc_ifdef"}
_CLASSES = {"class_specifier", "struct_specifier"}


def apply_edit(source: str, edit: Edit) -> str:
    text = source.encode()
    root = Parser(Language(tree_sitter_cpp.language())).parse(text).root_node
    code = _without_comments(text, root)
    function = _function(code, root, edit.function, edit.phrase) if edit.function else None
    body = function.child_by_field_name("body") if function else None
    _require_names(code, function or root, edit.needs)

    lines = text.splitlines(keepends=True)
    if edit.phrase is None:
        assert function
        assert body
        if body.start_point.row == body.end_point.row:
            raise EditError("has its whole body on one line")
        first, last = body.start_point.row + 1, body.start_point.row
        indent = _indent(lines[function.start_point.row]) + "  "
    else:
        start, end = _phrase(code, body or root, edit.phrase)
        if edit.replace:
            return (text[:start] + edit.insert.strip().encode() + text[end:]).decode()
        found = root.descendant_for_byte_range(start, end)
        assert found
        if edit.remove or edit.wrap:
            statement = _removable(found)
        else:
            statement = _innermost(found) if edit.innermost else _outermost(found, body)
        first, last = _rows(code, statement)
        indent = _indent(lines[first])
        while first > 0 and lines[first - 1].lstrip().startswith(b"//"):
            first -= 1  # A comment stays with its statement.

    if edit.remove:
        is_spaced = last + 1 < len(lines) and not lines[last + 1].strip()
        lines[first : last + 1 + is_spaced] = []
    else:
        block = textwrap.dedent(edit.insert).strip("\n") + "\n"
        block = textwrap.indent(block, indent, lambda line: line[0] not in "#\n")
        if edit.wrap:
            opening, deeper, closing = HOLE.split(block)
            extra = deeper.removeprefix(indent).encode()
            held = [extra + line for line in lines[first : last + 1]]
            lines[first : last + 1] = [opening.encode(), *held, closing[1:].encode()]
        elif block.startswith("#include") and lines[first].startswith(b"#include"):
            lines.insert(last + 1 if edit.after else first, block.encode())
        elif edit.after:
            lines.insert(last + 1, b"\n" + block.encode())
        else:
            above = lines[first - 1].strip() if first else b""
            is_spaced = not above or above.endswith(b"{") or edit.phrase is None
            lines.insert(first, b"\n" * (not is_spaced) + block.encode() + b"\n")
    return b"".join(lines).decode()


def _walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def _without_comments(text: bytes, root: Node) -> bytes:
    """The same length, and the same lines."""
    code = bytearray(text)
    for node in _walk(root):
        if node.type == "comment":
            where = slice(node.start_byte, node.end_byte)
            code[where] = re.sub(rb"[^\r\n]", b" ", text[where])
    return bytes(code)


def _function(code: bytes, root: Node, name: str, phrase: str | None) -> Node:
    """Of specializations that share the name, the one that holds the phrase."""
    functions = [(_name(node), node) for node in _walk(root) if node.type == "function_definition"]
    named = [one for one in functions if one[0] == name and one[1].child_by_field_name("body")]
    holding = [
        one for one in named if phrase and phrase.encode() in code[slice(*one[1].byte_range)]
    ]
    _, function = only(
        holding or named,
        lambda match: (match[1].start_point.row + 1, match[0]),
        name,
        [(node.start_point.row + 1, own) for own, node in functions],
    )
    return function


def _name(function: Node) -> str:
    """Class::Method, whether it is defined in its class or outside, with no template arguments."""
    declarator = function
    while inner := declarator.child_by_field_name("declarator"):
        declarator = inner
    owner = _class_of(function)
    parts = [owner and owner.child_by_field_name("name"), declarator]
    spelled = "::".join(part.text.decode() for part in parts if part and part.text)
    return re.sub(r"<.*>|\s", "", spelled, flags=re.DOTALL)


def _class_of(node: Node) -> Node | None:
    parent = node.parent
    while parent and parent.type not in _CLASSES:
        parent = parent.parent
    return parent


def _places(code: bytes, scope: Node) -> list[Place]:
    rows = range(scope.start_point.row, scope.end_point.row + 1)
    return [(row + 1, line.decode()) for row, line in enumerate(code.splitlines()) if row in rows]


def _require_names(code: bytes, function: Node, names: tuple[str, ...]) -> None:
    """What inserted lines use must be there, or the miss would be the compiler's to find."""
    scope = _class_of(function) or function
    for name in names:
        if not re.search(rb"\b%s\b" % re.escape(name.encode()), code[slice(*scope.byte_range)]):
            near = closest(name, _places(code, scope))
            raise EditError(f"needs the name {name}, which is not there", "Closest,", near)


def _phrase(code: bytes, scope: Node, phrase: str) -> tuple[int, int]:
    places = dict(_places(code, scope))

    def place(match: re.Match[bytes]) -> Place:
        number = code.count(b"\n", 0, match.start()) + 1
        return number, places[number]

    matches = list(re.compile(re.escape(phrase.encode())).finditer(code, *scope.byte_range))
    return only(matches, place, phrase, places.items()).span()


def _outermost(node: Node, body: Node | None) -> Node:
    """The statement of the function, or of the file, that holds `node`."""
    while node.parent and not (node.parent == body if body else _holds_statements(node.parent)):
        node = node.parent
    if node.parent is None:
        raise EditError("is in code that does not parse")
    return node


def _holds_statements(node: Node) -> bool:
    """An #if in mid-statement can make an error of the root, whose whole statements still count."""
    return node.type in _CONTAINERS or node.parent is None


def _innermost(node: Node) -> Node:
    while node.parent and node.parent.type not in {"compound_statement", *_CONTAINERS}:
        node = node.parent
    if node.parent is None:
        raise EditError("is in code that does not parse")
    return node


def _removable(node: Node) -> Node:
    """The innermost statement, and with it an `if` that would be left with nothing to do."""
    node = _innermost(node)
    block = node.parent
    assert block
    is_alone = [child for child in block.named_children if child.type != "comment"] == [node]
    owner = block.parent
    if is_alone and owner and owner.type == "if_statement":
        return node if owner.child_by_field_name("alternative") else _removable(owner)
    return node


def _rows(code: bytes, statement: Node) -> tuple[int, int]:
    start, end = statement.byte_range
    end = start + len(code[start:end].rstrip())  # A directive's node holds its line's end.
    if code[:start].rpartition(b"\n")[2].strip() or code[end:].partition(b"\n")[0].strip():
        raise EditError("is on a line with more than one statement")
    return statement.start_point.row, code.count(b"\n", 0, end)


def _indent(line: bytes) -> str:
    return line[: len(line) - len(line.lstrip())].decode()

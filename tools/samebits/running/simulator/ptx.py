"""Reads one kernel, or one function that it calls, out of a module of PTX."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/|^\s*\.(?:loc|file)\s[^\n]*", re.DOTALL | re.MULTILINE)
_ENTRY = r"(?:\.(?:visible|weak)\s+)?\.entry\s+"
_STATEMENT = re.compile(r"\s*(?:(?P<brace>[{}])|(?P<label>[\w$]+)\s*:(?!:)|(?P<other>[^;]+);)")
_INSTRUCTION = re.compile(r"(?:@(?P<guard>\S+) )?(?P<opcode>[a-z][\w.:]*) ?(?P<operands>.*)")
_VARIABLE = (
    r"(?P<extern>\.extern\s+)?\.(?P<space>param|local|shared|global|const)\s+"
    r"(?:\.align\s+(?P<align>\d+)\s+)?\.[a-z]+(?P<bits>\d+)\s+"
    r"(?:\.ptr\s*(?:\.global\s*)?\.align\s+\d+\s+)?"
    r"(?P<name>{name})(?:\[(?P<count>\d*)\])?\s*(?:=\s*(?P<values>[^;]*))?(?:;|$)"
)


class RefusedError(Exception):
    """The PTX holds something whose meaning the simulator does not know."""


@dataclass(frozen=True)
class Variable:
    space: str
    name: str
    align: int
    width: int
    count: int
    is_extern: bool
    values: str


@dataclass(frozen=True)
class Registers:
    type: str
    names: list[str]


@dataclass(frozen=True)
class Label:
    name: str


@dataclass(frozen=True)
class Brace:
    opens: bool


@dataclass(frozen=True)
class Instruction:
    guard: str | None
    opcode: str
    operands: list[str]


Statement = Variable | Registers | Label | Brace | Instruction


@dataclass(frozen=True)
class Entry:
    params: list[Variable]
    max_threads: int | None
    body: list[Statement]


@dataclass(frozen=True)
class Function:
    params: list[Variable]  # Its results, and then its arguments.
    body: list[Statement]


@dataclass(frozen=True)
class Module:
    text: str

    @property
    def target(self) -> int:
        found = re.search(r"\.target\s+sm_(\d+)", self.text)
        return int(found[1]) if found else 0

    def entry(self, name: str) -> Entry:
        start = re.search(rf"{_ENTRY}{re.escape(name)}\s*\(", self.text)
        if start is None:
            raise RefusedError("a kernel that comes with no PTX")
        source = _COMMENT.sub("", self.text[start.end() : self._end_of_body(start.end())])
        params, _, rest = source.partition(")")
        directives, brace, body = rest.partition("{")
        return Entry(_params(params), _max_threads(directives), list(_statements(brace + body)))

    def function(self, name: str) -> Function:
        head = rf"\.func\s*(?:\(([^)]*)\))?\s*{re.escape(name)}\s*(?:\(([^)]*)\))?[^;{{]*(?={{)"
        start = re.search(head, self.text)
        if start is None:
            raise RefusedError("a function that comes with no PTX")
        body = _COMMENT.sub("", self.text[start.end() : self._end_of_body(start.end())])
        return Function(_params(",".join(start.groups(""))), list(_statements(body)))

    def variable(self, name: str) -> Variable:
        found = re.search(_VARIABLE.format(name=re.escape(name)), self.text)
        if found is None:
            raise RefusedError(f"the operand {name}")
        return _variable(found)

    def only(self, name: str) -> str:
        """The module's text without its other kernels."""
        kept, position = [], 0
        for entry in re.finditer(rf"{_ENTRY}([\w$]+)", self.text):
            if entry[1] != name:
                kept.append(self.text[position : entry.start()])
                position = self._end_of_body(entry.end())
        return re.sub(r"\n\s*\n", "\n", "".join([*kept, self.text[position:]]))

    def _end_of_body(self, start: int) -> int:
        depth = 0
        for brace in re.compile(r"//[^\n]*|([{])|([}])").finditer(self.text, start):
            depth += bool(brace[1]) - bool(brace[2])
            if brace[2] and depth == 0:
                return brace.end()
        raise RefusedError("a kernel with no end")


def _params(text: str) -> list[Variable]:
    return [_declaration(param.strip()) for param in text.split(",") if param.strip()]


def _max_threads(directives: str) -> int | None:
    most = None
    for name, values in re.findall(r"\.(\w+)([^.]*)", directives):
        if name == "maxntid":
            most = 1
            for value in values.split(","):
                most *= int(value)
        elif name not in ("minnctapersm", "maxnreg"):
            raise RefusedError(f"the directive .{name}")
    return most


def _statements(body: str) -> Iterator[Statement]:
    position = 0
    while position < len(body):
        found = _STATEMENT.match(body, position)
        if found is None:
            raise RefusedError(f"the text {body[position:].strip()[:60]!r}")
        position = found.end()
        text = " ".join((found["other"] or "").split())
        if found["brace"]:
            yield Brace(found["brace"] == "{")
        elif found["label"]:
            yield Label(found["label"])
        elif registers := re.fullmatch(r"\.reg ?\.(pred|[a-z]+(?:8|16|32|64)(?:x2)?) (.+)", text):
            yield Registers(registers[1], list(_register_names(registers[2])))
        elif instruction := _INSTRUCTION.fullmatch(text):
            operands = re.findall(r"\{[^}]*\}|\([^)]*\)|[^,\s][^,]*", instruction["operands"])
            operands = [operand.replace(" ", "") for operand in operands]
            yield Instruction(instruction["guard"], instruction["opcode"], operands)
        elif not text.startswith(".pragma"):
            yield _declaration(text)


def _register_names(text: str) -> Iterator[str]:
    for name, count in re.findall(r"([%\w$]+)(?:<(\d+)>)?", text):
        yield from (f"{name}{i}" for i in range(int(count))) if count else [name]


def _declaration(text: str) -> Variable:
    found = re.fullmatch(_VARIABLE.format(name=r"[\w$]+"), text)
    if found is None:
        raise RefusedError(f"the statement {text[:60]!r}")
    return _variable(found)


def _variable(found: re.Match[str]) -> Variable:
    width = int(found["bits"]) // 8
    return Variable(
        space=found["space"],
        name=found["name"],
        align=int(found["align"] or width),
        width=width,
        count=int(found["count"] or 1),
        is_extern=bool(found["extern"]),
        values=found["values"] or "",
    )

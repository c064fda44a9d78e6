"""Turns one kernel of PTX into C++, a statement at a time.

The result is a function that returns when its thread must wait, and resumes by a jump. What
it calls become plain functions, with frames in the thread's local memory, and so they cannot wait.
"""

import json
import re
from collections.abc import Callable
from dataclasses import replace

from samebits.running.simulator import ptx
from samebits.running.simulator.arithmetic import Form, form_of
from samebits.running.simulator.ptx import Instruction, Module, RefusedError
from samebits.running.simulator.symbols import SPACES, Symbols

_ROUNDINGS = {"rz": "FE_TOWARDZERO", "rm": "FE_DOWNWARD", "rp": "FE_UPWARD"}
_SPACE = r"(?:\.(?P<space>global|shared|local|param|const)(?:::entry|::cta)?)?"
# Only one thread runs at a time, so every ordering and every cache hint means the same.
_ORDER = r"(?:\.(?:volatile|weak|relaxed|acquire|release|acq_rel|cta|gpu|sys))*"
_HINT = r"(?:\.(?:nc|ca|cg|cs|cv|lu|wb|wt))*"
_DATA = r"(?:\.v(?P<lanes>2|4))?\.(?P<type>[busf](?P<bits>8|16|32|64))"
_ATOMIC_TYPE = r"(?:\.noftz)?\.(?P<type>[busf](?:32|64)|b16|b?f16(?:x2)?)"
_ATOMICS = {
    "add": "Flush(T(Flush(old) + Flush(a)))",
    "exch": "a",
    "cas": "old == a ? b : old",
    "min": "a < old ? a : old",
    "max": "a > old ? a : old",
    "and": "old & a",
    "or": "old | a",
    "xor": "old ^ a",
    "inc": "old >= a ? 0 : old + 1",
}
_ATOMIC = rf"\.(?P<op>{'|'.join(_ATOMICS)})"
_VOTES = {
    "ballot": "Ballot(t)",
    "any": "Ballot(t) != 0",
    "all": "Ballot(t) == t.present",
}
_FRAME_ALIGNMENT = 16
_MOST_FRAMES = 16  # Of the largest size, unless there are more functions than that.
_CALLEE = "static State Call{}(Thread& t, const u64 frame, const u64* params)"


def to_cpp(module: Module, name: str) -> str:
    entry = module.entry(name)
    symbols = Symbols(module)
    params = "".join(f"{{{symbols.declare(p)}, {p.width * p.count}}}, " for p in entry.params)
    callees: list[str] = []
    kernel = _Body(symbols, callees, is_called=False)
    body = kernel.lower(entry.body)
    registers, frame = symbols.register_count, kernel.frame_size
    resumes = "".join(f"case {n}: goto resume{n};\n" for n in range(1, kernel.waits + 1))
    functions = [_function(module, symbols, callees, callee) for callee in callees]  # It grows.
    stack = max(_MOST_FRAMES, len(callees)) * max((size for _, size in functions), default=0)
    heads = [_CALLEE.format(number) for number in range(len(callees))]
    return f"""#include "instructions.h"
using namespace simulator;
constexpr u32 kSharedBytes = {-(-symbols.sizes["shared"] // 16) * 16};
{"".join(f"{head}; " for head in heads)}
{"".join(f"{head} {{ {code} }}" for head, (code, _) in zip(heads, functions, strict=True))}
static State Run(Thread& t) {{
u64* const r = t.registers;
constexpr u64 frame = 0, next_frame = {frame};
switch (t.resume) {{
{resumes}}}
{body}
}}
static const Param params[] = {{{params}{{}}}};
static const u8 constants[] = {{{"".join(f"{byte}, " for byte in symbols.constants)}0}};
extern "C" const Kernel kernel = {{
Run, {registers}, kSharedBytes, {frame + stack}, {entry.max_threads or "~0u"},
{len(entry.params)}, params, {len(symbols.constants)}, constants, {module.target}}};
"""


def _function(module: Module, symbols: Symbols, callees: list[str], name: str) -> tuple[str, int]:
    """Its code, and the size of its frame. Many are never reached, so a refusal waits till then."""
    try:
        function = module.function(name)
        symbols.begin_function(function.params)
        callee = _Body(symbols, callees, is_called=True)
        body = callee.lower(function.body)
    except RefusedError as error:
        message = json.dumps(f"calls {name[:100]}, and the simulator refuses {error}")
        return f"t.fault(t, {message}); return kExited;", 0
    registers = f"u64 r[{symbols.register_count}]; __builtin_memset(r, 0xff, sizeof(r));"
    size = callee.frame_size
    return f"{registers} const u64 next_frame = frame + {size};\n{body}", size


class _Body:
    def __init__(self, symbols: Symbols, callees: list[str], is_called: bool) -> None:
        self.symbols = symbols
        self.waits = 0
        self._callees = callees
        self._is_called = is_called
        self._handlers: dict[str, Callable[..., str]] = {
            r"ret(?:\.uni)?" if is_called else r"ret(?:\.uni)?|exit": lambda _: "return kExited;",
            r"bra(?:\.uni)?": lambda _, label: f"goto {_label(label)};",
            r"trap": lambda _: 't.fault(t, "reached a trap");',
            r"call(?:\.uni)?": self._call,
            r"membar\.(?:cta|gl|sys)|fence(?:\.sc|\.acq_rel)?\.(?:cta|gpu|sys)": lambda _: "",
            r"(?:bar|barrier)(?:\.cta)?\.sync(?:\.aligned)?": self._barrier,
            r"(?:bar|barrier)(?:\.cta)?\.red\.(?P<op>and|or|popc)(?:\.aligned)?\.\w+": self._poll,
            r"match\.any\.sync\.b32": self._match,
            r"bar\.warp\.sync": lambda _, mask: self._warp_sync("0", mask),
            r"shfl\.sync\.(?P<mode>up|down|bfly|idx)\.b32": self._shuffle,
            rf"vote(?=.*sync)(?:\.sync)?\.(?P<mode>{'|'.join(_VOTES)})(?:\.sync)?\.\w+": self._vote,
            r"mov\.(?P<type>pred|[busf](?P<bits>16|32|64))": self._move,
            rf"cvta(?P<to>\.to)?{_SPACE}\.u64": self._convert_address,
            rf"ld{_ORDER}{_SPACE}{_HINT}{_DATA}": self._load,
            rf"st{_ORDER}{_SPACE}{_HINT}{_DATA}": self._store,
            rf"(?P<kind>atom|red){_ORDER}{_SPACE}{_ORDER}{_ATOMIC}{_ATOMIC_TYPE}": self._atomic,
        }

    @property
    def frame_size(self) -> int:
        return -(-self.symbols.sizes["local"] // _FRAME_ALIGNMENT) * _FRAME_ALIGNMENT

    def lower(self, body: list[ptx.Statement]) -> str:
        lines = []
        for run in _straight_runs(body):
            count = sum(isinstance(statement, Instruction) for statement in run)
            lines += [f"t.instructions += {count};", *map(self._statement, run)]
        return "\n".join([*lines, "return kExited;"])

    def _statement(self, statement: ptx.Statement) -> str:
        match statement:
            case ptx.Brace(opens):
                (self.symbols.open_scope if opens else self.symbols.close_scope)()
            case ptx.Registers():
                self.symbols.declare_registers(statement)
            case ptx.Variable(space="shared" | "local", is_extern=False):
                self.symbols.declare(statement)
            case ptx.Variable(space="param"):  # Of a call.
                self.symbols.declare(replace(statement, space="local"))
            case ptx.Variable():
                raise RefusedError(f"the variable {statement.name}")
            case ptx.Label(name):
                return f"{_label(name)}:;"
            case Instruction(guard):
                code = self._instruction(statement)
                return f"if ({self._get(guard, 'pred') if guard else 'true'}) {{ {code} }}"
        return ""

    def _instruction(self, instruction: Instruction) -> str:
        opcode, operands = instruction.opcode, instruction.operands
        try:
            if form := form_of(opcode):
                return self._compute(form, *operands)
            for pattern, handler in self._handlers.items():
                if found := re.fullmatch(pattern, opcode):
                    return handler(found, *operands)
        except (TypeError, ValueError):  # It has another number of operands.
            pass
        raise RefusedError(f"the instruction {opcode} {', '.join(operands)}"[:200])

    def _get(self, operand: str, type: str) -> str:
        return f"Get<{type}>({self.symbols.value(operand, type)})"

    def _compute(self, form: Form, target: str, *operands: str) -> str:
        flush = "Flush" if form.flushes else ""
        code = "".join(
            f"const auto {name} = {flush}({self._get(operand, type)}); "
            for name, (operand, type) in zip(
                "abcd", list(zip(operands, form.operands, strict=True)), strict=False
            )
        )
        result = f"{flush}(static_cast<{form.result}>({form.expression}))"
        code += f"{self.symbols.target(target)} = Put({result});"
        if form.rounding == "rn":
            return code
        # Registers are in memory, so nothing moves across these calls.
        return f"fesetround({_ROUNDINGS[form.rounding]}); {code} fesetround(FE_TONEAREST);"

    def _move(self, found: re.Match[str], target: str, source: str) -> str:
        targets, sources = _lanes(target), _lanes(source)
        if len(targets) == len(sources) == 1:
            return f"{self.symbols.target(target)} = {self.symbols.value(source, found['type'])};"
        bits = int(found["bits"])
        width = bits // len(sources)
        parts = (f"u64({self._get(s, f'b{width}')}) << {i * width}" for i, s in enumerate(sources))
        return f"const u64 whole = {' | '.join(parts)}; " + "".join(
            f"{self.symbols.target(name)} = whole >> {i * bits // len(targets)}; "
            for i, name in enumerate(targets)
        )

    def _convert_address(self, found: re.Match[str], target: str, source: str) -> str:
        window = f"{'-' if found['to'] else '+'} Window({SPACES[found['space']]})"
        return f"{self.symbols.target(target)} = {self.symbols.value(source)} {window};"

    def _locate(
        self, found: re.Match[str], address: str, type: str, lanes: int, access: str
    ) -> str:
        space = found["space"]
        if space == "param" and (self._is_called or self.symbols.is_local(address)):
            space = "local"
        place = f"{SPACES[space]}, {self.symbols.address(address, space)}"
        return f"using T = {type}; T* p = (T*)t.locate(t, {place}, {lanes} * sizeof(T), {access}); "

    def _load(self, found: re.Match[str], target: str, address: str) -> str:
        targets = _lanes(target, int(found["lanes"] or 1))
        code = self._locate(found, address, found["type"].replace("f", "b"), len(targets), "kRead")
        return code + "".join(f"{self.symbols.target(t)} = p[{i}]; " for i, t in enumerate(targets))

    def _store(self, found: re.Match[str], address: str, source: str) -> str:
        sources = _lanes(source, int(found["lanes"] or 1))
        code = self._locate(found, address, f"b{found['bits']}", len(sources), "kWrite")
        values = (self.symbols.value(source, found["type"]) for source in sources)
        return code + "".join(f"p[{i}] = {value}; " for i, value in enumerate(values))

    def _atomic(self, found: re.Match[str], *operands: str) -> str:
        target, address, *values = operands if found["kind"] == "atom" else ("_", *operands)
        code = self._locate(found, address, found["type"], 1, "kAtomic") + "const T old = *p; "
        for name, value in zip("ab" if found["op"] == "cas" else "a", values, strict=True):
            code += f"const T {name} = {self._get(value, found['type'])}; "
        new = _ATOMICS[found["op"]]
        if found["space"] == "shared":  # Only global memory flushes subnormals.
            new = new.replace("Flush", "")
        return f"{code}*p = {new}; {self.symbols.target(target)} = Put(old);"

    def _call(self, _: re.Match[str], *operands: str) -> str:
        callee = next((name for name in operands if re.fullmatch(r"[\w$]+", name)), None)
        if callee is None or any(operand.startswith("%") for operand in operands):
            return 't.fault(t, "calls through a pointer, which the simulator refuses");'
        if callee not in self._callees:
            self._callees.append(callee)
        names = re.findall(r"[\w$]+", ",".join(o for o in operands if o.startswith("(")))
        params = "".join(f"{self.symbols.value(name)}, " for name in names)
        number = self._callees.index(callee)
        return f"const u64 own[] = {{{params}0}}; Call{number}(t, next_frame, own);"

    def _wait(self, state: str) -> str:
        if self._is_called:
            raise RefusedError("a wait inside a call")
        self.waits += 1
        return f"t.resume = {self.waits}; return {state}; resume{self.waits}:; "

    def _barrier(self, _: re.Match[str], number: str) -> str:
        if number != "0":
            raise RefusedError(f"the barrier {number}")
        return self._wait("kAtBarrier")

    def _poll(self, found: re.Match[str], target: str, number: str, vote: str) -> str:
        # All are for it if none is against.
        offer = f"{'!' * (found['op'] == 'and')}{self._get(vote, 'pred')}"
        result = {"and": "t.ayes == 0", "or": "t.ayes != 0", "popc": "t.ayes"}[found["op"]]
        wait = self._barrier(found, number)
        return f"t.offer = {offer}; {wait}{self.symbols.target(target)} = {result};"

    def _match(self, _: re.Match[str], target: str, value: str, mask: str) -> str:
        result = f"{self.symbols.target(target)} = Matching(t);"
        return self._warp_sync(self._get(value, "b32"), mask) + result

    def _warp_sync(self, offer: str, mask: str) -> str:
        return f"t.offer = {offer}; t.mask = {self._get(mask, 'b32')}; {self._wait('kAtWarpSync')}"

    def _shuffle(self, found: re.Match[str], targets: str, *operands: str) -> str:
        value, lane, control, mask = operands
        target, _, in_range = targets.partition("|")
        where = f"t.lane, {self._get(lane, 'b32')}, {self._get(control, 'b32')}"
        return self._warp_sync(self._get(value, "b32"), mask) + (
            f"{{ const int lane = SourceLane(Shuffle::{found['mode']}, {where}); "
            f"{self.symbols.target(target)} = "
            "lane < 0 ? t.offer : t.present >> lane & 1 ? t.offers[lane] : ~0u; "
            f"{self.symbols.target(in_range or '_')} = lane >= 0; }}"
        )

    def _vote(self, found: re.Match[str], target: str, vote: str, mask: str) -> str:
        result = f"{self.symbols.target(target)} = {_VOTES[found['mode']]};"
        return self._warp_sync(self._get(vote, "pred"), mask) + result


def _straight_runs(body: list[ptx.Statement]) -> list[list[ptx.Statement]]:
    """A thread that begins one of these goes through it all."""
    runs: list[list[ptx.Statement]] = [[]]
    for statement in body:
        runs[-1].append(statement)
        jumps = isinstance(statement, Instruction) and re.match("bra|ret|exit", statement.opcode)
        if jumps or isinstance(statement, ptx.Label):
            runs.append([])
    return runs


def _label(name: str) -> str:
    if not re.fullmatch(r"[\w$]+", name):
        raise RefusedError(f"the label {name}")
    return f"label_{name}"


def _lanes(operand: str, count: int | None = None) -> list[str]:
    lanes = operand.strip("{}").split(",")
    if count not in (None, len(lanes)):
        raise ValueError(operand)
    return lanes

"""The instructions that compute one register from others, as a table.

A row's pattern must match the whole opcode, so an unknown modifier is refused and never ignored.
Its types are the result's and then the operands', which its C++ calls a, b, c and d.
"""

import re
from dataclasses import dataclass

_PARTS = {
    "INT": r"(?P<t>[us](?:16|32|64))",
    "BITS": r"(?P<t>b(?:16|32|64))",
    "FLOAT": r"(?P<ftz>ftz\.(?=f32))?(?P<t>f32|f64)",
    "HALF": r"(?P<t>b?f16(?:x2)?)",
    "ROUND": r"(?P<round>r[nzmp])\.",
    # A correctly rounded result is one of those that an approximation may give.
    "ROUGH": r"(?:(?P<round>r[nzmp])|approx|full)\.",
    "FROM": r"(?P<ftz>ftz\.)?(?P<t>{})\.(?P<s>{})",
}
_ANY_INT = r"[us](?:8|16|32|64)"
_ANY_FLOAT = r"b?f16|f32|f64"
_OPERATORS = {"add": "+", "sub": "-", "mul": "*"}
_LOGIC = {"and": "&", "or": "|", "xor": "^"}
_ORDERS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_UNSIGNED_ORDERS = {"lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
_WHOLE = {"rni": "nearbyint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
_COMPARED = r"(?P<ftz>ftz\.(?=f32))?(?P<t>b?f16|f32|f64)"
_UNORDERED = "(a != a || b != b)"


def _convert(to: str, source: str) -> str:
    return _PARTS["FROM"].format(to, source)


# In types and C++, {t} and {s} are the opcode's, {w} is twice as wide as {t}, and {n} is its bits.
_ROWS = [
    *[
        row
        for name, sign in _OPERATORS.items()
        for row in [
            (rf"{name}\.(?:ROUND)?FLOAT", "{t} {t} {t}", f"a {sign} b"),
            (rf"{name}\.(?:rn\.)?HALF", "{t} {t} {t}", f"a {sign} b"),
        ]
    ],
    (r"fma\.ROUNDFLOAT", "{t} {t} {t} {t}", "Fma(a, b, c)"),
    (r"fma\.rn\.HALF", "{t} {t} {t} {t}", "Fma(a, b, c)"),
    (r"div\.ROUGHFLOAT", "{t} {t} {t}", "a / b"),
    (r"rcp\.ROUGHFLOAT", "{t} {t}", "1 / a"),
    (r"rcp\.approx\.ftz\.(?P<t>f64)", "{t} {t}", "FlushDouble(1 / FlushDouble(a))"),
    (r"sqrt\.ROUGHFLOAT", "{t} {t}", "__builtin_sqrt(a)"),
    (r"rsqrt\.approx\.FLOAT", "{t} {t}", "1 / __builtin_sqrt(a)"),
    (r"ex2\.approx\.FLOAT", "{t} {t}", "__builtin_exp2(a)"),
    (r"lg2\.approx\.FLOAT", "{t} {t}", "__builtin_log2(a)"),
    (rf"neg\.{_COMPARED}", "{t} {t}", "-a"),
    (rf"abs\.{_COMPARED}", "{t} {t}", "__builtin_fabs(a)"),
    (rf"min\.{_COMPARED}", "{t} {t} {t}", "Fmin(a, b)"),
    (rf"max\.{_COMPARED}", "{t} {t} {t}", "Fmax(a, b)"),
    (r"copysign\.(?P<t>f32|f64)", "{t} {t} {t}", "__builtin_copysign(b, a)"),
    (r"add\.INT", "{t} {t} {t}", "a + b"),
    (r"sub\.INT", "{t} {t} {t}", "a - b"),
    (r"mul\.lo\.INT", "{t} {t} {t}", "a * b"),
    (r"mul\.hi\.INT", "{t} {t} {t}", "{w}(a) * b >> {n}"),
    (r"mul\.wide\.(?P<t>[us](?:16|32))", "{w} {t} {t}", "{w}(a) * b"),
    (r"mad\.lo\.INT", "{t} {t} {t} {t}", "a * b + c"),
    (r"mad\.hi\.INT", "{t} {t} {t} {t}", "({w}(a) * b >> {n}) + c"),
    (r"mad\.wide\.(?P<t>[us](?:16|32))", "{w} {t} {t} {w}", "{w}(a) * b + c"),
    *[
        (rf"{name}{mark}{part}{suffix}\.(?P<t>u32|u64)", types, out.format(f"{total}{carry}"))
        for name, part, types, total in [
            ("add", "", "{t} {t} {t}", "{w}(a) + b"),
            ("mad", r"\.lo", "{t} {t} {t} {t}", "{w}(a * b) + c"),
            ("mad", r"\.hi", "{t} {t} {t} {t}", "({w}(a) * b >> {n}) + c"),
        ]
        for mark, carry in [("", ""), ("c", " + t.carry")]
        for suffix, out in [("", "{}"), (r"\.cc", "KeepCarry(t, {})")]
    ],
    (r"div\.INT", "{t} {t} {t}", "Divide(a, b)"),
    (r"rem\.INT", "{t} {t} {t}", "a - Divide(a, b) * b"),
    (r"neg\.INT", "{t} {t}", "-a"),
    (r"abs\.INT", "{t} {t}", "a < 0 ? -a : a"),
    (r"min\.INT", "{t} {t} {t}", "a < b ? a : b"),
    (r"max\.INT", "{t} {t} {t}", "a < b ? b : a"),
    *[
        (rf"{name}\.(?P<t>pred|b16|b32|b64)", "{t} {t} {t}", f"a {sign} b")
        for name, sign in _LOGIC.items()
    ],
    (r"not\.BITS", "{t} {t}", "~a"),
    (r"not\.pred", "pred pred", "!a"),
    (r"shl\.BITS", "{t} {t} u32", "b < {n} ? a << b : 0"),
    (r"shr\.(?P<t>[bus](?:16|32|64))", "{t} {t} u32", "s128(a) >> (b < {n} ? b : {n})"),
    (r"shf\.l\.wrap\.b32", "u32 u32 u32 u32", "(u64(b) << 32 | a) << (c & 31) >> 32"),
    (r"shf\.r\.wrap\.b32", "u32 u32 u32 u32", "(u64(b) << 32 | a) >> (c & 31)"),
    (r"popc\.BITS", "u32 {t}", "__builtin_popcountl(a)"),
    (r"clz\.BITS", "u32 {t}", "a ? __builtin_clzl(a) - (64 - {n}) : {n}"),
    (r"brev\.BITS", "{t} {t}", "Reverse(a) >> (64 - {n})"),
    (r"bfe\.INT", "{t} {t} u32 u32", "ExtractField(a, b, c)"),
    (r"bfi\.BITS", "{t} {t} {t} u32 u32", "InsertField(a, b, c, d)"),
    (r"prmt\.b32", "u32 u32 u32 u32", "Permute(a, b, c)"),
    (r"selp\.(?P<t>[busf](?:16|32|64))", "b{n} b{n} b{n} pred", "c ? a : b"),
    *[
        row
        for name, sign in _ORDERS.items()
        for row in [
            (rf"setp\.{name}\.(?P<t>[bus](?:16|32|64))", "pred {t} {t}", f"a {sign} b"),
            (rf"setp\.{name}\.{_COMPARED}", "pred {t} {t}", f"!{_UNORDERED} && a {sign} b"),
            (rf"setp\.{name}u\.{_COMPARED}", "pred {t} {t}", f"{_UNORDERED} || a {sign} b"),
        ]
    ],
    *[
        (rf"setp\.{name}\.(?P<t>u(?:16|32|64))", "pred {t} {t}", f"a {sign} b")
        for name, sign in _UNSIGNED_ORDERS.items()
    ],
    (r"set\.eq\.(?P<t>f16)\.f16", "{t} {t} {t}", "a == b"),
    (r"set\.eq\.(?P<t>f16x2)\.f16x2", "{t} {t} {t}", "{t}{{a.lo == b.lo, a.hi == b.hi}}"),
    (rf"setp\.nan\.{_COMPARED}", "pred {t} {t}", _UNORDERED),
    (rf"setp\.num\.{_COMPARED}", "pred {t} {t}", f"!{_UNORDERED}"),
    (rf"cvt\.{_convert(_ANY_INT, _ANY_INT)}", "{t} {s}", "a"),
    (rf"cvt\.(?:ROUND)?{_convert('f32|f64', f'{_ANY_INT}|{_ANY_FLOAT}')}", "{t} {s}", "a"),
    (rf"cvt\.rn\.{_convert('b?f16', f'[us](?:8|16|32)|{_ANY_FLOAT}')}", "{t} {s}", "f64(a)"),
    (r"cvt\.(?P<ftz>ftz\.)?sat\.(?P<t>f32)\.f32", "f32 f32", "Fmin(Fmax(a, 0), 1)"),
    (r"cvt\.rn\.(?P<t>b?f16x2)\.f32", "{t} f32 f32", "{t}{{b, a}}"),
    *[
        row
        for name, function in _WHOLE.items()
        for row in [
            (
                rf"cvt\.{name}\.{_convert(_ANY_INT, _ANY_FLOAT)}",
                "{t} {s}",
                f"ToInteger<{{t}}, {{s}}>(__builtin_{function}(a))",
            ),
            (
                rf"cvt\.{name}\.{_convert(_ANY_FLOAT, '(?P=t)')}",
                "{t} {s}",
                f"__builtin_{function}(a)",
            ),
        ]
    ],
]


@dataclass(frozen=True)
class Form:
    result: str
    operands: list[str]
    expression: str
    flushes: bool
    rounding: str


def form_of(opcode: str) -> Form | None:
    name = opcode.partition(".")[0]
    for pattern, types, expression in _ROWS:
        if pattern.startswith(f"{name}\\.") and (found := re.fullmatch(_expand(pattern), opcode)):
            parts = found.groupdict()
            bits = int(re.sub(r"\D|x2", "", parts.get("t", "")) or 0)
            parts |= {"n": bits, "w": f"{parts.get('t', '')[:1]}{2 * bits}"}
            result, *operands = types.format_map(parts).split()
            rounding = parts.get("round") or "rn"
            flushes = bool(parts.get("ftz"))
            return Form(result, operands, expression.format_map(parts), flushes, rounding)
    return None


def _expand(pattern: str) -> str:
    return re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], pattern)

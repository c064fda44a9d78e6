"""Lints PTX for whatever could make a GPU's bits differ between runs, or from the CPU's.

It reads PTX and not machine code, where exact division expands to fused operations.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from samebits.base import process
from samebits.base.errors import ToolError, VerdictError

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_TOKEN = re.compile(
    r"\.(?:entry|func)\s+(?:\([^)]*\)\s*)?(?P<kernel>[\w$]+)"
    r"|(?<![\w$%.])(?P<opcode>[a-z][a-z0-9]*(?:\.[\w:]+)+)"
)
_FLOAT = re.compile(r"(b?f16|f32)(x2)?|f64")
_ROUNDINGS = {"rn", "rz", "rm", "rp"}
_INEXACT = {
    "cas": "compare-and-swap depends on thread scheduling",
    "approx": "approximations differ between GPUs",
    "full": "approximations differ between GPUs",
    "ftz": "it flushes subnormals to zero, and the CPU kernel does not",
}


@dataclass(frozen=True)
class Finding:
    kernel: str
    instruction: str
    reason: str


def lint(ptx: str) -> Iterator[Finding]:
    kernel = ""
    for token in _TOKEN.finditer(_COMMENT.sub("", ptx)):
        if token["kernel"]:
            kernel = token["kernel"]
        elif reason := _objection(token["opcode"]):
            yield Finding(kernel, token["opcode"], reason)


def extract(library: Path, compilers: Path, log: Path) -> str:
    command: list[str | Path] = [compilers / "bin" / "cuobjdump", "--dump-ptx", library]
    ptx = process.run(command, log=log, failure=f"Could not read the PTX in {library}.")
    if ".entry" not in ptx:
        raise ToolError(f"{library} contains no PTX.")
    return ptx


def require_exact(ptx: str) -> None:
    findings = [f"  {f.kernel}: {f.instruction}: {f.reason}" for f in dict.fromkeys(lint(ptx))]
    if findings:
        raise VerdictError("\n".join(["The GPU code is not deterministic:", *findings[:10]]))


def _objection(opcode: str) -> str | None:
    name, *modifiers = opcode.split(".")
    for modifier in modifiers:
        if modifier in _INEXACT:
            return _INEXACT[modifier]
    if not any(_FLOAT.fullmatch(modifier) for modifier in modifiers):
        return None
    if name in ("atom", "red"):
        return "a float atomic adds in whatever order the threads arrive"
    if name in ("fma", "mad"):
        return "it rounds once where the CPU rounds twice"
    if name in ("add", "sub", "mul") and not _ROUNDINGS.intersection(modifiers):
        return "with no rounding mode, ptxas may fuse it into an FMA"
    return None

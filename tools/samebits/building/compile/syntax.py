"""Finds in minutes the C++ errors that a build from source would find in hours."""

from collections.abc import Mapping
from dataclasses import dataclass

from samebits.base import progress
from samebits.base.errors import DoesNotApplyError, ToolError
from samebits.building.apply.plan import Reader
from samebits.building.compile import beside
from samebits.building.compile.beside import Compiler


@dataclass(frozen=True)
class Checked:
    wheel: str
    passed: list[str]
    unchecked: dict[str, str]  # Each with the error that it has unpatched.


def check(compiler: Compiler, changed: Mapping[str, str], read: Reader) -> Checked:
    """Device files are left out: they include none of TensorFlow's code that a checkout changes."""
    paths = [path for path in beside.units(changed, read) if not path.endswith(".cu.cc")]
    before = {path: text for path in {*paths, *changed} if (text := read(path)) is not None}
    with compiler.cache.scratch("syntax") as scratch:
        compiler.lay_out(scratch / "patched", {**before, **changed}, read)
        compiler.lay_out(scratch / "unpatched", before, read)

        def error(side: str, path: str) -> str:
            try:
                compiler.run(scratch / side, path, "-fsyntax-only")
            except ToolError as failure:
                return str(failure)
            return ""

        def outcome(path: str) -> tuple[str, str]:
            ours = error("patched", path)
            return ours, (ours and path in before and error("unpatched", path)) or ""

        with progress.step(f"Compiling {len(paths)} files"):
            found = dict(zip(paths, beside.on_every_core(outcome, paths), strict=True))
    if broken := [ours for ours, theirs in found.values() if ours and not theirs]:
        raise DoesNotApplyError("\n".join(broken))
    return Checked(
        compiler.stock.filename,
        [path for path, (ours, _) in found.items() if not ours],
        {path: theirs.splitlines()[1].strip() for path, (_, theirs) in found.items() if theirs},
    )

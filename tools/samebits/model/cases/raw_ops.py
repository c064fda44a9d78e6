"""The ops of a TensorFlow wheel, read from its generated Python without importing it."""

import ast
import functools
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from samebits.base import documents
from samebits.base.errors import InputError


@dataclass(frozen=True)
class Parameter:
    name: str
    is_required: bool
    takes_float32: bool


class RawOps:
    def __init__(self, wheel: Path) -> None:
        self._wheel = wheel
        with zipfile.ZipFile(wheel) as archive:
            names = [name for name in archive.namelist() if re.search(r"/gen_\w+\.py$", name)]
            modules = [archive.read(name).decode() for name in names]
        self._modules = {
            op: text for text in modules for op in re.findall(r'raw_ops\.(\w+)"', text)
        }

    def parameters(self, op: str, where: object) -> list[Parameter]:
        """`where` is the file or the option that names the op."""
        if op not in self._modules:
            raise InputError(
                f"{where}: {self._wheel.name} has no op {op[:80]}."
                + documents.suggest(op[:80], list(self._modules)),
                "Write an op's name as tf.raw_ops has it.",
            )
        text = self._modules[op]
        export = re.search(rf'raw_ops\.{op}"\)\((?:_ops\.to_raw_op\()?(\w+)', text)
        name = export[1] if export else op
        functions = _functions(text)
        signature = functions[name].args
        # Before 2.1 the raw op is a wrapper, and the function that it calls has the docstring.
        called = re.search(rf"def {name}\(.*\):\n +return (\w+)\(", text)
        docstring = ast.get_docstring(functions[called[1] if called else name]) or ""
        notes = dict(re.findall(r"(?m)^  (\w+): (.*)", docstring.rpartition("Args:")[2]))
        required = len(signature.args) - len(signature.defaults)
        return [
            Parameter(one.arg, index < required, _takes_float32(notes.get(one.arg, "")))
            for index, one in enumerate(signature.args)
        ]


@functools.lru_cache(maxsize=1)
def _functions(module: str) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in ast.parse(module).body if isinstance(node, ast.FunctionDef)}


def _takes_float32(note: str) -> bool:
    is_limited = "following types" in note or "of type" in note
    return note.startswith("A `Tensor`") and ("`float32`" in note or not is_limited)

"""Expands declarations into cases."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from samebits.base import documents
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.model.cases import functions, golden
from samebits.model.cases.declaration import (
    Axis,
    Calls,
    Declaration,
    Declarations,
    Device,
    Program,
    Values,
)
from samebits.model.patchset.series import Patch
from samebits.model.release.table import Release

_MODELS = "whole-models"


@dataclass(frozen=True, eq=False)
class Case:
    id: str
    group: str  # Its patch. A whole model is a group by itself.
    folder: Path
    declared: Declaration
    ops: tuple[str, ...]  # Whose kernels must be seen to run.
    needs_control: bool
    output: int = field(default=0, kw_only=True)
    golden: str | None = field(default=None, kw_only=True)
    golden_key: str = field(default="", kw_only=True)  # If that is not its id.

    @property
    def is_portable(self) -> bool:
        return isinstance(self.declared, Program) and self.declared.portable

    @property
    def golden_device(self) -> Device:
        return "simulated-gpu" if is_exempt(self, "oracle", "cpu") else "cpu"

    def arguments(self) -> dict[str, Any]:
        return {}

    def reference(self) -> Any:
        assert self.declared.reference
        values = functions.call(self.folder, self.declared.reference, self.id, **self.arguments())
        return np.asarray(values[self.output] if isinstance(values, tuple) else values)


@dataclass(frozen=True, eq=False)
class CallCase(Case):
    declared: Calls
    dtype: str
    attributes: Values
    sizes: Values

    def arguments(self) -> dict[str, Any]:
        drawn = functions.draw(self.folder, self.declared.inputs, self.id, self.dtype, self.sizes)
        return drawn | self.attributes


@dataclass(frozen=True, eq=False)
class ProgramCase(Case):
    declared: Program

    @property
    def path(self) -> Path:
        return self.folder / "programs.py"


def is_exempt(case: Case, axis: Axis, device: Device) -> bool:
    return any(exemption.covers(axis, device) for exemption in case.declared.exempt)


def of_patches(patches: Sequence[Patch], release: Release) -> list[Case]:
    cases: list[Case] = []
    for patch in patches:
        if not patch.cases_path.is_file():
            continue
        declarations = documents.load(patch.cases_path, Declarations)
        if declarations.only_adds_api and patch.manifest.ops:
            raise InputError(f"{patch.cases_path}: 'only_adds_api' is not for a patch with 'ops'.")
        for timed in declarations.benchmarks:
            functions.require_sizes(patch.cases_path.parent, timed.inputs, timed.shapes.values())
        absent = patch.manifest.op_ranges.keys() - patch.manifest.ops
        every = _expand(patch.cases_path, declarations, release, patch.name)
        own = [case for case in every if absent.isdisjoint(case.ops)]
        for op in patch.manifest.ops:
            if not any(op in case.ops for case in own):
                called = ", ".join(dict.fromkeys(calls.op for calls in declarations.calls))
                raise InputError(
                    f"{patch.cases_path}: {op} has no call on {release.version}.",
                    f"Each op in patch.toml needs [[calls]]. It has calls of {called or 'none'}.",
                )
        cases += own
    return _distinct(cases)


def of_models(project: Project, release: Release) -> list[Case]:
    path = project.models / "cases.toml"
    return _distinct(list(_expand(path, documents.load(path, Declarations), release, None)))


def timings(patches: Sequence[Patch], release: Release) -> list[CallCase]:
    return [
        case
        for patch in patches
        if patch.cases_path.is_file()
        for calls in documents.load(patch.cases_path, Declarations).timings
        if calls.covers(release)
        for case in _calls(patch.cases_path.parent, calls, patch.name, needs_control=False)
    ]


def _expand(
    path: Path, declarations: Declarations, release: Release, patch: str | None
) -> Iterator[Case]:
    needs_control = not declarations.only_adds_api
    for calls in declarations.calls:
        if calls.covers(release):
            yield from _calls(path.parent, calls, patch or _MODELS, needs_control)
    for program in declarations.programs:
        if program.covers(release):
            name = program.name.replace("_", "-")
            key = f"{name},tensorflow={release.line}"  # Its gradients' formulas change.
            digest = golden.read(path.parent).get(key) if program.portable else None
            common = (name, patch or name, path.parent, program, program.ops, needs_control)
            yield ProgramCase(*common, golden=digest, golden_key=key)


def _calls(folder: Path, calls: Calls, group: str, needs_control: bool) -> Iterator[CallCase]:
    for name in filter(None, [calls.inputs, calls.reference]):
        functions.find(folder, name)
    functions.require_sizes(folder, calls.inputs, calls.sizes)
    digests = golden.read(folder)
    for dtype, attributes, sizes, output in itertools.product(
        calls.dtypes, calls.attributes, calls.sizes, calls.outputs
    ):
        named = attributes | sizes | ({"output": output} if output else {})
        id = ",".join(
            [calls.op, dtype, *(k if v is True else f"{k}={v}" for k, v in named.items())]
        )
        common = (id, group, folder, calls, (calls.op,), needs_control)
        yield CallCase(*common, dtype, attributes, sizes, output=output, golden=digests.get(id))


def _distinct(cases: list[Case]) -> list[Case]:
    seen = set()
    for case in cases:
        if case.id in seen:
            raise InputError(f"{case.folder / 'cases.toml'}: {case.id} is declared twice.")
        seen.add(case.id)
    return cases

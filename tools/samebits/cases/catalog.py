"""Expands declarations into cases."""

import functools
import hashlib
import itertools
import runpy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from samebits import documents
from samebits.cases.declaration import Calls, Declaration, Declarations, Program, Values
from samebits.errors import InputError
from samebits.patchset.series import Patch
from samebits.project import Project
from samebits.release.table import Release
from samebits.runner.inside import wire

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

    def arguments(self) -> dict[str, Any]:
        return {}

    def reference(self) -> Any:
        assert self.declared.reference
        values = self._call(self.declared.reference, **self.arguments())
        own = values[self.output] if isinstance(values, tuple) else values
        return wire.as_real(np.asarray(own)).astype("float64")

    def _call(self, name: str, /, *arguments: object, **keywords: object) -> Any:
        try:
            return _function(self.folder, name)(*arguments, **keywords)
        except (TypeError, ValueError, LookupError, NameError, AttributeError) as error:
            raise InputError(
                f"{self.folder / 'cases.py'}: {name}, for {self.id}: {error!r}"
            ) from None


@dataclass(frozen=True, eq=False)
class CallCase(Case):
    declared: Calls
    dtype: str
    attributes: Values
    sizes: Values

    def arguments(self) -> dict[str, Any]:
        """The same for every wheel, process and device, and different for every case."""
        rng = np.random.RandomState(list(hashlib.sha256(self.id.encode()).digest()))
        dtype = np.dtype(ml_dtypes.bfloat16 if self.dtype == "bfloat16" else self.dtype)
        return {**self._call(self.declared.inputs, rng, dtype, **self.sizes), **self.attributes}


@dataclass(frozen=True, eq=False)
class ProgramCase(Case):
    declared: Program

    @property
    def path(self) -> Path:
        return self.folder / "programs.py"


def of_patches(patches: Sequence[Patch], release: Release) -> list[Case]:
    cases: list[Case] = []
    for patch in patches:
        if not patch.cases_path.is_file():
            continue
        declarations = documents.load(patch.cases_path, Declarations)
        if declarations.only_adds_api and patch.manifest.ops:
            raise InputError(f"{patch.cases_path}: 'only_adds_api' is not for a patch with 'ops'.")
        own = list(_expand(patch.cases_path, declarations, release, patch.name))
        for op in patch.manifest.ops:
            if not any(isinstance(case, CallCase) and op in case.ops for case in own):
                raise InputError(f"{patch.cases_path}: {op} has no call on {release.version}.")
        cases += own
    return _distinct(cases)


def of_models(project: Project, release: Release) -> list[Case]:
    path = project.patches / _MODELS / "cases.toml"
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
            yield ProgramCase(name, patch or name, path.parent, program, program.ops, needs_control)


def _calls(folder: Path, calls: Calls, group: str, needs_control: bool) -> Iterator[CallCase]:
    for name in filter(None, [calls.inputs, calls.reference]):
        _function(folder, name)
    for dtype, attributes, sizes, output in itertools.product(
        calls.dtypes, calls.attributes, calls.sizes, calls.outputs
    ):
        named = attributes | sizes | ({"output": output} if output else {})
        id = ",".join(
            [calls.op, dtype, *(k if v is True else f"{k}={v}" for k, v in named.items())]
        )
        ops = (calls.op,)
        yield CallCase(
            id, group, folder, calls, ops, needs_control, dtype, attributes, sizes, output=output
        )


def _distinct(cases: list[Case]) -> list[Case]:
    seen = set()
    for case in cases:
        if case.id in seen:
            raise InputError(f"{case.folder / 'cases.toml'}: {case.id} is declared twice.")
        seen.add(case.id)
    return cases


def _function(folder: Path, name: str) -> Callable[..., Any]:
    names = _names_in(folder / "cases.py")
    if not callable(names.get(name)):
        raise InputError(
            f"{folder / 'cases.toml'}: cases.py has no function {name}."
            + documents.suggest(name, list(names))
        )
    return names[name]  # type: ignore[no-any-return]


@functools.cache
def _names_in(path: Path) -> dict[str, Any]:
    try:
        return runpy.run_path(str(path))
    except Exception as error:
        raise InputError(f"{path}: {error!r}") from None

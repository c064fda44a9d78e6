"""Expands the declarations of benchmarks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samebits.base import documents
from samebits.model.cases import functions
from samebits.model.cases.declaration import Benchmarks, Declarations
from samebits.model.patchset.series import Patch
from samebits.model.release.table import Release

SMALL = 0.1  # The least scale at which every shape must be valid.


@dataclass(frozen=True)
class Shape:
    name: str
    folder: Path
    declared: Benchmarks
    on_gpu: bool  # Whether its op has a GPU kernel.

    @property
    def id(self) -> str:
        return f"{self.declared.op}/{self.name}"

    def arguments(self, scale: float = 1) -> dict[str, Any]:
        """For about `scale` times the work."""
        declared, sizes = self.declared, self.declared.shapes[self.name]
        grown = {name: max(1, round(scale * int(sizes[name]))) for name in declared.grows}
        drawn = functions.draw(self.folder, declared.inputs, self.id, "float32", sizes | grown)
        return drawn | declared.attributes


def of_patches(patches: Sequence[Patch], release: Release) -> list[Shape]:
    shapes = []
    for patch in patches:
        if not patch.cases_path.is_file():
            continue
        declarations = documents.load(patch.cases_path, Declarations)
        shapes += [
            Shape(name, patch.cases_path.parent, own, _is_on_gpu(own.op, declarations, release))
            for own in declarations.benchmarks
            if own.op in patch.manifest.ops and own.covers(release)
            for name in own.shapes
        ]
    return shapes


def _is_on_gpu(op: str, declarations: Declarations, release: Release) -> bool:
    calls = [own for own in declarations.calls if own.op == op]
    programs = [own for own in declarations.programs if op in own.ops]
    return any(
        own.covers(release) and not any(why.covers("rerun", "gpu") for why in own.exempt)
        for own in [*calls, *programs]
    )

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
    return [
        Shape(name, patch.cases_path.parent, declared)
        for patch in patches
        if patch.cases_path.is_file()
        for declared in documents.load(patch.cases_path, Declarations).benchmarks
        if declared.op in patch.manifest.ops and declared.covers(release)
        for name in declared.shapes
    ]

"""Builds the kernels with other tile sizes."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from samebits.base import progress
from samebits.building.pipeline.target import Target

_FACTORS = {"halved": 0.5, "doubled": 2}
_TUNING = "kernel-primitives/tuning.h"


def scaled(header: str, factor: float) -> str:
    return re.sub(r"(?<= = )\d+(?=;)", lambda n: str(max(1, int(factor * int(n[0])))), header)


def builds(target: Target, folder: Path) -> Iterator[tuple[str, Path]]:
    """Each constant is for kernels of its own, so one build can try them all."""
    own, copy = target.project, replace(target.project, root=folder / "project")
    for part in (own.patches, own.templates, own.build):
        shutil.copytree(part, copy.root / part.name)
    for name, factor in _FACTORS.items():
        (copy.libraries / _TUNING).write_text(scaled((own.libraries / _TUNING).read_text(), factor))
        progress.say(f"With every tile size {name}:")
        # The copy differs from its locked revision, which is nothing for the user to mend.
        yield name, replace(target, project=copy, warns=False).build(folder / name).wheel

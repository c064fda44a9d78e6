"""Checks the simulator's C++, and the kernels as rendered for each release, with clang-format."""

import difflib
import sys
from collections.abc import Iterator
from typing import get_args

from samebits.patchset.manifest import Route
from samebits.pr import style
from samebits.project import Project
from samebits.release.table import releases
from samebits.render.patch import render_patches


def difference(path: str, text: str) -> Iterator[str]:
    formatted = style.formatted(path, text)
    return difflib.unified_diff(text.splitlines(True), formatted.splitlines(True), path, path)


def main() -> int:
    project = Project.own()
    sources = {
        (path, patch.files[path])
        for release in releases(project)
        for route in get_args(Route)
        for patch in render_patches(project, release, route)
        for path in patch.paths(".h", ".cc", ".cu")
    }
    sources |= {(str(path), path.read_text()) for path in project.root.glob("tools/**/native/*")}
    differences = [line for path, text in sorted(sources) for line in difference(path, text)]
    sys.stdout.writelines(differences)
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())

"""Checks code as it is rendered: C++ with clang-format, and the wheel's Python with mypy."""

import difflib
import shutil
import subprocess
import sys
from collections.abc import Iterator
from typing import get_args

from samebits.base import files
from samebits.base.project import Project
from samebits.building.render.patch import render_patches
from samebits.building.render.patch_set import render_patch_set
from samebits.model.patchset.parts import RUNTIME, Route
from samebits.model.release.table import releases
from samebits.model.release.wheel_name import ADDON
from samebits.shipping.pr import style


def difference(path: str, text: str) -> Iterator[str]:
    formatted = style.formatted(path, text)
    return difflib.unified_diff(text.splitlines(True), formatted.splitlines(True), path, path)


def check_types(project: Project) -> int:
    """Several patches add to the one package, so it is whole only when it is rendered."""
    patch_set = render_patch_set(project, releases(project)[-1])
    every = (render_patches(project, release, "overlay") for release in releases(project))
    patches = [patch for own in every for patch in own]
    package = project.root / ".mypy_cache" / "rendered"
    shutil.rmtree(package, ignore_errors=True)
    inside = "tensorflow/python/"
    texts = {path: patch.files[path] for patch in patches for path in patch.paths(".py")}
    files.write_all(package, {path.removeprefix(inside): text for path, text in texts.items()})
    addon = {**patch_set.addon, "imports.py": texts[f"{RUNTIME}/imports.py"]}
    files.write_all(package / ADDON, addon)
    return subprocess.call([sys.executable, "-m", "mypy", package / "_samebits", package / ADDON])


def main() -> int:
    project = Project.own()
    sources = {
        (path, patch.files[path])
        for release in releases(project)
        for route in get_args(Route)
        for patch in render_patches(project, release, route)
        for path in patch.paths(".h", ".cc", ".cu")
    }
    sources |= {
        (str(path), path.read_text()) for path in project.root.glob("tools/**/native/**/*.*")
    }
    differences = [line for path, text in sorted(sources) for line in difference(path, text)]
    sys.stdout.writelines(differences)
    return 1 if differences else check_types(project)


if __name__ == "__main__":
    sys.exit(main())

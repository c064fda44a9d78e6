"""Miniature checkouts: upstream's paths, class names and targets, and none of its code.

One compiles a few ops against an official wheel's headers, and adds them to that wheel, where they
outrank the stock kernels. Unpatched, they fail, or fill their output with a marker: 100, 101...
"""

import os
import subprocess
import sys
from pathlib import Path

from packaging.utils import parse_wheel_filename

from samebits.base import files
from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.building.render import templates
from samebits.model.release.stock import Stock, stock_wheel
from samebits.model.release.table import pinned_row, resolve
from tests.miniature.layouts import LAYOUTS
from tests.miniature.tools import Tools

_FILES = Path(__file__).with_name("files")
_NOTICE = "This is not TensorFlow, but a miniature of its checkout, for testing samebits."
_COMMIT = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in {
        "NAME": "Miniature",
        "EMAIL": "miniature@example.com",
        "DATE": "2020-01-01T00:00:00Z",
    }.items()
}


def create(layout, folder, wheel=None):
    """Makes `folder` a git repository with one commit and its tag. `layout` is "old" or "new".

    The checkout names programs in the user's cache, so it builds only on this machine.
    """
    layout, folder = LAYOUTS[layout], Path(folder)
    project, cache = Project.own(), Cache.of_user()
    wheel = Path(wheel or _official_wheel(project, cache, layout.version)).resolve()
    (python_tag,) = {tag.interpreter for tag in parse_wheel_filename(wheel.name)[3]}
    python_version = python_tag.replace("cp3", "3.")
    values = {
        "layout": layout,
        "tools": Tools.install(project, cache, layout, wheel),
        "wheel": wheel,
        "python_tag": python_tag,
        "python_version": python_version,
        "samebits_python": sys.executable,
    }
    texts = {
        name: _with_notice(name, templates.render(path, **values))
        for name, path in _sources(layout, python_version)
    }
    files.write_all(folder, texts)
    for name, text in texts.items():
        if text.startswith("#!"):
            (folder / name).chmod(0o755)
    _commit(folder, layout.tag)
    return folder


def create_in_cache(layout, name="checkout"):
    """At the same path every time, so that Bazel's output is used again."""
    folder = Cache.of_user().path("scratch", f"miniature {layout} {name}")
    files.remove(folder)
    return create(layout, folder)


def create_for_patching(layout, folder):
    """Only the version and the files that patches edit. It needs no tools, and cannot be built."""
    layout = LAYOUTS[layout]
    wanted = ("tensorflow/core/kernels/", "tensorflow/core/public/", "tensorflow/tf_version.bzl")
    wanted += ("tensorflow/python/",)
    texts = {
        name: _with_notice(name, templates.render(path, layout=layout))
        for name, path in _sources(layout, "3.11")
        if name.startswith(wanted)
    }
    files.write_all(folder, texts)
    _commit(folder, layout.tag)
    return folder


def _official_wheel(project, cache, version):
    return stock_wheel(Stock.of_row(pinned_row(project, resolve(project, version))), cache)


def _sources(layout, python_version):
    """Pairs of a path in the checkout and its template. Capitals stand for what varies."""
    for root in (_FILES / "both", _FILES / layout.name):
        for path in sorted(root.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                name = str(path.relative_to(root)).removesuffix(templates.SUFFIX)
                name = name.replace("KERNELS", layout.kernels)
                yield name.replace("PYTHON", python_version.replace(".", "_")), path


def _with_notice(name, text):
    notice = f"{'//' if name.endswith(('.cc', '.h')) else '#'} {_NOTICE}\n"
    if name.endswith(".md"):
        notice = f"{_NOTICE}\n"
    if text.startswith("#!") or name == ".bazelversion":
        return text.replace("\n", f"\n{notice}", 1)
    return f"{notice}\n{text}"


def _commit(folder, tag):
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= _COMMIT | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
    for command in (
        ["init", "--quiet", "--initial-branch=master"],
        ["add", "--all"],
        ["commit", "--quiet", "--message", _NOTICE],
        ["tag", tag],
    ):
        subprocess.run(["git", *command], cwd=folder, env=env, check=True)

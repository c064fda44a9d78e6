"""Runs the tests that a pull request adds on its own code, and on an official wheel without it."""

import ast
from collections.abc import Mapping, Sequence
from pathlib import Path

from samebits.base import files, progress
from samebits.base.cache import Cache
from samebits.base.errors import InputError, VerdictError
from samebits.base.project import Project
from samebits.building.apply.plan import edited_rules
from samebits.building.compile import beside
from samebits.building.compile.beside import Compiler
from samebits.building.compile.flags import BazelFlags
from samebits.building.pipeline.target import Target
from samebits.building.render.patch_set import label
from samebits.building.source import build as bazel_build
from samebits.building.source.checkout import Checkout
from samebits.building.source.clone import Clone
from samebits.building.source.order import Order
from samebits.model.release.stock import Stock, stock_wheel
from samebits.model.release.table import resolve
from samebits.running.runner import environment
from samebits.shipping.pr.branch import Branch
from samebits.shipping.pr.change import Change
from samebits.shipping.pr.record import Trial
from samebits.validating.matrix import unit_tests
from samebits.validating.matrix.subject import Subject

# The branch's kernels are registered beside the wheel's own, and must be the ones that are chosen.
_OUTRANKING = """
#define EIGEN_USE_THREADS
#define EIGEN_USE_GPU
#include "tensorflow/core/framework/op_kernel.h"
#undef REGISTER_KERNEL_BUILDER
#define REGISTER_KERNEL_BUILDER(builder, ...) \\
  REGISTER_KERNEL_BUILDER_IMPL(builder.Priority(1), false, __VA_ARGS__)
"""
_LOAD = """
import ctypes, glob, os, tensorflow
for path in glob.glob(glob.escape(os.path.dirname(tensorflow.__file__)) + "/libtensorflow_*.so.*"):
  ctypes.CDLL(path, ctypes.RTLD_GLOBAL)
ctypes.CDLL({library!r})
"""
_MAIN = """
from tensorflow.python.framework import config
from tensorflow.python.platform import googletest
if {is_on}:
  config.enable_op_determinism()
googletest.main()
"""


def whole(
    project: Project, cache: Cache, change: Change, branch: Branch, python: str, flags: BazelFlags
) -> Trial:
    """It shares Bazel's outputs with `wheel --src` of the same folder."""
    if not change.tests:
        raise InputError(f"{change.patch.name}'s pull request adds no class to a _test.py file.")
    clone = Clone.of(cache, str(branch.repository.root.resolve()), None, branch.ref)
    built = clone.checkout
    with cache.lock(f"build-{clone.key}"), cache.scratch(clone.key) as scratch:
        order = Order(
            key=clone.key,
            tree=clone.check_out(built.commit),
            release=change.release,
            label=label("pr", built.commit),
            python=environment.interpreter(project, cache, python),
            python_version=python,
            kernels=edited_rules(change.patches, built.read),
            flags=flags,
        )
        wheel = bazel_build.build(project, cache, order, scratch)
        official = stock_wheel(Stock.pinned(project, change.release), cache)
        return _compared(project, cache, change, built, (wheel, official), None)


def beside_a_wheel(target: Target, change: Change, built: Checkout) -> Trial:
    """Only the files that it changes are compiled, into a library. That takes minutes."""
    project, cache = target.project, target.cache
    release = resolve(project, target.tf) if target.tf else change.release
    compiler = Compiler.of(project, cache, release, has_cuda=True)
    paths = beside.units(change.files, built.read)
    with cache.scratch("trial") as scratch:
        texts = {path: built.read(path) or "" for path in {*paths, *change.files}}
        compiler.lay_out(scratch, texts | {"outranking.h": _OUTRANKING}, built.read)

        def compiled(path: str) -> Path:
            prelude = [] if path.endswith(".cu.cc") else ["-includeoutranking.h"]
            compiler.run(scratch, path, "-O1", *prelude, "-c", f"-o{path}.o")
            return scratch / f"{path}.o"

        with progress.step(f"Compiling {', '.join(Path(path).name for path in paths)}"):
            compiler.link(beside.on_every_core(compiled, paths), scratch / "branch.so")
        official = stock_wheel(compiler.stock, cache)
        return _compared(project, cache, change, built, (official, official), scratch / "branch.so")


def _compared(
    project: Project,
    cache: Cache,
    change: Change,
    built: Checkout,
    wheels: tuple[Path, Path],
    library: Path | None,
) -> Trial:
    def run(wheel: Path, start: str, log: Path) -> unit_tests.Tally:
        with cache.scratch("new-tests") as scratch:
            tests = _written(scratch, change.tests, built, start)
            return unit_tests.run(project, cache, Subject.of(project, wheel), tests, log)

    log = cache.log(f"pr-{change.patch.name}")
    ours = run(wheels[0], _LOAD.format(library=str(library)) if library else "", log)
    if not 0 < ours.passed == ours.total:
        cause = f"Only {ours.passed} of the {ours.total} new tests pass on {built.name}."
        raise VerdictError(" ".join([cause, *(f"{n} did not." for n in ours.failed[:5])]), log=log)
    log = cache.log(f"pr-{change.patch.name}-control")
    theirs = run(wheels[1], "", log)
    if theirs.passed == theirs.total:
        cause = f"The new tests also pass on {wheels[1].name}, so they prove nothing."
        raise VerdictError(cause, log=log)
    return Trial(
        tree=built.repository.tree_of(built.commit),
        gpu=ours.gpu,
        passed=ours.passed,
        control=Subject.of(project, wheels[1]).release.version,
        control_passed=theirs.passed,
        is_whole_build=library is None,
    )


def _written(
    folder: Path, tests: Mapping[str, Sequence[str]], built: Checkout, start: str
) -> dict[Path, Sequence[str]]:
    """The new classes with what they import. Other tests may need more than a wheel has."""
    for path, names in tests.items():
        text = built.read(path) or ""
        body = ast.parse(text).body
        classes = [node for node in body if isinstance(node, ast.ClassDef) and node.name in names]
        used = {one.id for node in classes for one in ast.walk(node) if isinstance(one, ast.Name)}
        imports = [
            node
            for node in body
            if isinstance(node, ast.Import | ast.ImportFrom)
            if any((alias.asname or alias.name) in used for alias in node.names)
        ]
        main = _MAIN.format(is_on="enable_op_determinism()" in ast.unparse(body[-1]))
        code = "\n".join(map(ast.unparse, [*imports, *classes]))
        files.write_all(folder, {path: f"{start}\n{code}\n{main}"})
    return {folder / path: names for path, names in tests.items()}

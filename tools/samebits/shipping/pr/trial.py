"""Builds a pull request's own branch, and runs the tests that it adds."""

from samebits.base import files
from samebits.base.cache import Cache
from samebits.base.errors import InputError, VerdictError
from samebits.base.project import Project
from samebits.building.apply.plan import edited_rules
from samebits.building.compile.flags import BazelFlags
from samebits.building.render.patch_set import label
from samebits.building.source import build as bazel_build
from samebits.building.source.clone import Clone
from samebits.building.source.order import Order
from samebits.model.release.stock import Stock, stock_wheel
from samebits.running.runner import environment
from samebits.shipping.pr.branch import Branch
from samebits.shipping.pr.change import Change
from samebits.shipping.pr.record import Trial
from samebits.validating.matrix import unit_tests
from samebits.validating.matrix.subject import Subject


def run(
    project: Project, cache: Cache, change: Change, branch: Branch, python: str, flags: BazelFlags
) -> Trial:
    """It shares Bazel's outputs with `wheel --src` of the same folder."""
    if not change.tests:
        raise InputError(f"{change.patch.manifest_path} adds no test class to a _test.py file.")
    clone = Clone.of(cache, str(branch.repository.root.resolve()), None, branch.ref)
    built = clone.checkout
    log = cache.log(f"pr-{change.patch.name}")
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
        files.write_all(scratch, {path: built.read(path) or "" for path in change.tests})
        tests = {scratch / path: classes for path, classes in change.tests.items()}
        ours = unit_tests.run(project, cache, Subject.of(project, wheel), tests, log)
        if not 0 < ours.passed == ours.total:
            cause = f"Only {ours.passed} of the {ours.total} new tests pass on {branch.name}."
            raise VerdictError(cause, log=log)

        official = Stock.pinned(project, change.release)
        control = Subject.of(project, stock_wheel(official, cache))
        log = cache.log(f"pr-{change.patch.name}-control")
        theirs = unit_tests.run(project, cache, control, tests, log)
    if theirs.passed == theirs.total:
        cause = f"The new tests also pass on {official.filename}, so they prove nothing."
        raise VerdictError(cause, log=log)
    return Trial(
        tree=built.repository.tree_of(built.commit),
        gpu=ours.gpu,
        passed=ours.passed,
        control=control.release.version,
        control_passed=theirs.passed,
    )

"""Applies and compiles a patch set against a wheel. Every kind of build does this the same way."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from samebits.base import progress
from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.base.toolchain import conda
from samebits.building.apply.tree import Tree
from samebits.building.compile import bazel, platform, ptx
from samebits.building.compile.flags import BazelFlags
from samebits.building.render.patch_set import PatchSet, workspace_of
from samebits.model.patchset.parts import RUNTIME
from samebits.model.release import vendor
from samebits.model.release.stock import Stock
from samebits.model.release.wheel_name import WheelName

LIBRARY = f"{RUNTIME}/libsamebits.so"


def platforms_for(base: WheelName) -> Sequence[str]:
    """The tags of a wheel that holds our library."""
    raised = platform.raised_tag(base.platforms)
    return [raised] if raised else base.platforms


def additions(
    project: Project, cache: Cache, stock: Stock, base: Path, patch_set: PatchSet, flags: BazelFlags
) -> dict[str, bytes]:
    """The library and the new or changed Python, by path. Hold the lock of the stock's key."""
    key = stock.key
    if stock.origin == "file":
        as_built = vendor.as_built(patch_set.release, base)
        workspace = workspace_of(project, as_built, patch_set.patches, patch_set.toolchains)
        patch_set = replace(patch_set, workspace=workspace)
    root = cache.entry(
        "trees", key, lambda to: create_tree(to, base), lambda at: Tree(at).is_usable()
    )
    with progress.step(f"Applying {len(patch_set.patches)} patches"):
        commits = Tree(root).apply(patch_set.patches)

    library = bazel.compile_library(project, cache, key, patch_set, root, base, flags)
    compilers = conda.install(patch_set.toolchains[0], cache)
    ptx.require_exact(ptx.extract(library, compilers, cache.log(f"ptx-{key}")))
    # Some stock wheels ask more than their own tag allows, as 1.14 does of libstdc++.
    stocks = platform.needed_versions(bazel.framework(cache, key, base))
    platform.require_within(platforms_for(stock.name), platform.needed_versions(library) - stocks)
    platform.require_own_standard_library(platform.taken_from_tensorflow(library))

    texts = {path: text for commit in commits for path, text in commit.files.items()}
    python = {path: text.encode() for path, text in texts.items() if path.endswith(".py")}
    return python | {LIBRARY: library.read_bytes()}


def create_tree(root: Path, wheel: Path) -> Tree:
    with progress.step("Unpacking the wheel's sources and headers into a git repository"):
        return Tree.create(root, wheel)

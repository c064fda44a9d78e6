"""The stages in order: release, render, apply, compile, pack, prove."""

import platform
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from samebits import digests, files, progress
from samebits.apply.tree import Tree
from samebits.cache import Cache
from samebits.cases import catalog
from samebits.compile import ptx
from samebits.compile.bazel import compile_library
from samebits.compile.platform import needed_versions, require_within
from samebits.errors import ToolError
from samebits.patchset.series import patches_for
from samebits.project import Project
from samebits.proof import Proof, prove
from samebits.release.stock import stock_wheel
from samebits.render.patch_set import PatchSet
from samebits.runner import environment
from samebits.toolchain import conda
from samebits.wheel.pack import pack


@dataclass(frozen=True)
class Built:
    wheel: Path
    sha256: str
    proof: Proof | None  # None if the wheel was there already.


def build_wheel(project: Project, cache: Cache, patch_set: PatchSet, out: Path) -> Built:
    """Puts a wheel in `out` only once it has passed its proof."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise ToolError("samebits builds wheels only on Linux x86-64.")
    release = patch_set.release
    target = out / patch_set.filename
    cases = catalog.of_patches(patches_for(project, release), release)
    receipt = cache.path("receipts", _fingerprint(project, patch_set))
    with cache.lock(f"build-{release.key}"):
        if target.is_file() and receipt.is_file():
            sha256 = digests.of_file(target)
            if sha256.encode() == receipt.read_bytes():
                return Built(target, sha256, None)

        out.mkdir(parents=True, exist_ok=True)
        with cache.scratch(release.key) as scratch:
            wheel = _make(project, cache, patch_set, scratch)
            python = environment.interpreter(project, cache, release.python)
            installed = environment.install(cache, python, wheel, scratch / "environment")
            proof = prove(cases, installed, cache.log(f"proof-{release.key}"))
            sha256 = digests.of_file(wheel)
            with files.staged(target) as staging:
                shutil.copyfile(wheel, staging)
        receipt.write_text(sha256)
    return Built(target, sha256, proof)


def apply_to_folder(cache: Cache, patch_set: PatchSet, folder: Path) -> Tree:
    """Makes a patched tree for the user, or brings one that samebits made up to date."""
    tree = Tree(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        tree.require_disposable(patch_set.release.stock_filename)
        tree.apply(patch_set.patches)
    else:
        stock = stock_wheel(patch_set.release, cache)
        with files.staged(folder.resolve()) as staging:
            _create_tree(staging, stock).apply(patch_set.patches)
    tree.export_series()
    return tree


def _make(project: Project, cache: Cache, patch_set: PatchSet, folder: Path) -> Path:
    release = patch_set.release
    stock = stock_wheel(release, cache)
    root = cache.entry(
        "trees", release.key, lambda to: _create_tree(to, stock), lambda at: Tree(at).is_usable()
    )
    with progress.step(f"Applying {len(patch_set.patches)} patches"):
        commits = Tree(root).apply(patch_set.patches)

    library = compile_library(project, cache, patch_set, root, stock)
    compilers = conda.install(patch_set.compilers, cache)
    ptx.require_exact(ptx.extract(library, compilers, cache.log(f"ptx-{release.key}")))
    require_within(release.platform, needed_versions(library))

    with progress.step("Packing the wheel"):
        return pack(patch_set, stock, commits, library, folder)


def _create_tree(root: Path, stock: Path) -> Tree:
    with progress.step("Making a git repository of its sources and headers"):
        return Tree.create(root, stock)


def _fingerprint(project: Project, patch_set: PatchSet) -> str:
    """Changes with whatever could change the wheel or its proof."""
    code = sorted(Path(__file__).parent.rglob("*.py"))
    code += sorted(project.patches.glob("*/cases.*"))
    return digests.of_value([patch_set.version, patch_set.digest, *map(digests.of_file, code)])

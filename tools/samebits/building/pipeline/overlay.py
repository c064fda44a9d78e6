"""From a stock wheel: apply, compile our kernels alone, and pack."""

from dataclasses import astuple, dataclass, replace
from pathlib import Path

from samebits.base import files, progress
from samebits.base.cache import Cache
from samebits.base.project import Project
from samebits.base.toolchain import conda
from samebits.building.apply.tree import SERIES, Tree
from samebits.building.compile import bazel, platform, ptx
from samebits.building.compile.flags import BazelFlags
from samebits.building.pipeline.delivery import Built, Delivery
from samebits.building.render.patch_set import PatchSet, label, render_patch_set
from samebits.building.wheel.pack import LIBRARY, pack
from samebits.building.wheel.provenance import Provenance
from samebits.model.patchset.series import left_out, patches_for
from samebits.model.release import metadata, vendor
from samebits.model.release.stock import Stock, stock_wheel
from samebits.model.release.table import release_of
from samebits.model.release.wheel_name import WheelName
from samebits.running.runner import environment


@dataclass(frozen=True)
class Overlay:
    project: Project
    cache: Cache
    stock: Stock
    patch_set: PatchSet

    @classmethod
    def of(cls, project: Project, cache: Cache, stock: Stock) -> "Overlay":
        release = release_of(project, stock.name.version)
        return cls(project, cache, stock, render_patch_set(project, release))

    @property
    def version(self) -> str:
        if self.stock.origin != "file":
            return self.patch_set.version
        return f"{self.patch_set.version}.{label('vendor', self.stock.sha256)}"

    @property
    def filename(self) -> str:
        name = self.stock.name
        return name.changed(self.version, platform.raised_tag(name.platforms))

    def fetch(self) -> None:
        """All that building the wheel and running its matrix would download."""
        needs = metadata.requirements(stock_wheel(self.stock, self.cache))
        bazel.install_tools(self.project, self.cache, self.patch_set)
        python = environment.interpreter(self.project, self.cache, self.stock.name.python)
        release = self.patch_set.release
        environment.dependencies(self.cache, python, release.line, [*needs, *release.pins])

    def build(self, out: Path, flags: BazelFlags = BazelFlags()) -> Built:
        release = self.patch_set.release
        for sentence in left_out(self.project, release, "overlay"):
            progress.say(f"Warning: {sentence}")
        delivery = Delivery(
            self.stock.key,
            release,
            patches_for(self.project, release),
            inputs=[self.filename, self.patch_set.digest, self.stock.origin, *astuple(flags)],
            counts_calls=True,
        )
        return delivery.run(self.project, self.cache, out, lambda to: self._make(to, flags))

    def apply_to(self, folder: Path) -> Tree:
        """Makes a patched tree for the user, or brings one that samebits made up to date."""
        tree = Tree(folder)
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            tree.require_disposable(self.stock.filename)
            tree.apply(self.patch_set.patches)
        else:
            base = stock_wheel(self.stock, self.cache)
            with files.staged(folder.resolve()) as staging:
                _create_tree(staging, base).apply(self.patch_set.patches)
        tree.export_series(folder / SERIES)
        return tree

    def _make(self, folder: Path, flags: BazelFlags) -> Path:
        project, cache, key, patch_set = self.project, self.cache, self.stock.key, self.patch_set
        base = stock_wheel(self.stock, cache)
        if self.stock.origin == "file":
            as_built = render_patch_set(project, vendor.as_built(patch_set.release, base))
            patch_set = replace(patch_set, workspace=as_built.workspace)
        root = cache.entry(
            "trees", key, lambda to: _create_tree(to, base), lambda at: Tree(at).is_usable()
        )
        with progress.step(f"Applying {len(patch_set.patches)} patches"):
            commits = Tree(root).apply(patch_set.patches)

        library = bazel.compile_library(project, cache, key, patch_set, root, base, flags)
        compilers = conda.install(patch_set.toolchains[0], cache)
        ptx.require_exact(ptx.extract(library, compilers, cache.log(f"ptx-{key}")))
        platforms = WheelName.of(self.filename).platforms
        # Some stock wheels ask more than their own tag allows, as 1.14 does of libstdc++.
        stocks = platform.needed_versions(bazel.framework(cache, key, base))
        platform.require_within(platforms, platform.needed_versions(library) - stocks)

        changed = {
            path: text.encode()
            for commit in commits
            for path, text in commit.files.items()
            if path.endswith(".py")
        }
        with progress.step("Packing the wheel"):
            pack(
                base,
                folder / self.filename,
                Provenance.of_overlay(self.version, patch_set, self.stock),
                patch_set.release.pins,
                changed | {LIBRARY: library.read_bytes()},
            )
        return folder / self.filename


def _create_tree(root: Path, wheel: Path) -> Tree:
    with progress.step("Making a git repository of its sources and headers"):
        return Tree.create(root, wheel)

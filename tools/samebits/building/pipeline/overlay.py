"""From a stock wheel: apply, compile our kernels alone, and pack."""

import functools
import zipfile
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

from samebits.base import files, progress
from samebits.base.cache import Cache
from samebits.base.errors import InputError
from samebits.base.project import DIST, Project
from samebits.building.apply.check import check_private_ops
from samebits.building.apply.plan import plan
from samebits.building.apply.tree import SERIES, Tree
from samebits.building.compile import bazel, platform
from samebits.building.compile.flags import BazelFlags
from samebits.building.pipeline.additions import additions, create_tree
from samebits.building.pipeline.delivery import Built, Delivery
from samebits.building.pipeline.route import Fit
from samebits.building.render.export import export
from samebits.building.render.patch_set import PatchSet, label, render_patch_set
from samebits.building.wheel.pack import pack
from samebits.building.wheel.provenance import Provenance
from samebits.model.patchset.series import left_out, patches_for
from samebits.model.release import metadata, vendor
from samebits.model.release.layout import Layout
from samebits.model.release.stock import Stock, stock_wheel
from samebits.model.release.table import Release, release_of
from samebits.running.runner import environment


@dataclass(frozen=True)
class Overlay:
    project: Project
    cache: Cache
    stock: Stock
    patch_set: PatchSet

    @classmethod
    def of(
        cls, project: Project, cache: Cache, stock: Stock, release: Release | None = None
    ) -> "Overlay":
        """Only `export`, which reads no wheel, can use another `release` than the stock's."""
        release = release or release_of(project, stock.name.version)
        return cls(project, cache, stock, render_patch_set(project, release))

    @property
    def release(self) -> Release:
        return self.patch_set.release

    @property
    def version(self) -> str:
        if self.stock.origin != "file":
            return self.patch_set.version
        return f"{self.patch_set.version}.{label('vendor', self.stock.sha256)}"

    @property
    def filename(self) -> str:
        name = self.stock.name
        return name.changed(self.version, platform.raised_tag(name.platforms))

    def warnings(self) -> Iterator[str]:
        yield from left_out(self.project, self.release, "overlay")
        if not self.patch_set.is_locked:
            yield (
                f"The patches differ from their locked revision, so the version is {self.version}. "
                "Run `samebits patches lock` to give them a new revision."
            )
        unpinned = f"The release table has no hash for {self.stock.filename}"
        if self.stock.origin == "index":
            yield f"{unpinned}, so it is checked only against the index's hash, if there is one."
        elif self.stock.origin == "file":
            yield f"{unpinned}, so its contents are not verified."

    def check(self) -> Fit:
        wheel = stock_wheel(self.stock, self.cache)
        layout = Layout.of(wheel)

        @functools.cache
        def read(path: str) -> str | None:
            with zipfile.ZipFile(wheel) as archive:
                member = zipfile.Path(archive, layout.member(path))
                return member.read_bytes().decode() if member.exists() else None

        plan(self.patch_set.patches, read)
        check_private_ops(self.project, self.release, wheel)
        return Fit(self.patch_set.patches, read)

    def export(self, out: Path | None) -> list[str]:
        folder = out or DIST / f"rendered-{self.patch_set.version}"
        export(self.patch_set, folder)
        return [
            f"Rendered {len(self.patch_set.patches)} patches into {folder}",
            "To get patch files for `git am`, name a checkout with --src.",
        ]

    def fetch(self, flags: BazelFlags) -> None:
        needs = metadata.requirements(stock_wheel(self.stock, self.cache))
        bazel.install_tools(self.project, self.cache, self.patch_set)
        python = environment.interpreter(self.project, self.cache, self.stock.name.python)
        needs += self.release.pins
        environment.dependencies(self.cache, python, self.release.line, needs)

    def build(self, out: Path, flags: BazelFlags = BazelFlags()) -> Built:
        delivery = Delivery(
            self.stock.key,
            self.release,
            patches_for(self.project, self.release),
            inputs=[self.filename, self.patch_set.digest, self.stock.origin, *astuple(flags)],
            counts_calls=True,
        )
        return delivery.run(self.project, self.cache, out, lambda to: self._make(to, flags))

    def apply(self, out: Path | None) -> list[str]:
        """Makes a patched tree for the user, or brings one that samebits made up to date."""
        folder = out or DIST / f"tree-{self.release.version}"
        tree = Tree(folder)
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            tree.require_disposable(self.stock.filename)
            tree.apply(self.patch_set.patches)
        else:
            base = stock_wheel(self.stock, self.cache)
            with files.staged(folder.resolve()) as staging:
                create_tree(staging, base).apply(self.patch_set.patches)
        tree.export_series(folder / SERIES)
        return [*tree.log(), f"Applied to {folder}. The .patch files are in {folder / SERIES}."]

    def base(self) -> Path:
        wheel = stock_wheel(self.stock, self.cache)
        if not vendor.has_cuda(wheel):
            raise InputError(
                f"{wheel.name} was built without CUDA, so it has no GPU kernels to patch.",
                "Use a build with CUDA, which runs on CPUs too. "
                "For the official tensorflow-cpu, use that release's add-on.",
            )
        return wheel

    def _make(self, folder: Path, flags: BazelFlags) -> Path:
        base = self.base()
        added = additions(self.project, self.cache, self.stock, base, self.patch_set, flags)
        provenance = Provenance.of_overlay(self.version, self.patch_set, self.stock)
        with progress.step("Packing the wheel"):
            pack(base, folder / self.filename, provenance, self.release.pins, added)
        return folder / self.filename

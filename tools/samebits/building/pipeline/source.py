"""From a checkout of TensorFlow: apply in the tree, and let its own build make the wheel."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

from samebits.base import digests, files, progress
from samebits.base.cache import Cache
from samebits.base.errors import InputError
from samebits.base.project import DIST, Project
from samebits.building.apply.plan import Commit, edited_rules, plan
from samebits.building.apply.tree import Tree
from samebits.building.compile.flags import BazelFlags
from samebits.building.pipeline.delivery import Built, Delivery
from samebits.building.pipeline.route import Fit
from samebits.building.render.patch import PACKAGE, RenderedPatch, render_patches
from samebits.building.render.patch_set import label, render_patch_set
from samebits.building.source import build as bazel_build
from samebits.building.source.branch import Branch
from samebits.building.source.checkout import Checkout
from samebits.building.source.clone import Clone, is_url
from samebits.building.source.order import Order
from samebits.building.source.recipe import settings_in
from samebits.building.wheel.pack import pack
from samebits.building.wheel.provenance import Provenance
from samebits.model.patchset.series import Patch, left_out, patches_for
from samebits.model.release import choose, metadata, wanted
from samebits.model.release.stock import Stock, stock_wheel
from samebits.model.release.table import Release, release_of
from samebits.model.release.wheel_name import WheelName
from samebits.running.runner import environment

_SHOWN_FILES = 3


@dataclass(frozen=True)
class Source:
    """A checkout that the patches are known to fit."""

    project: Project
    cache: Cache
    location: str
    checkout: Checkout
    clone: Clone | None  # A folder is cloned only in order to build it.
    release: Release
    python: str
    patches: tuple[RenderedPatch, ...]
    commits: list[Commit]

    @classmethod
    def of(
        cls, project: Project, cache: Cache, location: str, version: str | None, python: str | None
    ) -> "Source":
        asked = None if version is None else wanted.parse(version)
        if is_url(location):
            clone = Clone.of(cache, location, asked)
            checkout = clone.checkout
        else:
            clone, checkout = None, Checkout.in_folder(Path(location).expanduser())
            location = str(checkout.repository.root.resolve())
        if checkout.read(f"{PACKAGE}/BUILD") is not None:
            remedy = "Name the unpatched checkout with --src."
            raise InputError(f"{checkout.name} is patched already.", remedy)
        checkout.require(asked)
        release = release_of(project, checkout.version)
        patches = render_patches(project, release, "source")
        commits = plan(patches, checkout.read)
        python = python or choose.default_python(project, release)
        return cls(project, cache, location, checkout, clone, release, python, patches, commits)

    def warnings(self) -> Iterator[str]:
        yield from left_out(self.project, self.release, "source")
        if self.clone is None and (changed := self.checkout.uncommitted()):
            shown = ", ".join(changed[:_SHOWN_FILES]) + ", ..." * (len(changed) > _SHOWN_FILES)
            yield f"Only committed files are used, so these changes are left out: {shown}"
        for patch in patches_for(self.project, self.release):
            if patch.cases_path.is_file() and not patch.manifest.has_form("source"):
                yield f"{patch.name} has no edits for a source checkout, so it is left out."

    def check(self) -> Fit:
        return Fit(self.patches, self.checkout.read, self.checkout.commit)

    def apply(self, out: Path | None) -> list[str]:
        checkout = self.checkout
        if self.clone:
            remedy = "Clone the URL first, and name that folder with --src."
            raise InputError("`samebits apply` adds a branch, so it needs a local clone.", remedy)
        folder = out or DIST / f"source-{checkout.name_in_paths}"
        branch = Branch(checkout, self._commit(checkout))
        branch.check_out(folder)
        return [
            *self.check().anchors(),
            "",
            *checkout.repository.log(checkout.commit, branch.tip),
            f"Applied to TensorFlow {checkout.version}, on {branch.name} in {folder}",
        ]

    def export(self, out: Path | None) -> list[str]:
        """From a repository of the touched files alone, so the user's gains no object."""
        folder = out or DIST / f"series-{self.checkout.name_in_paths}"
        touched = {path for commit in self.commits for path in commit.files}
        texts = {path: text for path in touched if (text := self.checkout.read(path)) is not None}
        with tempfile.TemporaryDirectory() as root:
            files.write_all(Path(root), texts)
            tree = Tree.of_folder(Path(root), "Upstream")
            tree.apply(self.patches)
            series = tree.export_series(folder)
        has_crlf = any(b"\r\n" in path.read_bytes() for path in series)
        return [
            f"Rendered {len(series)} patches into {folder}",
            f"Apply them with `git am{' --keep-cr' * has_crlf}`.",
        ]

    def fetch(self, flags: BazelFlags) -> None:
        """The official wheel is the matrix's control, and has the dependencies that ours will."""
        project, cache = self.project, self.cache
        clone, tip = self._patched_clone()
        with cache.lock(f"build-{clone.key}"):
            bazel_build.fetch(project, cache, self._order(clone, tip, flags))
        control = Stock.pinned(project, self.release)
        needs = [*metadata.requirements(stock_wheel(control, cache)), *self.release.pins]
        for version in {self.python, control.name.python}:
            interpreter = environment.interpreter(project, cache, version)
            environment.dependencies(cache, interpreter, self.release.line, needs)

    def build(self, out: Path, flags: BazelFlags) -> Built:
        clone, tip = self._patched_clone()
        version = f"{self.release.version}+{self._label(tip)}"
        digest = digests.of_value([patch.digest for patch in self.patches])
        provenance = Provenance.of_source(version, digest, self.patches, clone.checkout.commit, tip)

        def make(folder: Path) -> Path:
            (folder / "built").mkdir()
            order = self._order(clone, tip, flags)
            built = bazel_build.build(self.project, self.cache, order, folder / "built")
            target = folder / WheelName.of(built.name).changed(version)
            with progress.step("Recording what the wheel was built from"):
                pack(built, target, provenance, self.release.pins, {})
            return target

        inputs = [version, self.python, *astuple(flags), settings_in(os.environ)]
        delivery = Delivery(clone.key, self.release, self._applied(), inputs, counts_calls=False)
        return delivery.run(self.project, self.cache, out, make)

    def _applied(self) -> list[Patch]:
        names = [patch.name for patch in self.patches]
        return [patch for patch in patches_for(self.project, self.release) if patch.name in names]

    def _commit(self, checkout: Checkout) -> str:
        has_moved = checkout.commit != self.checkout.commit  # Since the patches were tried.
        commits = plan(self.patches, checkout.read) if has_moved else self.commits
        return checkout.repository.commit(checkout.commit, commits)

    def _patched_clone(self) -> tuple[Clone, str]:
        clone = self.clone or Clone.of(self.cache, self.location, None)
        return clone, self._commit(clone.checkout)

    def _label(self, tip: str) -> str:
        """The last commit's name stands for both the sources and the patches."""
        return f"{render_patch_set(self.project, self.release).revision}.{label('src', tip)}"

    def _order(self, clone: Clone, tip: str, flags: BazelFlags) -> Order:
        return Order(
            key=clone.key,
            tree=clone.check_out(tip),
            release=self.release,
            label=self._label(tip),
            python=environment.interpreter(self.project, self.cache, self.python),
            python_version=self.python,
            kernels=edited_rules(self.patches, self.checkout.read),
            flags=flags,
        )

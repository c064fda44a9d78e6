"""From a checkout of TensorFlow: apply in the tree, and let its own build make the wheel.

That wheel then gets the overlay of what has no form for a checkout, such as the runtime.
"""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from samebits.base import digests, files, progress
from samebits.base.cache import Cache
from samebits.base.errors import InputError
from samebits.base.project import DIST, Project
from samebits.building.apply.plan import Commit, edited_rules, plan
from samebits.building.apply.tree import Tree
from samebits.building.compile import bazel, platform
from samebits.building.compile.flags import BazelFlags
from samebits.building.pipeline.additions import additions
from samebits.building.pipeline.delivery import Built, Delivery
from samebits.building.pipeline.route import Fit
from samebits.building.render.patch import PACKAGE, RenderedPatch, render_patches
from samebits.building.render.patch_set import PatchSet, label, render_patch_set
from samebits.building.source import build as bazel_build
from samebits.building.source.branch import Branch
from samebits.building.source.checkout import Checkout
from samebits.building.source.clone import Clone, is_url
from samebits.building.source.order import Order
from samebits.building.source.recipe import settings_in
from samebits.building.wheel.pack import pack
from samebits.building.wheel.provenance import Provenance
from samebits.model.patchset.parts import RUNTIME
from samebits.model.patchset.series import left_out, patches_for
from samebits.model.release import choose, metadata, wanted
from samebits.model.release.stock import Stock, stock_wheel
from samebits.model.release.table import Release, release_of
from samebits.running.runner import environment

_SHOWN_FILES = 3
_ONLY_KERNELS = (
    "These are only some of the kernels. `samebits wheel --src` adds the rest, and tf.determinism."
)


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
    overlay: PatchSet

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
        overlay = render_patch_set(project, release, [patch.name for patch in patches])
        plan([_hooks_alone(patch, checkout) for patch in overlay.patches], checkout.read)
        return cls(
            project, cache, location, checkout, clone, release, python, patches, commits, overlay
        )

    def warnings(self) -> Iterator[str]:
        yield from left_out(self.project, self.release, "source", "overlay")
        if self.clone is None and (changed := self.checkout.uncommitted()):
            shown = ", ".join(changed[:_SHOWN_FILES]) + ", ..." * (len(changed) > _SHOWN_FILES)
            yield f"Only committed files are used, so these changes are left out: {shown}"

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
            _ONLY_KERNELS,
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
            _ONLY_KERNELS,
            f"Apply them with `git am{' --keep-cr' * has_crlf}`.",
        ]

    def fetch(self, flags: BazelFlags) -> None:
        """The official wheel is the matrix's control, and has the dependencies that ours will."""
        project, cache = self.project, self.cache
        clone, tip = self._patched_clone()
        with cache.lock(f"build-{clone.key}"):
            bazel_build.fetch(project, cache, self._order(clone, tip, flags))
        bazel.install_tools(project, cache, self.overlay)
        control = Stock.pinned(project, self.release)
        needs = [*metadata.requirements(stock_wheel(control, cache)), *self.release.pins]
        for version in {self.python, control.name.python}:
            interpreter = environment.interpreter(project, cache, version)
            environment.dependencies(cache, interpreter, self.release.line, needs)

    def build(self, out: Path, flags: BazelFlags) -> Built:
        clone, tip = self._patched_clone()
        version = f"{self.release.version}+{self._label(tip)}"
        provenance = Provenance.of_source(
            version, self.overlay, self.patches, clone.checkout.commit, tip
        )

        def make(folder: Path) -> Path:
            (folder / "built").mkdir()
            order = self._order(clone, tip, flags)
            built = bazel_build.build(self.project, self.cache, order, folder / "built")
            stock = Stock(built.name, digests.of_file(built), "file")
            with self.cache.lock(f"build-{stock.key}"):
                # The user's flags are for TensorFlow's own build, and may name its configs.
                added = additions(
                    self.project, self.cache, stock, built, self.overlay, BazelFlags()
                )
            target = folder / stock.name.changed(version, platform.raised_tag(stock.name.platforms))
            with progress.step("Packing the wheel"):
                pack(built, target, provenance, self.release.pins, added)
            return target

        inputs = [
            version,
            self.overlay.digest,
            self.python,
            *astuple(flags),
            settings_in(os.environ),
        ]
        patches = patches_for(self.project, self.release)
        delivery = Delivery(clone.key, self.release, patches, inputs, counts_calls=False)
        return delivery.run(self.project, self.cache, out, make)

    def _commit(self, checkout: Checkout) -> str:
        has_moved = checkout.commit != self.checkout.commit  # Since the patches were tried.
        commits = plan(self.patches, checkout.read) if has_moved else self.commits
        return checkout.repository.commit(checkout.commit, commits)

    def _patched_clone(self) -> tuple[Clone, str]:
        clone = self.clone or Clone.of(self.cache, self.location, None)
        return clone, self._commit(clone.checkout)

    def _label(self, tip: str) -> str:
        """The last commit's name stands for the sources, and for the patches that are in them."""
        return f"{self.overlay.local_version}.{label('src', tip)}"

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


def _hooks_alone(patch: RenderedPatch, checkout: Checkout) -> RenderedPatch:
    """So that a miss is found before a build of hours. Some files exist only after it."""
    hooks = tuple(hook for hook in patch.hooks if checkout.read(hook.file) is not None)
    python = {path: text for path, text in patch.files.items() if path.startswith(RUNTIME)}
    return replace(patch, files=python, edits=(), appended={}, hooks=hooks)

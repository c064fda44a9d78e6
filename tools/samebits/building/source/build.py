"""Builds a patched checkout, with the steps that can fail soonest first.

The caller must hold a lock on the order's key.
"""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from samebits.base import files, process, progress
from samebits.base.cache import Cache
from samebits.base.errors import ToolError
from samebits.base.project import Project
from samebits.base.toolchain import conda
from samebits.base.toolchain.bazelisk import bazelisk
from samebits.base.toolchain.lock import read_lock
from samebits.building.compile import ptx
from samebits.building.render.patch import PACKAGE
from samebits.building.source import preflight
from samebits.building.source.host import survey
from samebits.building.source.order import Order
from samebits.building.source.python import build_python
from samebits.building.source.recipe import Recipe, label_setup_py, recipe_for
from samebits.building.source.traits import PIP_PACKAGE, Traits


def fetch(project: Project, cache: Cache, order: Order) -> None:
    """Does all that needs the network."""
    _Workspace.prepare(project, cache, order).analyze()


def build(project: Project, cache: Cache, order: Order, folder: Path) -> Path:
    """Returns the wheel that the checkout's own packaging made, in `folder`."""
    workspace = _Workspace.prepare(project, cache, order)
    workspace.analyze()
    workspace.compile_kernels()
    workspace.lint_kernels()
    return workspace.make_wheel(folder)


@dataclass(frozen=True)
class _Workspace:
    """A checkout that has been checked and configured."""

    cache: Cache
    order: Order
    recipe: Recipe
    variables: Mapping[str, str]
    bazelisk: Path
    compilers: Path

    @classmethod
    def prepare(cls, project: Project, cache: Cache, order: Order) -> "_Workspace":
        user = process.environment_without("PYTHON")
        traits = Traits.of(order.tree)
        host = survey(order, traits, user, cache.log(f"preflight-{order.key}"))
        recipe = recipe_for(order, traits, host, user)
        output_base, downloads = cache.path("bazel", order.key), cache.path("downloads", "bazelisk")
        preflight.check(order, recipe, host, output_base)
        if not (downloads.exists() and (output_base / "external").exists()):
            cache.require_online("Bazel and this checkout's dependencies")

        for used in filter(
            Path.exists, [downloads, cache.path("downloads", "repositories"), output_base]
        ):
            os.utime(used)  # For `cache prune --unused`.

        variables = {**recipe.variables, "BAZELISK_HOME": str(downloads)}
        if traits.needs_configure:
            python = build_python(cache, order, recipe.packages)
            variables = _with_path(variables, python.parent) | {"PYTHON_BIN_PATH": str(python)}
        if not traits.bazel_names_wheel:
            label_setup_py(order.tree, order.label)
        compilers = conda.install(read_lock(project, "compilers"), cache)
        workspace = cls(cache, order, recipe, variables, bazelisk(project, cache), compilers)
        if traits.needs_configure:
            workspace.configure()
        return workspace

    def configure(self) -> None:
        with progress.step("Configuring the checkout"), self.cache.scratch("configure") as folder:
            # With no bazel on PATH, it writes nothing and reports success.
            (folder / "bazel").symlink_to(self.bazelisk)
            process.run(
                [self.variables["PYTHON_BIN_PATH"], "configure.py"],
                cwd=self.order.tree,
                env=_with_path(self.variables, folder),
                log=self._log("configure"),
                failure="The checkout's ./configure failed.",
                remedy="Set the TF_* variable that it needs. If Bazel could not be downloaded, "
                "set BAZELISK_BASE_URL to a mirror.",
            )

    def analyze(self) -> None:
        with progress.step("Fetching and analyzing the checkout's dependencies"):
            self._bazel(
                "analyze",
                ["--nobuild", self.recipe.target, *self._kernels()],
                failure="Bazel could not load the checkout.",
                remedy="If a download is gone or has changed, put a good copy in a folder, and "
                "give Bazel --distdir=FOLDER. BAZELISK_BASE_URL names a mirror of Bazel itself.",
            )

    def compile_kernels(self) -> None:
        # Only these targets' own objects, and not the half of TensorFlow that they link with.
        # As outputs that were asked for, they also come back from a remote build, to be linted.
        with progress.step("Compiling the patched kernels"):
            self._bazel(
                "kernels",
                ["--output_groups=compilation_outputs", *self._kernels()],
                failure="The patched kernels do not compile in this checkout.",
            )

    def lint_kernels(self) -> None:
        if not self.recipe.cuda:
            return
        built = self.order.tree / "bazel-bin" / PACKAGE
        for source in sorted((self.order.tree / PACKAGE).rglob("*.cu.cc")):
            objects = [*built.rglob(f"{source.stem}.o"), *built.rglob(f"{source.stem}.pic.o")]
            if not objects:
                raise ToolError(f"Cannot lint {source.name}: there is no object file in {built}.")
            for path in objects:
                ptx.require_exact(ptx.extract(path, self.compilers, self._log("ptx")))

    def make_wheel(self, folder: Path) -> Path:
        outputs = self.order.tree / "bazel-bin" / PIP_PACKAGE
        files.remove(outputs / "wheel_house")  # Bazel would keep the wheels of earlier labels.
        with progress.step(f"Building the rest, which can take hours: {self._log('wheel')}"):
            self._bazel("wheel", [self.recipe.target], failure="Bazel could not build TensorFlow.")
        with progress.step("Packing the checkout's wheel"):
            if self.recipe.traits.packs_by_script:
                process.run(
                    [outputs / "build_pip_package", folder.absolute()],
                    cwd=self.order.tree,
                    # It copies the whole package, which may not fit in /tmp.
                    env={**self.variables, "TMPDIR": str(folder.absolute())},
                    log=self._log("pack"),
                    failure="The checkout's build_pip_package failed.",
                )
            for wheel in outputs.glob("wheel_house/*.whl"):
                shutil.copyfile(wheel, folder / wheel.name)
        wheels = list(folder.glob("*.whl"))
        if len(wheels) != 1:
            raise ToolError(
                f"The build made {len(wheels)} wheels, not one.", log=self._log("wheel")
            )
        return wheels[0]

    def _kernels(self) -> list[str]:
        ours = [f"//{PACKAGE}/..."] if (self.order.tree / PACKAGE).is_dir() else []
        return [*self.order.kernels, *ours]

    def _bazel(self, step: str, arguments: Sequence[str], failure: str, remedy: str = "") -> None:
        # No server, so nothing outlives us or an interrupt. The price is analyzing at each step.
        startup = ["--batch", f"--output_base={self.cache.path('bazel', self.order.key)}"]
        options = [f"--repository_cache={self.cache.path('downloads', 'repositories')}"]
        options += ["--color=no", "--curses=no", *(["--nofetch"] if self.cache.offline else [])]
        command = [*startup, *self.order.flags.startup, "build", *options, *self.recipe.flags]
        process.run(
            [self.bazelisk, *command, *arguments],
            cwd=self.order.tree,
            env=self.variables,
            log=self._log(step),
            failure=failure,
            remedy=remedy,
        )

    def _log(self, step: str) -> Path:
        return self.cache.log(f"source-{self.order.key}-{step}")


def _with_path(variables: Mapping[str, str], folder: Path) -> dict[str, str]:
    return {**variables, "PATH": f"{folder}{os.pathsep}{variables.get('PATH', os.defpath)}"}

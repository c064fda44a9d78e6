"""A clean environment with one TensorFlow in it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from uv import find_uv_bin

from samebits.base import digests, process, progress
from samebits.base.cache import Cache
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.base.toolchain import conda
from samebits.base.toolchain.lock import locked_pythons, read_lock
from samebits.model.release import metadata
from samebits.model.release.wanted import line_of
from samebits.model.release.wheel_name import WheelName


@dataclass(frozen=True)
class Wheels:
    """What to install."""

    tensorflow: Path
    sha256: str
    pins: Sequence[str] = ()
    addon: Path | None = None

    @property
    def name(self) -> WheelName:
        return WheelName.of(self.tensorflow.name)


@dataclass(frozen=True)
class Environment:
    root: Path

    @property
    def python(self) -> Path:
        return self.root / "bin" / "python"

    def cuda_search_path(self) -> str:
        """TensorFlow's own run path misses some of the libraries that pip installs for it."""
        folders = sorted(map(str, self.root.glob("lib/python*/site-packages/nvidia/*/lib")))
        return os.pathsep.join(filter(None, [*folders, os.environ.get("LD_LIBRARY_PATH")]))

    @staticmethod
    def variables(**settings: str) -> dict[str, str]:
        """The user's, less those that would change what Python imports or TensorFlow does."""
        return process.environment_without("PYTHON", "TF_", "XLA_") | settings


def interpreter(project: Project, cache: Cache, version: str) -> Path:
    if version not in (known := locked_pythons(project)):
        raise InputError(f"samebits has no Python {version}.", f"It has {', '.join(known)}.")
    return conda.install(read_lock(project, f"python-{version}"), cache) / "bin" / "python"


def install(
    project: Project, cache: Cache, wheels: Wheels, folder: Path, cuda: bool = False
) -> Environment:
    """pip fetches the dependencies once, with the user's settings. uv installs them, quickly.

    `cuda` adds NVIDIA's libraries, if the wheel names them. Older lines use the machine's.
    """
    wheel, python = wheels.tensorflow.resolve(), interpreter(project, cache, wheels.name.python)
    addons = [wheels.addon.resolve()] if wheels.addon else []
    needs = metadata.requirements(wheel)
    also = [
        *wheels.pins,
        *(need.partition(";")[0] for need in needs if cuda and "and-cuda" in need),
    ]
    line = line_of(wheels.name.version)
    # `fetch` cannot know just what a wheel from source will ask for, so offline take all it got.
    fetched = sorted(cache.root.glob(f"dependencies/{line}-*")) if cache.offline else []
    wheelhouses = fetched or [dependencies(cache, python, line, [*needs, *also])]
    links = [f"--find-links={wheelhouse}" for wheelhouse in wheelhouses]
    environment = Environment(folder)
    # Beside the environment, uv's cache can be linked from and goes when it does.
    uv = [find_uv_bin(), "--no-config", "--offline", f"--cache-dir={folder.with_name('uv-cache')}"]
    commands: list[list[str | Path]] = [
        ["venv", "--python", python, folder],
        ["pip", "install", "-p", folder, "--no-index", *links, "--", wheel, *addons, *also],
    ]
    with progress.step(f"Installing {wheel.name}" + ", and the add-on" * len(addons)):
        for command in commands:
            process.run(
                [*uv, *command],
                env=process.environment_without("PYTHON", "UV_"),
                log=cache.log(f"install-{wheel.stem}"),
                failure=f"Could not install {wheel.name}.",
                remedy=f"If a dependency is damaged or missing, delete {wheelhouses[0]}.",
            )
    return environment


def dependencies(cache: Cache, python: Path, line: str, needs: Sequence[str]) -> Path:
    """A folder of wheels that meets these requirements."""
    requirements = sorted(set(needs))
    name = f"{line}-{digests.of_value([python.parents[1].name, requirements])[:12]}"

    def fill(folder: Path) -> None:
        command: list[str | Path] = [python, "-I", "-m", "pip", "wheel", "--no-input"]
        command += ["--no-cache-dir", "--prefer-binary", "--progress-bar=off"]
        with progress.step("Downloading TensorFlow's dependencies"):
            process.run(
                [*command, "--wheel-dir", folder, "--", *requirements],
                env={**os.environ, "TMPDIR": str(folder), "PIP_REQUIRE_VIRTUALENV": "0"},
                log=cache.log(f"dependencies-{name}"),
                failure="Could not download TensorFlow's dependencies.",
                remedy="Nothing was kept. Check pip's index settings, and run the command again.",
            )

    return cache.download("dependencies", name, fill, what="TensorFlow's dependencies")

"""The Python that configures a checkout, and that old releases compile against."""

import os
from collections.abc import Sequence
from pathlib import Path

from samebits.base import digests, process, progress
from samebits.base.cache import Cache
from samebits.building.source.order import Order


def build_python(cache: Cache, order: Order, packages: Sequence[str]) -> Path:
    """Returns the interpreter. Its environment has no scripts, so it survives being renamed."""
    digest = digests.of_value([str(order.python), packages])[:12]
    name = f"{order.release.line}-build-{digest}"

    def fill(folder: Path) -> None:
        site = folder / "lib" / f"python{order.python_version}" / "site-packages"
        pip = ["pip", "install", "--no-input", "--no-cache-dir", "--prefer-binary", "--no-user"]
        commands: list[list[str | Path]] = [
            ["venv", "--without-pip", folder],
            [*pip, "--progress-bar=off", "--target", site, "--", *packages],
        ]
        with progress.step("Downloading the build's Python packages"):
            for command in commands:
                process.run(
                    [order.python, "-I", "-m", *command],
                    env={**os.environ, "PIP_REQUIRE_VIRTUALENV": "0"},
                    log=cache.log(f"dependencies-{name}"),
                    failure="Could not install the Python packages that the build needs.",
                    remedy="Check pip's index settings, and run the command again.",
                )

    folder = cache.download("dependencies", name, fill, what="the build's Python packages")
    return folder / "bin" / "python"

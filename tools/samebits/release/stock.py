"""Fetches a release's official wheel."""

import os
import sys
from pathlib import Path

from samebits import digests, process, progress
from samebits.cache import Cache
from samebits.release.table import Release


def stock_wheel(release: Release, cache: Cache) -> Path:
    """The wheel with the pinned hash. A cached copy is checked too, and replaced if damaged."""

    def intact(folder: Path) -> bool:
        wheel = folder / release.stock_filename
        return wheel.is_file() and digests.of_file(wheel) == release.sha256

    def download(folder: Path) -> None:
        pin = folder / "requirements.txt"
        pin.write_text(f"tensorflow==={release.version} --hash=sha256:{release.sha256}\n")
        # pip, because it knows the user's index, proxy and certificates.
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-input"]
        command += ["--no-cache-dir", "--only-binary=:all:", "--progress-bar=off"]
        command += [f"--python-version={release.python}", f"--platform={release.stock_platform}"]
        with progress.step(f"Downloading the official {release.version} wheel"):
            process.run(
                [*command, "--require-hashes", "--requirement", pin, "--dest", folder],
                env={**os.environ, "TMPDIR": str(folder)},
                log=cache.log(f"download-{release.key}"),
                failure=f"Could not download {release.stock_filename} with its pinned hash.",
                remedy="Nothing was kept. Check pip's index settings, and run the command again.",
            )

    return cache.entry("stock", release.key, download, intact) / release.stock_filename

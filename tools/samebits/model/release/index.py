"""Asks the user's package index, through pip, which knows its address, proxy and certificates."""

import json
import os
import sys
from pathlib import Path

from packaging.version import Version

from samebits.base import process, progress
from samebits.base.cache import Cache
from samebits.base.errors import ToolError

_PIP = [sys.executable, "-m", "pip", "--no-input", "--no-cache-dir", "--disable-pip-version-check"]
_CHECK_SETTINGS = "Check pip's index settings, and run the command again."
# pip adds the older named tags to manylinux2014, but no numbered ones.
_PLATFORMS = ["linux", "manylinux2014", *(f"manylinux_2_{glibc}" for glibc in range(5, 40))]


def versions(cache: Cache, distribution: str, python: str) -> list[Version]:
    """Those that have a wheel for this Python. An index that is down is not an empty one."""
    log = cache.log(f"index-{distribution}-{python}")
    command = [*_PIP, "index", "versions", "-vv", "--json", "--pre", *_target(python), distribution]
    try:
        output = process.run(
            command,
            log=log,
            failure=f"Could not ask the index for {distribution}.",
            remedy=_CHECK_SETTINGS,
        )
    except ToolError:
        lines = log.read_text().splitlines()
        faults = [line for line in lines if "Could not fetch" in line and " 404 " not in line]
        if faults:
            cause = f"Could not reach the index for {distribution}.\n  {faults[0][:300]}"
            raise ToolError(cause, _CHECK_SETTINGS, log) from None
        if any("No matching distribution" in line for line in lines):
            return []
        raise
    answer = next(line for line in reversed(output.splitlines()) if line.startswith("{"))
    # A company's index also has local versions, such as our own wheels. Those are not stock.
    return [found for found in map(Version, json.loads(answer)["versions"]) if not found.local]


def download(
    cache: Cache,
    distribution: str,
    version: Version,
    python: str,
    folder: Path,
    sha256: str | None = None,
) -> Path:
    """With no hash of ours, pip holds the wheel to the index's, if that gives one."""
    pin = folder / "requirements.txt"
    pin.write_text(f"{distribution}==={version}" + (f" --hash=sha256:{sha256}" if sha256 else ""))
    whose = "its pinned" if sha256 else "the index's"
    command = [*_PIP, "download", "--no-deps", "--progress-bar=off", *_target(python)]
    with progress.step(f"Downloading the official {version} wheel"):
        process.run(
            [*command, "--requirement", pin, "--dest", folder],
            env={**os.environ, "TMPDIR": str(folder)},
            log=cache.log(f"download-{distribution}-{version}-{python}"),
            failure=f"Could not download a {distribution} {version} that matches {whose} hash.",
            remedy=_CHECK_SETTINGS,
        )
    (wheel,) = folder.glob("*.whl")
    return wheel


def _target(python: str) -> list[str]:
    platforms = [f"--platform={platform}_x86_64" for platform in _PLATFORMS]
    return ["--only-binary=:all:", f"--python-version={python}", *platforms]

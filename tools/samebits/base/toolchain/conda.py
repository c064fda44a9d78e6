"""Installs a lock's packages, with no solver and no conda."""

import asyncio
import os
from pathlib import Path

import rattler

from samebits.base import files, progress
from samebits.base.cache import Cache
from samebits.base.errors import ToolError
from samebits.base.toolchain.lock import Lock, Package, name_version_build

CHANNEL = "conda-forge"


def install(lock: Lock, cache: Cache) -> Path:
    """Returns the prefix. A mirror needs only the locked files, and no index of them."""
    name = lock.key
    channel = os.environ.get("SAMEBITS_CONDA_CHANNEL") or CHANNEL

    def fill(staging: Path) -> None:
        # Downloads live and die with the staging folder, so a bad one cannot stay.
        downloads = staging / ".downloads"
        with progress.step(f"Installing {lock.name}"):
            try:
                installation = rattler.install(
                    [_record(package, channel) for package in lock.packages],
                    target_prefix=staging,
                    alternative_target_prefix=cache.path("toolchains", name),
                    cache_dir=downloads,
                    execute_link_scripts=False,
                    show_progress=False,
                )
                asyncio.run(installation)
            except Exception as error:  # rattler's exceptions have no common base.
                raise ToolError(
                    f"Could not install {lock.name} from {channel}: {error}",
                    "Check the free disk space, the network and SAMEBITS_CONDA_CHANNEL, "
                    "and then run the command again.",
                ) from None
        files.remove(downloads)

    return cache.download("toolchains", name, fill, what=f"the toolchain {lock.name}")


def _record(package: Package, channel: str) -> rattler.RepoDataRecord:
    name, version, build = name_version_build(package.file)
    base_url = rattler.Channel(channel).base_url
    return rattler.RepoDataRecord(
        rattler.PackageRecord(
            name,
            version,
            rattler.BuildString(build),
            0,
            package.subdir,
            sha256=bytes.fromhex(package.sha256),
        ),
        file_name=package.file,
        url=f"{base_url}{package.subdir}/{package.file}",
        channel=base_url,
    )

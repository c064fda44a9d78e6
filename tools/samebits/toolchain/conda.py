"""Installs a lock's packages, with no solver and no conda."""

import asyncio
from pathlib import Path

import rattler

from samebits import files, progress
from samebits.cache import Cache
from samebits.errors import ToolError
from samebits.toolchain.lock import Lock, Package

CHANNEL = "conda-forge"


def install(lock: Lock, cache: Cache, channel: str = CHANNEL) -> Path:
    """Returns the prefix."""
    name = f"{lock.name}-{lock.digest[:12]}"

    def fill(staging: Path) -> None:
        # Downloads live and die with the staging folder, so a bad one cannot stay.
        downloads = staging / ".downloads"
        installation = rattler.install(
            [_record(package, channel) for package in lock.packages],
            target_prefix=staging,
            alternative_target_prefix=cache.path("toolchains", name),
            cache_dir=downloads,
            execute_link_scripts=False,
            show_progress=False,
        )
        with progress.step(f"Installing {lock.name}"):
            try:
                asyncio.run(installation)
            except Exception as error:  # rattler's exceptions have no common base.
                raise ToolError(
                    f"Could not install {lock.name} from {channel}: {error}",
                    "Nothing was kept. Check the network and the free disk, and run it again.",
                ) from None
        files.remove(downloads)

    return cache.entry("toolchains", name, fill)


def _record(package: Package, channel: str) -> rattler.RepoDataRecord:
    name, version, build = package.name_version_build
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

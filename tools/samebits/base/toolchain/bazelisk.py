"""Finds bazelisk: on PATH, or else in its makers' npm package."""

import os
import shutil
import tarfile
from pathlib import Path

from samebits.base import digests, documents, process, progress
from samebits.base.cache import Cache
from samebits.base.documents import Document, Sha256
from samebits.base.errors import ToolError
from samebits.base.project import Project
from samebits.base.toolchain import conda
from samebits.base.toolchain.lock import read_lock

_MEMBER = "package/bazelisk-linux_amd64"


class _Pin(Document):
    package: str
    sha256: Sha256


def bazelisk(project: Project, cache: Cache) -> Path:
    if on_path := shutil.which("bazelisk"):
        return Path(on_path).absolute()
    pin = documents.load(project.locks / "bazelisk.toml", _Pin)

    def fill(folder: Path) -> None:
        # npm, because it knows the user's registry, proxy and certificates.
        node = conda.install(read_lock(project, "nodejs"), cache) / "bin"
        with progress.step("Downloading bazelisk"), cache.scratch("npm") as scratch:
            process.run(
                [node / "node", node / "npm", "pack", "--cache=cache", pin.package],
                cwd=scratch,
                env={**os.environ, "npm_config_update_notifier": "false"},
                log=cache.log("bazelisk"),
                failure=f"Could not download {pin.package}.",
                remedy="Check npm's registry settings, or put bazelisk on PATH.",
            )
            (tarball,) = scratch.glob("*.tgz")
            if digests.of_file(tarball) != pin.sha256:
                raise ToolError(
                    f"The download of {pin.package} does not match its pinned hash.",
                    "Run the command again, or put bazelisk on PATH.",
                )
            with tarfile.open(tarball) as archive, (folder / "bazelisk").open("wb") as target:
                member = archive.extractfile(_MEMBER)
                assert member is not None
                shutil.copyfileobj(member, target)
        (folder / "bazelisk").chmod(0o755)

    name = f"bazelisk-{pin.sha256[:12]}"
    return cache.download("toolchains", name, fill, what="bazelisk") / "bazelisk"

"""What to build."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from samebits.building.compile.flags import BazelFlags
from samebits.model.release.table import Release


@dataclass(frozen=True)
class Order:
    # Names this checkout's logs and Bazel's output base in the cache.
    key: str
    # The patched checkout. The build writes in it.
    tree: Path
    release: Release
    # The wheel's local version, without its plus sign.
    label: str
    python: Path
    python_version: str
    # Bazel's labels for the libraries of the patched ops.
    kernels: Sequence[str]
    flags: BazelFlags

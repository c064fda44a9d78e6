"""The last stage of every build. A wheel reaches the user only once it has passed its proof."""

import platform
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import samebits
from samebits.base import digests, files
from samebits.base.cache import Cache
from samebits.base.errors import ToolError
from samebits.base.project import Project
from samebits.building.proof import Proof, prove
from samebits.model.cases import catalog
from samebits.model.patchset.series import Patch
from samebits.model.release.stock import Stock, stock_wheel
from samebits.model.release.table import Release
from samebits.model.release.wheel_name import WheelName
from samebits.running.runner import kept
from samebits.running.runner.environment import Wheels


@dataclass(frozen=True)
class Built:
    wheel: Path
    sha256: str
    proof: Proof | None  # None if the wheel was there already.

    @property
    def version(self) -> str:
        return str(WheelName.of(self.wheel.name).version)


@dataclass(frozen=True)
class Delivery:
    key: str  # Of what the build writes in the cache, and so must have to itself.
    release: Release
    patches: Sequence[Patch]
    inputs: object  # All else that decides the wheel's bytes, as JSON can hold it.
    counts_calls: bool  # Only an overlay can say which kernel ran.
    beside: Stock | None = None  # For an add-on.

    def run(self, project: Project, cache: Cache, out: Path, make: Callable[[Path], Path]) -> Built:
        """`make` puts the wheel in an empty folder. It is not called if `out` is up to date."""
        if (sys.platform, platform.machine()) != ("linux", "x86_64"):
            raise ToolError("samebits builds wheels only on Linux x86-64.")
        cases = catalog.of_patches(self.patches, self.release)
        receipt = cache.path("receipts", self._fingerprint())
        with cache.lock(f"build-{self.key}"):
            sha256, _, name = (receipt.read_text() if receipt.is_file() else "").partition(" ")
            if (out / name).is_file() and digests.of_file(out / name) == sha256:
                return Built(out / name, sha256, None)

            files.require_writable(out)
            with cache.scratch(self.key) as scratch:
                wheel = make(scratch)
                sha256 = digests.of_file(wheel)
                installed = kept.environment(project, cache, self._wheels(cache, wheel, sha256))
                proof = prove(cases, installed, cache.log(f"proof-{self.key}"), self.counts_calls)
                with files.staged(out / wheel.name) as staging:
                    shutil.copyfile(wheel, staging)
            receipt.write_text(f"{sha256} {wheel.name}")
        return Built(out / wheel.name, sha256, proof)

    def _wheels(self, cache: Cache, wheel: Path, sha256: str) -> Wheels:
        if self.beside is None:
            return Wheels(wheel, sha256)
        return Wheels(stock_wheel(self.beside, cache), self.beside.sha256, self.release.pins, wheel)

    def _fingerprint(self) -> str:
        """Changes with whatever could change the wheel or its proof."""
        code = sorted(Path(samebits.__file__).parent.rglob("*.py"))
        for patch in self.patches:
            code += sorted(patch.manifest_path.parent.glob("cases.*"))
        return digests.of_value([self.key, self.inputs, *map(digests.of_file, code)])

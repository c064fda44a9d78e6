"""The overlay as a small wheel of its own, which is installed beside the stock one."""

from dataclasses import astuple, dataclass
from pathlib import Path

from packaging.version import Version

from samebits.base import files, process, progress
from samebits.base.errors import InputError
from samebits.building.compile.flags import BazelFlags
from samebits.building.pipeline.additions import additions, platforms_for
from samebits.building.pipeline.delivery import Built, Delivery
from samebits.building.pipeline.overlay import Overlay
from samebits.building.wheel.pack import pack_addon
from samebits.building.wheel.provenance import Provenance
from samebits.model.patchset.parts import RUNTIME
from samebits.model.patchset.series import patches_for
from samebits.model.release.wheel_name import ADDON, WheelName
from samebits.running.runner import kept
from samebits.running.runner.environment import Wheels


@dataclass(frozen=True)
class Addon:
    overlay: Overlay

    @property
    def name(self) -> WheelName:
        return WheelName.of_addon(
            Version(self.overlay.version), platforms_for(self.overlay.stock.name)
        )

    def build(self, out: Path, flags: BazelFlags) -> Built:
        self._require_only_the_runtime()
        overlay = self.overlay
        project, cache, stock = overlay.project, overlay.cache, overlay.stock
        delivery = Delivery(
            stock.key,
            overlay.release,
            patches_for(project, overlay.release),
            inputs=[self.name.filename, overlay.patch_set.digest, stock.origin, *astuple(flags)],
            counts_calls=True,
            beside=stock,
        )
        return delivery.run(project, cache, out, lambda to: self._make(to, flags))

    def _require_only_the_runtime(self) -> None:
        for patch in self.overlay.patch_set.patches:
            # The add-on's loader does what the runtime's own edit does.
            edits = () if patch.name == "overlay-runtime" else patch.edits
            paths = [*patch.paths(".py"), *(edit.file for edit in edits)]
            if outside := [path for path in paths if not path.startswith(f"{RUNTIME}/")]:
                raise InputError(
                    f"The patch {patch.name} writes {outside[0]}, "
                    "and an add-on changes none of TensorFlow's files.",
                    f"Put its Python into {RUNTIME} and call it with [[hooks]], "
                    "or build a whole wheel with `samebits wheel`.",
                )

    def _make(self, folder: Path, flags: BazelFlags) -> Path:
        overlay, name = self.overlay, self.name
        stock, patch_set = overlay.stock, overlay.patch_set
        base = overlay.base()
        added = additions(overlay.project, overlay.cache, stock, base, patch_set, flags)
        own = {path: text.encode() for path, text in patch_set.addon.items()}
        own["imports.py"] = added[f"{RUNTIME}/imports.py"]
        own["identity.json"] = self._identity(base, folder).encode()
        for path, data in added.items():
            if path.startswith(f"{RUNTIME}/"):
                own[path.replace(RUNTIME, "runtime", 1)] = data
        members = {p if p.endswith(".pth") else f"{ADDON}/{p}": data for p, data in own.items()}
        provenance = Provenance.of_overlay(str(name.version), patch_set, stock)
        pack_addon(folder / name.filename, provenance, members)
        return folder / name.filename

    def _identity(self, base: Path, folder: Path) -> str:
        """By the code that will check it."""
        project, cache, stock = self.overlay.project, self.overlay.cache, self.overlay.stock
        wheels = Wheels(base, stock.sha256, self.overlay.release.pins)
        environment = kept.environment(project, cache, wheels)
        files.write_all(folder, {"identity.py": self.overlay.patch_set.addon["identity.py"]})
        with progress.step("Reading which build of TensorFlow this is"):
            printed = process.run(
                [environment.python, "-I", folder / "identity.py"],
                env=environment.variables(),
                log=cache.log(f"identity-{stock.key}"),
                failure=f"Could not import {stock.filename}.",
            )
        return next(line for line in printed.splitlines(True) if line.startswith('{"version"'))

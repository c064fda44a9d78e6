"""The wheel under test: which release it is, which patches it claims, and its control."""

from dataclasses import dataclass
from pathlib import Path

from samebits.base import digests
from samebits.base.cache import Cache
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.building.wheel.provenance import Provenance
from samebits.model.patchset.parts import Route
from samebits.model.patchset.series import Patch, patches_for
from samebits.model.release import vendor
from samebits.model.release.stock import Stock, stock_wheel
from samebits.model.release.table import Release, release_of
from samebits.model.release.wheel_name import WheelName
from samebits.running.runner import kept
from samebits.running.runner.environment import Environment, Wheels
from samebits.validating.report.model import TestedWheel


@dataclass(frozen=True)
class Subject:
    path: Path
    release: Release
    identity: TestedWheel
    patches: tuple[Patch, ...]  # Those it claims. A stock wheel is held to its version's whole set.
    lacks: tuple[str, ...]  # The rest that have cases, as in a wheel of an earlier revision.
    stock: Stock  # The control. An add-on is also installed beside it.
    is_from_source: bool
    has_cuda: bool

    @classmethod
    def of(cls, project: Project, path: Path, control: Stock | None = None) -> "Subject":
        provenance = Provenance.read(path)
        name = WheelName.of(path.name)
        release = release_of(project, name.as_det)
        claims = provenance.patch_set.patches if provenance else []
        is_from_source = provenance is not None and provenance.source is not None
        routes: list[Route] = ["overlay", "source"] if is_from_source else ["overlay"]
        patches = [
            p for p in patches_for(project, release) if any(map(p.manifest.has_form, routes))
        ]
        for claim in claims:
            if claim.name not in [patch.name for patch in patches]:
                raise InputError(
                    f"{path} has the patch {claim.name[:80]!r}, which this samebits does not know.",
                    "Use the version of samebits that built it, and the same --patches.",
                )
        claimed = {claim.name: claim.digest for claim in claims}
        absent = [p for p in patches if p.name not in claimed and any(c.ops for c in claims)]

        sha256 = digests.of_file(path)
        if control is None and provenance is None:
            control = Stock(path.name, sha256, "file", path)
        elif control is None and provenance is not None:
            control = provenance.stock or Stock.pinned(project, release)
        assert control is not None
        if name.is_addon and control.name.version.public != release.version:
            raise InputError(
                f"{path.name} is for TensorFlow {release.version}, and not {control.filename}.",
                "An add-on is tested beside its control, so name a wheel of its own release.",
            )
        return cls(
            path,
            release,
            TestedWheel(
                filename=path.name,
                sha256=sha256,
                version=str(name.version),
                stock_sha256=control.sha256,
                patches=claimed,
            ),
            patches=tuple(patch for patch in patches if patch not in absent),
            lacks=tuple(patch.name for patch in absent if patch.cases_path.is_file()),
            stock=control,
            is_from_source=is_from_source,
            has_cuda=all(vendor.has_cuda(wheel) for wheel in filter(None, [path, control.file])),
        )

    @property
    def is_addon(self) -> bool:
        return WheelName.of(self.path.name).is_addon

    @property
    def python(self) -> str:
        return WheelName.of(self.stock.filename if self.is_addon else self.path.name).python

    @property
    def ops(self) -> list[str]:
        return [op for patch in self.patches for op in patch.manifest.ops]

    def control(self, project: Project, cache: Cache) -> "Subject":
        """The wheel that it was made from. For a build from source, its version's official one."""
        return Subject.of(project, self._stock_wheel(cache))

    def wheels(self, cache: Cache) -> Wheels:
        """A +det wheel must bring its own pins. A stock wheel needs them in order to import."""
        if self.is_addon:
            return Wheels(self._stock_wheel(cache), self.stock.sha256, self.release.pins, self.path)
        pins = () if self.identity.patches else self.release.pins
        return Wheels(self.path, self.identity.sha256, pins)

    def environment(self, project: Project, cache: Cache, cuda: bool = False) -> Environment:
        return kept.environment(project, cache, self.wheels(cache), cuda)

    def _stock_wheel(self, cache: Cache) -> Path:
        return self.stock.file or stock_wheel(self.stock, cache)

"""The wheel under test: which release it is, and which patches it claims."""

import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from pydantic import BaseModel, ValidationError

from samebits import digests
from samebits.cache import Cache
from samebits.documents import MEBIBYTE, Sha256
from samebits.errors import InputError
from samebits.patchset.series import Patch, patches_for
from samebits.project import Project
from samebits.release.stock import stock_wheel
from samebits.release.table import Release, resolve
from samebits.report.model import TestedWheel
from samebits.runner import environment
from samebits.runner.environment import Environment
from samebits.wheel.metadata import PROVENANCE


class _Claim(BaseModel):
    name: str
    ops: list[str]
    digest: Sha256


class _Claims(BaseModel):
    patches: list[_Claim]


class _Provenance(BaseModel):
    patch_set: _Claims


@dataclass(frozen=True)
class Subject:
    path: Path
    release: Release
    identity: TestedWheel
    patches: tuple[Patch, ...]  # Those it claims. A stock wheel is held to its line's whole set.
    lacks: tuple[str, ...]  # The rest of that set, as in a wheel of an earlier revision.

    @classmethod
    def of(cls, project: Project, path: Path) -> "Subject":
        release, version = _release_of(project, path)
        claims = _claims(path, f"tensorflow-{version}.dist-info")
        patches = patches_for(project, release)
        for claim in claims:
            if claim.name not in [patch.name for patch in patches]:
                raise InputError(
                    f"{path} has the patch {claim.name[:80]!r}, which this samebits does not know.",
                    "Use the samebits that built it.",
                )
        claimed = {claim.name: claim.digest for claim in claims}
        claims_ops = any(claim.ops for claim in claims)
        lacks = tuple(patch.name for patch in patches if claims_ops and patch.name not in claimed)
        patches = tuple(patch for patch in patches if patch.name not in lacks)
        identity = TestedWheel(
            filename=path.name,
            sha256=digests.of_file(path),
            version=version,
            stock_sha256=release.sha256,
            patches=claimed,
        )
        return cls(path, release, identity, patches, lacks)

    @property
    def ops(self) -> list[str]:
        return [op for patch in self.patches for op in patch.manifest.ops]

    def control(self, project: Project, cache: Cache) -> "Subject":
        """The official wheel of the same release."""
        return Subject.of(project, stock_wheel(self.release, cache))

    def install(
        self, project: Project, cache: Cache, folder: Path, cuda: bool = False
    ) -> Environment:
        """A wheel of ours must bring its own pins. A stock wheel needs them in order to import."""
        python = environment.interpreter(project, cache, self.release.python)
        pins = () if self.identity.patches else self.release.pins
        return environment.install(cache, python, self.path.resolve(), folder, pins, cuda)


def _release_of(project: Project, path: Path) -> tuple[Release, str]:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        name, version, _, tags = parse_wheel_filename(path.name)
    except InvalidWheelFilename:
        remedy = "A wheel must keep the name that it was built with."
        raise InputError(
            f"{path} is not a TensorFlow wheel: its name is no wheel's.", remedy
        ) from None
    if name != "tensorflow":
        raise InputError(f"{path} is not a TensorFlow wheel: it is of {name}, and not tensorflow.")
    if not any(
        t.platform.endswith("x86_64") and t.platform.startswith(("linux", "manylinux"))
        for t in tags
    ):
        platforms = ", ".join(sorted({tag.platform for tag in tags}))
        raise InputError(f"{path} is for {platforms}, and samebits runs only Linux x86-64 wheels.")
    release = resolve(project, version.public)
    pythons = sorted({tag.interpreter for tag in tags})
    if release.python_tag not in pythons:
        raise InputError(
            f"{path} is for {', '.join(pythons)}, "
            f"and samebits runs TensorFlow {release.line} on Python {release.python}."
        )
    return release, str(version)


def _claims(path: Path, dist_info: str) -> list[_Claim]:
    try:
        with zipfile.ZipFile(path) as archive:
            names = set(archive.namelist())
            for needed in (f"{dist_info}/METADATA", "tensorflow/__init__.py"):
                if needed not in names:
                    raise InputError(f"{path} is not a TensorFlow wheel: it has no {needed}.")
            archive.read(f"{dist_info}/METADATA")  # Raises if it is damaged.
            if f"{dist_info}/{PROVENANCE}" not in names:
                return []
            with archive.open(f"{dist_info}/{PROVENANCE}") as member:
                return _Provenance.model_validate_json(member.read(MEBIBYTE)).patch_set.patches
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{path} is not a TensorFlow wheel, or is damaged: {error}.") from None
    except ValidationError:
        raise InputError(f"{path} has a {PROVENANCE} that this samebits cannot read.") from None

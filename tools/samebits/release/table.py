"""The release table: everything that differs between TensorFlow lines."""

from typing import Annotated, Literal

from packaging.requirements import Requirement
from packaging.version import Version
from pydantic import AfterValidator, Field

from samebits import documents
from samebits.documents import Document, Model, Sha256
from samebits.errors import InputError
from samebits.project import Project

Platform = Annotated[str, Field(pattern=r"^\w+$")]
Pin = Annotated[str, AfterValidator(lambda pin: str(Requirement(pin)))]


class Release(Model):
    version: Annotated[str, AfterValidator(lambda version: str(Version(version)))]
    python: Annotated[str, Field(pattern=r"^3\.\d+$")]
    stock_platform: Platform
    sha256: Sha256
    platform: Platform
    pins: tuple[Pin, ...] = ()
    cxx_flags: tuple[str, ...]
    registry: Literal["single", "versioned"]
    stream: Literal["gpu-stream-value", "platform-handle"]
    switch: Literal["environment", "op-determinism"]

    @property
    def line(self) -> str:
        version = Version(self.version)
        return f"{version.major}.{version.minor}"

    @property
    def key(self) -> str:
        """Names what the cache derives from this release's stock wheel."""
        return f"{self.version}-{self.sha256[:12]}"

    @property
    def python_tag(self) -> str:
        return "cp" + self.python.replace(".", "")

    @property
    def stock_filename(self) -> str:
        return self._filename(self.version, self.stock_platform)

    def filename(self, local_version: str) -> str:
        return self._filename(f"{self.version}+{local_version}", self.platform)

    def _filename(self, version: str, platform: str) -> str:
        return f"tensorflow-{version}-{self.python_tag}-{self.python_tag}-{platform}.whl"


class _Table(Document):
    release: tuple[Release, ...]


def releases(project: Project) -> tuple[Release, ...]:
    return documents.load(project.patches / "releases.toml", _Table).release


def resolve(project: Project, wanted: str) -> Release:
    known = releases(project)
    for release in known:
        if wanted.strip() in (release.line, release.version):
            return release
    listed = ", ".join(f"{release.line} ({release.version})" for release in known)
    raise InputError(f"Unknown TensorFlow version {wanted[:80]!r}.", f"Known versions: {listed}.")

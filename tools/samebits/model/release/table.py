"""The release table: everything that differs between TensorFlow's minor versions."""

from typing import Annotated, Any, Literal

from packaging.requirements import Requirement
from packaging.version import Version
from pydantic import AfterValidator, Field, field_validator

from samebits.base import documents
from samebits.base.documents import Document, Model, Sha256
from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.model.release import wanted
from samebits.model.release.wheel_name import WheelName

Line = Annotated[str, documents.like(r"\d+\.\d+", "a minor version, such as '2.8'")]
Pin = Annotated[str, AfterValidator(lambda pin: str(Requirement(pin)))]


class Traits(Model):
    """What decides the contents of an overlay wheel. A change to one needs a new revision."""

    pins: tuple[Pin, ...]
    compiler: Literal["gcc", "clang"]
    cxx_flags: tuple[str, ...]
    registry: Literal["single", "versioned"]
    stream: Literal["gpu-stream-value", "platform-handle"]
    switch: Literal["environment", "op-determinism"]
    cudnn: Literal["own-switch", "autotuned", "optional-frontend", "frontend"]
    xla: bool
    onednn: bool
    type_index: Literal["stable", "address", "named-address"]  # How it tells resources apart.

    @property
    def traits(self) -> dict[str, Any]:
        return self.model_dump(include=set(Traits.model_fields))


class Row(Traits):
    line: Line
    wheel: str | None = None
    sha256: Sha256 | None = None

    # These cannot change an overlay wheel, so they are no traits, and no part of its revision.
    bazel: str  # For a checkout with no .bazelversion. Empty where upstream has one.
    build_packages: tuple[str, ...]  # For the Python that runs ./configure.
    cuda: int  # The major version that upstream released it for.
    grpc_defines_gettid: bool
    static_cuda_runtime: bool  # Its wheels may have CUDA's runtime linked in.
    needs_gpu_pool: bool  # It may not start without TensorFlow's pooling allocator.

    @property
    def version(self) -> Version:
        return WheelName.of(self.wheel).version if self.wheel else Version(f"{self.line}.0")


class Release(Traits):
    """One version, with the traits of the row that serves it."""

    version: str
    row: Row

    @property
    def line(self) -> str:
        return wanted.line_of(Version(self.version))

    @property
    def warning(self) -> str | None:
        if self.line == self.row.line:
            return None
        return (
            f"TensorFlow {self.line} is newer than this samebits knows, so it is treated like "
            f"{self.row.line}. Run `samebits matrix` to find out whether that works."
        )


class _Table(Document):
    release: Annotated[tuple[Row, ...], Field(min_length=1)]

    @field_validator("release", mode="before")
    @classmethod
    def _inherit(cls, rows: Any) -> Any:
        inherited: dict[str, object] = {}
        whole = []
        for row in rows:
            whole.append(inherited | row)
            inherited |= {key: row[key] for key in row.keys() - {"line", "wheel", "sha256"}}
        return whole


def rows(project: Project) -> tuple[Row, ...]:
    return documents.load(project.build / "releases.toml", _Table).release


def releases(project: Project) -> list[Release]:
    return [_release(row, row.version) for row in rows(project)]


def pinned_row(project: Project, release: Release | None = None) -> Row:
    """The release's own row if that pins a wheel, or else the newest that does."""
    if release and release.row.wheel:
        return release.row
    return next(row for row in reversed(rows(project)) if row.wheel)


def release_of(project: Project, version: Version) -> Release:
    table, line = rows(project), wanted.line_of(version)
    for row in table:
        if row.line == line:
            return _release(row, version)
    if Version(line) > Version(table[-1].line):
        return _release(table[-1], version)
    raise InputError(
        f"Unknown TensorFlow version {version.public}.",
        f"Supported versions: {', '.join(row.line for row in table)}.",
    )


def resolve(project: Project, text: str) -> Release:
    """By the table alone. Only the index knows of a newer `latest` or `nightly`."""
    asked = wanted.parse(text)
    if asked.version is None:
        row = pinned_row(project) if asked.kind == "latest" else rows(project)[-1]
        return _release(row, row.version)
    release = release_of(project, asked.version)
    if asked.kind == "line" and release.line == release.row.line:
        return _release(release.row, release.row.version)
    return release


def _release(row: Row, version: Version) -> Release:
    return Release(version=version.public, row=row, **row.traits)

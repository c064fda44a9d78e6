"""The format of a lock file: conda-forge packages, by name, version, build and hash."""

from typing import Annotated, Literal

from packaging.version import Version
from pydantic import Field

from samebits.base import digests, documents
from samebits.base.documents import Document, Model, Sha256
from samebits.base.project import Project


class Package(Model):
    subdir: Literal["linux-64", "noarch"]
    file: Annotated[str, Field(pattern=r"^[\w.+!-]+-[\w.+!]+-[\w.+]+\.(conda|tar\.bz2)$")]
    sha256: Sha256


def name_version_build(file: str) -> list[str]:
    return file.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)


class Lock(Document):
    name: Annotated[str, Field(pattern=r"^[\w.-]+$")]
    specs: tuple[str, ...]
    packages: tuple[Package, ...] = ()

    @property
    def digest(self) -> str:
        return digests.of_value([package.model_dump() for package in self.packages])

    @property
    def key(self) -> str:
        """Names its prefix in the cache."""
        return f"{self.name}-{self.digest[:12]}"


def read_lock(project: Project, name: str) -> Lock:
    return documents.load(project.locks / f"{name}.toml", Lock)


def locked_pythons(project: Project) -> list[str]:
    names = (path.stem.removeprefix("python-") for path in project.locks.glob("python-*.toml"))
    return sorted(names, key=Version)

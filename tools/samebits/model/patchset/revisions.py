"""Locks each minor version's revision, the N of +det.N, to what goes into its wheel."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import PositiveInt

from samebits.base import documents, files
from samebits.base.documents import Document, Model, Sha256
from samebits.base.project import Project


class Revision(Model):
    number: PositiveInt
    digest: Sha256


class _Revisions(Document):
    line: dict[str, Revision]


def path(project: Project) -> Path:
    return project.build / "revisions.toml"


def read(project: Project) -> dict[str, Revision]:
    return dict(documents.load(path(project), _Revisions).line)


def write(project: Project, revisions: Mapping[str, Revision]) -> None:
    text = "# Written by `samebits patches lock`.\nformat = 1\n\n[line]\n"
    for line, revision in revisions.items():
        text += f'"{line}" = {{ number = {revision.number}, digest = "{revision.digest}" }}\n'
    with files.staged(path(project)) as staging:
        staging.write_text(text)


def after(locked: Revision | None, digest: str, amend: bool) -> Revision:
    """The revision that a patch set with this digest should have."""
    if locked is None:
        return Revision(number=1, digest=digest)
    keeps_number = amend or locked.digest == digest
    return Revision(number=locked.number if keeps_number else locked.number + 1, digest=digest)

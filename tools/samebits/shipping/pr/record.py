"""What `pr prepare` leaves in a folder, for the user to read and for `pr send`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from samebits.base import digests, documents, files
from samebits.base.documents import Document, Model, Sha256
from samebits.base.errors import InputError
from samebits.model.patchset.parts import OneLine, PatchName

ObjectId = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]

_LONGEST_DESCRIPTION = 65536  # GitHub's limit, in characters.


class Trial(Model):
    """The new tests, on a build of the branch and on an official wheel."""

    tree: ObjectId  # It holds for any commit of these files.
    gpu: str | None  # None for the simulated one.
    passed: int
    control: str
    control_passed: int
    is_whole_build: bool = True  # Or else its changed files were loaded beside that wheel.


class Record(Document):
    patch: PatchName
    repository: Path
    tip: ObjectId
    title: OneLine
    is_users_title: bool
    description_digest: Sha256  # As it was rendered.
    trial: Trial | None
    failed_trial: bool  # Until one passes.


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def description_path(self) -> Path:
        return self.root / "description.md"

    @property
    def _record_path(self) -> Path:
        return self.root / "pull-request.json"

    def record(self) -> Record | None:
        path = self._record_path
        return documents.load_json(path, Record, 1) if path.exists() else None

    def description(self) -> str:
        text = documents.read_text(self.description_path)
        if len(text) > _LONGEST_DESCRIPTION:
            limit = f"GitHub's limit of {_LONGEST_DESCRIPTION} characters"
            raise InputError(f"{self.description_path} is longer than {limit}.")
        return text

    def write(self, record: Record, description: str) -> Path | None:
        """Returns where an edited description was moved to, if this one had to replace it."""
        earlier, path, kept = self.record(), self.description_path, None
        is_the_same = earlier and earlier.description_digest == record.description_digest
        if not (is_the_same and path.exists()):
            found = digests.of_value(path.read_text(errors="replace")) if path.exists() else None
            if found and found != (earlier and earlier.description_digest):
                kept = path.rename(path.with_suffix(f".edited-{found[:8]}.md"))
            _replace(path, description)
        _replace(self._record_path, record.model_dump_json(indent=2) + "\n")
        return kept


def _replace(path: Path, text: str) -> None:
    with files.staged(path) as staging:
        staging.write_text(text, encoding="utf-8")

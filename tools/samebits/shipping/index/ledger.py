"""The format of an index: what was published, and where it lies. Pages are derived from it."""

import operator
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Annotated, get_args

from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version
from pydantic import AfterValidator, AwareDatetime, Field, StrictBool, StrictInt

from samebits.base.documents import Document, Model, Sha256
from samebits.model.cases.declaration import Device

LEDGER = "samebits-index.json"
HOME_PAGE = "index.html"
MAX_MEBIBYTES = 64
# Safe in a path and a shell, with room for the endings of the files that are named after it.
FILENAME = r"^[A-Za-z0-9][A-Za-z0-9_.+-]{0,195}\.whl$"


def _names_a_wheel(filename: str) -> str:
    parse_wheel_filename(filename)
    return filename


class Outcome(Model):
    """Of one patch or model. None of its cells failed, or the report would not be here."""

    proven: StrictBool
    devices: tuple[Device, ...]
    # Those that it cannot run on.
    exempt: tuple[Device, ...] = Field(default=(), exclude_if=operator.not_)


class Evidence(Model):
    """One published report, and what it shows."""

    json_sha256: Sha256
    html_sha256: Sha256
    started: AwareDatetime
    cells: StrictInt
    gpus: tuple[str, ...]  # The real ones that cells ran on.
    outcomes: dict[str, Outcome]

    @property
    def findings(self) -> set[tuple[str, ...]]:
        """To tell whether one report adds anything to another."""
        found: set[tuple[str, ...]] = {("hardware", gpu) for gpu in self.gpus}
        for group, outcome in self.outcomes.items():
            found |= {("passed", group, device) for device in outcome.devices}
            found |= {("proven", group)} if outcome.proven else set()
        return found


class Entry(Model):
    """One wheel. Only `yanked` ever changes, and `reports` only grows."""

    filename: Annotated[str, Field(pattern=FILENAME), AfterValidator(_names_a_wheel)]
    sha256: Sha256
    size: StrictInt
    metadata_sha256: Sha256
    requires_python: str | None
    published: AwareDatetime
    patches: dict[str, tuple[str, ...]]  # Each with its ops.
    reports: Annotated[tuple[Evidence, ...], Field(min_length=1)]
    yanked: Annotated[str, Field(min_length=1)] | None = None  # The reason.

    @property
    def project(self) -> str:
        return canonicalize_name(self.filename.partition("-")[0])

    @property
    def version(self) -> Version:
        return parse_wheel_filename(self.filename)[1]

    @property
    def requirement(self) -> str:
        return f"{self.project}=={self.version}"

    @property
    def path(self) -> str:
        return f"simple/{self.project}/{self.filename}"

    @property
    def outcomes(self) -> dict[str, Outcome]:
        """Of all its reports together."""
        joined: dict[str, Outcome] = {}
        for report in self.reports:
            for group, outcome in report.outcomes.items():
                earlier = joined.get(group, outcome)
                devices = tuple(dict.fromkeys(earlier.devices + outcome.devices))
                proven = earlier.proven or outcome.proven
                joined[group] = Outcome(proven=proven, devices=devices, exempt=outcome.exempt)
        return joined

    @property
    def devices(self) -> list[Device]:
        """Those that every op's patch passed on, if it can run there."""
        outcomes = self.outcomes
        of_ops = [one for group, one in outcomes.items() if self.patches.get(group)]
        judged = of_ops or list(outcomes.values())
        return [
            device
            for device in get_args(Device)
            if any(device in one.devices for one in judged)
            and all(device in one.devices + one.exempt for one in judged)
        ]

    @property
    def unproven(self) -> list[str]:
        return [group for group, outcome in self.outcomes.items() if not outcome.proven]

    @property
    def gpus(self) -> list[str]:
        return list(dict.fromkeys(gpu for report in self.reports for gpu in report.gpus))

    def report_path(self, number: int, suffix: str) -> str:
        return f"reports/{PurePosixPath(self.filename).stem}.{number}.{suffix}"

    def files(self) -> Iterator[tuple[str, str]]:
        """The path and SHA-256 of each file that never changes."""
        yield self.path, self.sha256
        yield f"{self.path}.metadata", self.metadata_sha256
        for number, report in enumerate(self.reports, 1):
            yield self.report_path(number, "json"), report.json_sha256
            yield self.report_path(number, "html"), report.html_sha256


class Ledger(Document):
    # Its look may change with samebits, so it cannot be checked by rendering it again.
    front_page_sha256: Sha256
    wheels: tuple[Entry, ...]

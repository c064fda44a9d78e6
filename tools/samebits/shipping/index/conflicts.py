"""Refuses a wheel if `==VERSION` could then install an older build, or one of another kind."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from packaging.utils import parse_wheel_filename
from packaging.version import Version

from samebits.base.errors import VerdictError
from samebits.model.release.wheel_name import WheelName
from samebits.shipping.index.ledger import Entry


class _Build(NamedTuple):
    project: str
    version: Version
    pythons: frozenset[str]

    @classmethod
    def of(cls, filename: str) -> "_Build":
        project, _, _, tags = parse_wheel_filename(filename)
        version = WheelName.of(filename).as_det
        return cls(project, version, frozenset(tag.interpreter for tag in tags))

    @property
    def revision(self) -> list[str]:
        return (self.version.local or "").split(".")[:2]

    @property
    def kind(self) -> str:
        words = re.findall(r"(\w+)\.h[0-9a-f]+", self.version.local or "")
        return " and ".join(words) or "plain"

    def competes_with(self, other: "_Build") -> bool:
        mine, theirs = ((one.project, Version(one.version.public)) for one in (self, other))
        return (
            mine == theirs and self.version != other.version and bool(self.pythons & other.pythons)
        )


def require_none(wheels: Sequence[Entry], filename: str) -> None:
    """Only revisions sort by age. Kinds sort by their names, and builds by their hashes."""
    new = _Build.of(filename)
    for wheel in wheels:
        old = _Build.of(wheel.filename)
        if wheel.yanked or not new.competes_with(old):
            continue
        if new.kind != old.kind:
            cause = f"is a different kind of build ({old.kind}, not {new.kind})"
        elif new.revision == old.revision:
            cause = "has the same revision, and they might pick the older build"
        else:
            continue
        raise VerdictError(
            f"For TensorFlow {new.version.public}, installers would choose between "
            f"{WheelName.of(filename).version} and {wheel.version}, which {cause}.",
            f"Use another index, or first run `samebits index yank {wheel.filename} --reason ...`. "
            "A yanked wheel still installs when its full version is pinned.",
        )

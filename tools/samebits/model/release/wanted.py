"""Reads a version as people write it."""

import re
from dataclasses import dataclass
from typing import Literal

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from samebits.base.errors import InputError

_LONGEST = 100
_SPELLING = re.compile(
    r"""(?:(?P<name>tensorflow(?:[-_][gc]pu)?|tf[-_]nightly(?:[-_][gc]pu)?|tf)
           \s*(?:\[[\w, -]*\])?\s*(?:(?P<pin>===?)|[-=@])?\s*)?
        (?:(?P<channel>latest|nightly)|[vr]?(?P<number>\d.*?)(?P<wild>\.[x*])?)?""",
    re.VERBOSE | re.ASCII,
)


@dataclass(frozen=True)
class Wanted:
    kind: Literal["line", "exact", "latest", "nightly"]
    version: Version | None = None  # For a line, its first release.
    distribution: str | None = None

    @property
    def is_nightly(self) -> bool:
        is_dev = self.version is not None and self.version.is_devrelease
        return is_dev or "nightly" in f"{self.kind} {self.distribution}"

    def admits(self, version: Version) -> bool:
        if self.version is None:
            return version.is_devrelease if self.kind == "nightly" else not version.is_prerelease
        if self.kind == "exact":
            return version == self.version
        return (
            line_of(version) == line_of(self.version) and version.is_devrelease == self.is_nightly
        )

    def names(self, version: Version) -> bool:
        """Whether a wheel at hand, perhaps a vendor's or a nightly, is of this version."""
        if self.version is None or self.kind == "line":
            return self.version is None or line_of(version) == line_of(self.version)
        return Version(version.public) == self.version

    def __str__(self) -> str:
        if self.version is None:
            return self.kind
        return line_of(self.version) if self.kind == "line" else str(self.version)


def line_of(version: Version) -> str:
    return f"{version.major}.{version.minor}"


def split(text: str) -> list[str]:
    """Several versions, apart by spaces or commas. One may have spaces too: `tensorflow == 2.3`."""
    parts = re.split(r"(?i)(?:(?<=[\d*x])|(?<=latest)|(?<=\bnightly)(?<![-_]nightly))[\s,]+", text)
    return list(dict.fromkeys(part.strip() for part in parts if part.strip()))


def parse(text: str) -> Wanted:
    """A bare 2.3 is the minor version, or `line`. After `==` it is 2.3.0, as pip reads it."""
    unknown = InputError(
        f"Unknown TensorFlow version {text[:80]!r}.",
        "Write a minor version such as 2.3, an exact one such as 2.3.1, latest, or nightly.",
    )
    spelled = text.strip().lower()
    found = _SPELLING.fullmatch(spelled) if 0 < len(spelled) <= _LONGEST else None
    if found is None:
        raise unknown
    name = canonicalize_name(found["name"]) if found["name"] not in (None, "tf") else None
    if name and name.endswith("-cpu"):
        raise InputError(
            f"{name} has no GPU kernels.",
            f"Use {name.removesuffix('-cpu')}, which runs on CPUs too.",
        )
    if found["number"] is None:
        if found["pin"] and not found["channel"]:
            raise unknown
        is_nightly = "nightly" in spelled
        return Wanted("nightly" if is_nightly else "latest", None, name)

    try:
        version = Version(Version(found["number"]).public)
    except InvalidVersion:
        raise unknown from None
    is_bare = len(version.release) == 2 and str(version) == version.base_version
    if version.epoch or len(version.release) not in (2, 3) or (found["wild"] and not is_bare):
        raise unknown
    padded = f"{line_of(version)}.{version.micro}{str(version).removeprefix(version.base_version)}"
    is_line = is_bare and (found["wild"] or not found["pin"])
    return Wanted("line" if is_line else "exact", Version(padded), name)

"""Where a wheel keeps TensorFlow's package. It is read, not tabled, so a vendor's may differ."""

import posixpath
import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from samebits.base.documents import MEBIBYTE
from samebits.base.errors import InputError
from samebits.model.release.wheel_name import WheelName

PROVENANCE = "samebits.json"

# 1.14 installs all from .data/purelib, and 1.15 to 2.1 their headers. Those say tensorflow_core.
_PURELIB = re.compile(r"^[^/]+\.data/(purelib|platlib)/")
_FRAMEWORK = re.compile(r"tensorflow(_core)?/libtensorflow_framework\.so(\.\d+)?")


@dataclass(frozen=True)
class Layout:
    stem: str  # Of its .dist-info and .data folders.
    framework: str  # Empty in an add-on.
    metadata: bytes
    provenance: bytes | None

    @classmethod
    def of(cls, wheel: Path) -> "Layout":
        if not wheel.is_file():
            raise InputError(f"There is no file {wheel}.")
        WheelName.of(wheel.name)
        try:
            with zipfile.ZipFile(wheel) as archive:
                return cls._read(wheel, archive)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            cause = f"{wheel} is not a TensorFlow wheel, or is damaged: {error}."
            raise InputError(cause) from None

    @classmethod
    def _read(cls, wheel: Path, archive: zipfile.ZipFile) -> "Layout":
        names = archive.namelist()

        def find(pattern: str | re.Pattern[str], what: str) -> str:
            for name in names:
                if re.fullmatch(pattern, _PURELIB.sub("", name)):
                    return name
            raise InputError(f"{wheel} is not a TensorFlow wheel: it has no {what}.")

        def read(name: str) -> bytes:
            with archive.open(name) as member:
                return member.read(MEBIBYTE)

        name = WheelName.of(wheel.name)
        metadata = find(r"[^/]+\.dist-info/METADATA", "METADATA")
        stem = posixpath.dirname(metadata).removesuffix(".dist-info")
        if stem.rpartition("-")[2] != wheel.name.split("-")[1]:
            raise InputError(
                f"{wheel} is named for {name.version}, but contains {stem}.",
                "Give the file back its original name.",
            )
        provenance = f"{stem}.dist-info/{PROVENANCE}"
        if name.is_addon:
            find(re.escape(provenance), PROVENANCE)
        return cls(
            stem,
            "" if name.is_addon else find(_FRAMEWORK, "libtensorflow_framework"),
            read(metadata),
            read(provenance) if provenance in names else None,
        )

    def member(self, path: str) -> str:
        """Where a file of the tree, which always says tensorflow/, goes in the wheel."""
        if not path.startswith("tensorflow/"):
            return path
        return posixpath.dirname(self.framework) + path.removeprefix("tensorflow")

    def path(self, member: str) -> str | None:
        """The reverse. None for a member that is not in the package."""
        package = posixpath.dirname(_PURELIB.sub("", self.framework))
        folder, _, rest = _PURELIB.sub("", member).partition("/")
        return f"tensorflow/{rest}" if folder == package else None

"""What a wheel's file name says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from samebits.base.errors import InputError

OLDEST_PYTHON = Version("3.7")
ADDON = "samebits_tensorflow"


@dataclass(frozen=True)
class WheelName:
    """Of a TensorFlow wheel for Linux x86-64, which may be a vendor's, or of an add-on for one."""

    filename: str
    distribution: str
    version: Version
    python: str  # Just "3" for an add-on.
    platforms: tuple[str, ...]

    @classmethod
    def of(cls, filename: str) -> "WheelName":
        try:
            distribution, version, _, tags = parse_wheel_filename(filename)
        except InvalidWheelFilename:
            raise InputError(
                f"{filename} is not a TensorFlow wheel: that is not a wheel's file name.",
                "If the file was renamed, give it back its original name.",
            ) from None
        if not re.search(r"(^|-)(tensorflow|tf)(-|$)", distribution):
            raise InputError(f"{filename} is not a TensorFlow wheel: it is {distribution}.")
        platforms = tuple(sorted({tag.platform for tag in tags}))
        if not any(re.fullmatch(r"(many)?linux\w*_x86_64", platform) for platform in platforms):
            raise InputError(
                f"{filename} is for {', '.join(platforms)}, "
                "and samebits supports only Linux x86-64 wheels."
            )
        if distribution == canonicalize_name(ADDON):
            return cls(filename, distribution, version, "3", platforms)
        interpreters = sorted({tag.interpreter for tag in tags})
        found = re.fullmatch(r"cp3(\d+)", interpreters[-1])
        if not found or Version(f"3.{found[1]}") < OLDEST_PYTHON:
            raise InputError(
                f"{filename} is for {', '.join(interpreters)}, "
                f"and samebits needs a wheel for one CPython version, {OLDEST_PYTHON} or newer."
            )
        return cls(filename, distribution, version, f"3.{found[1]}", platforms)

    @classmethod
    def of_addon(cls, det: Version, platforms: Sequence[str]) -> "WheelName":
        """2.4.0rc1+det.3.private.h1 gives 2.4.0.3rc1+private.h1."""
        _, revision, *labels = (det.local or "").split(".")
        ending = det.public.removeprefix(det.base_version) + f"+{'.'.join(labels)}" * bool(labels)
        version = f"{det.major}.{det.minor}.{det.micro}.{revision}{ending}"
        return cls.of(f"{ADDON}-{version}-py3-none-{'.'.join(platforms)}.whl")

    @property
    def is_addon(self) -> bool:
        return self.distribution == canonicalize_name(ADDON)

    @property
    def as_det(self) -> Version:
        """Its version, or for an add-on, that of the +det wheel which has the same contents."""
        own = self.version
        if not self.is_addon:
            return own
        local = ".".join(filter(None, ["det", str(own.release[-1]), own.local]))
        ending = own.public.removeprefix(own.base_version)
        return Version(f"{own.major}.{own.minor}.{own.micro}{ending}+{local}")

    def changed(self, version: str, platform: str | None = None) -> str:
        """The file name with another version, and perhaps another platform."""
        name, *_, python, abi, platforms = self.filename.removesuffix(".whl").split("-")
        return f"{name}-{version}-{python}-{abi}-{platform or platforms}.whl"

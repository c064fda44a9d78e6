"""What a wheel's file name says."""

import re
from dataclasses import dataclass

from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

from samebits.base.errors import InputError

OLDEST_PYTHON = Version("3.7")


@dataclass(frozen=True)
class WheelName:
    """Of a TensorFlow wheel for Linux x86-64. Its distribution may be a vendor's."""

    filename: str
    distribution: str
    version: Version
    python: str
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
        interpreters = sorted({tag.interpreter for tag in tags})
        found = re.fullmatch(r"cp3(\d+)", interpreters[-1])
        if not found or Version(f"3.{found[1]}") < OLDEST_PYTHON:
            raise InputError(
                f"{filename} is for {', '.join(interpreters)}, "
                f"and samebits needs a wheel for one CPython version, {OLDEST_PYTHON} or newer."
            )
        return cls(filename, distribution, version, f"3.{found[1]}", platforms)

    def changed(self, version: str, platform: str | None = None) -> str:
        """The file name with another version, and perhaps another platform."""
        name, *_, python, abi, platforms = self.filename.removesuffix(".whl").split("-")
        return f"{name}-{version}-{python}-{abi}-{platform or platforms}.whl"

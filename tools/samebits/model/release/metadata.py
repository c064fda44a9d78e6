"""The files of .dist-info that differ from stock's, and the add-on's."""

import re
from collections.abc import Sequence
from email.parser import BytesHeaderParser
from pathlib import Path

from packaging.utils import parse_wheel_filename

from samebits.model.release.layout import Layout
from samebits.model.release.wheel_name import OLDEST_PYTHON, WheelName

NEW_WHEEL_FILE = b"Wheel-Version: 1.0\nGenerator: samebits\nRoot-Is-Purelib: false\nTag: \n"

# It requires nothing, since TensorFlow goes by several names.
_ADDON = """\
Metadata-Version: 2.1
Name: {name.distribution}
Version: {name.version}
Summary: Makes the official TensorFlow {name.as_det.public} deterministic.
License: Apache-2.0
Requires-Python: >={python}
"""


def of_addon(name: WheelName) -> bytes:
    return _ADDON.format(name=name, python=OLDEST_PYTHON).encode()


def core_metadata(stock: bytes, version: str, summary: str, pins: Sequence[str]) -> bytes:
    """A pin is a further Requires-Dist line, which installers intersect with stock's."""
    lines = [f"Version: {version}", *(f"Requires-Dist: {pin}" for pin in pins)]
    return _replace_header(
        _replace_header(stock, "Version", lines), "Summary", [f"Summary: {summary}"]
    )


def wheel_file(stock: bytes, filename: str) -> bytes:
    tags = sorted(map(str, parse_wheel_filename(filename)[3]))
    return _replace_header(stock, "Tag", [f"Tag: {tag}" for tag in tags])


def requirements(wheel: Path) -> list[str]:
    return BytesHeaderParser().parsebytes(Layout.of(wheel).metadata).get_all("Requires-Dist", [])


def _replace_header(text: bytes, name: str, lines: list[str]) -> bytes:
    """Replaces the first run of `name:` lines, and keeps every other byte."""
    replacement = "".join(f"{line}\n" for line in lines).encode()
    return re.sub(rf"(?m)(^{name}: .*\n)+".encode(), lambda _: replacement, text, count=1)

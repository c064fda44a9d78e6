"""The files of .dist-info that differ from stock's."""

import re
from collections.abc import Sequence
from email.parser import BytesHeaderParser
from pathlib import Path

from packaging.utils import parse_wheel_filename

from samebits.model.release.layout import Layout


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

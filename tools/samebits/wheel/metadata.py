"""The files of .dist-info that differ from stock's."""

import json
import re
import zipfile
from email.parser import BytesHeaderParser
from pathlib import Path

from packaging.utils import parse_wheel_filename

from samebits.render.patch_set import PatchSet

PROVENANCE = "samebits.json"


def core_metadata(stock: bytes, patch_set: PatchSet) -> bytes:
    """A pin is a further Requires-Dist line, which installers intersect with stock's."""
    pins = [f"Requires-Dist: {pin}" for pin in patch_set.release.pins]
    return _replace_header(stock, "Version", [f"Version: {patch_set.version}", *pins])


def wheel_file(stock: bytes, patch_set: PatchSet) -> bytes:
    tags = sorted(map(str, parse_wheel_filename(patch_set.filename)[3]))
    return _replace_header(stock, "Tag", [f"Tag: {tag}" for tag in tags])


def provenance(patch_set: PatchSet) -> bytes:
    """Holds no time, path or host, and nothing that the patch set's digest does not cover."""
    release = patch_set.release
    document = {
        "format": 1,
        "version": patch_set.version,
        "stock_wheel": {"filename": release.stock_filename, "sha256": release.sha256},
        "patch_set": {
            "digest": patch_set.digest,
            "patches": [
                {"name": patch.name, "ops": patch.ops, "digest": patch.digest}
                for patch in patch_set.patches
            ],
        },
        "toolchain": {
            "digest": patch_set.compilers.digest,
            "packages": {package.file: package.sha256 for package in patch_set.compilers.packages},
        },
    }
    return (json.dumps(document, indent=2) + "\n").encode()


def requirements(wheel: Path) -> list[str]:
    name, version, _, _ = parse_wheel_filename(wheel.name)
    with zipfile.ZipFile(wheel) as archive:
        text = archive.read(f"{name}-{version}.dist-info/METADATA")
    return BytesHeaderParser().parsebytes(text).get_all("Requires-Dist", [])


def _replace_header(text: bytes, name: str, lines: list[str]) -> bytes:
    """Replaces the first run of `name:` lines, and keeps every other byte."""
    replacement = "".join(f"{line}\n" for line in lines).encode()
    return re.sub(rf"(?m)(^{name}: .*\n)+".encode(), lambda _: replacement, text, count=1)

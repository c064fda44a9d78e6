"""Decides what goes into the wheel."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from samebits.building.wheel import archive
from samebits.building.wheel.provenance import Provenance
from samebits.model.release import metadata
from samebits.model.release.layout import PROVENANCE, Layout

LIBRARY = "tensorflow/python/_samebits/libsamebits.so"


def pack(
    base: Path,
    target: Path,
    provenance: Provenance,
    pins: Sequence[str],
    files: Mapping[str, bytes],
) -> None:
    """Copies `base` under the provenance's version, with `files` of the tree laid over it."""
    layout = Layout.of(base)
    stem = f"{layout.stem.rpartition('-')[0]}-{provenance.version}"
    with zipfile.ZipFile(base) as source:
        core = source.read(f"{layout.stem}.dist-info/METADATA")
        wheel_file = source.read(f"{layout.stem}.dist-info/WHEEL")

    changes = {
        archive.renamed(layout.member(path), layout.stem, stem): data
        for path, data in files.items()
    }
    changes |= {
        f"{stem}.dist-info/METADATA": metadata.core_metadata(core, provenance.version, pins),
        f"{stem}.dist-info/WHEEL": metadata.wheel_file(wheel_file, target.name),
        f"{stem}.dist-info/{PROVENANCE}": provenance.to_bytes(),
    }
    archive.rewrite(base, target, layout.stem, stem, changes)

"""Decides what goes into the wheel."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from samebits.building.wheel import archive, notice, sbom
from samebits.building.wheel.provenance import Provenance
from samebits.model.release import metadata
from samebits.model.release.layout import PROVENANCE, Layout
from samebits.model.release.wheel_name import WheelName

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
        changed = files.keys() & map(layout.path, source.namelist())

    changes = {
        archive.renamed(layout.member(path), layout.stem, stem): data
        for path, data in files.items()
    }
    about = {
        "METADATA": metadata.core_metadata(core, provenance.version, notice.SUMMARY, pins),
        "WHEEL": metadata.wheel_file(wheel_file, target.name),
        PROVENANCE: provenance.to_bytes(),
        "licenses/samebits/LICENSE": notice.license_text(),
        "licenses/samebits/NOTICE": notice.of_wheel(provenance, changed, files.keys() - changed),
        "sboms/samebits.cdx.json": sbom.of_wheel(WheelName.of(target.name), provenance),
    }
    changes |= {f"{stem}.dist-info/{name}": data for name, data in about.items()}
    archive.rewrite(base, target, layout.stem, stem, changes)

"""Decides what goes into a wheel."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from samebits.building.wheel import archive, notice, sbom
from samebits.building.wheel.provenance import Provenance
from samebits.model.release import metadata
from samebits.model.release.layout import PROVENANCE, Layout
from samebits.model.release.wheel_name import ADDON, WheelName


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


def pack_addon(target: Path, provenance: Provenance, members: Mapping[str, bytes]) -> None:
    name = WheelName.of(target.name)
    stem = f"{ADDON}-{name.version}"
    about = {
        "METADATA": metadata.of_addon(name),
        "WHEEL": metadata.wheel_file(metadata.NEW_WHEEL_FILE, target.name),
        PROVENANCE: provenance.to_bytes(),
        "licenses/LICENSE": notice.license_text(),
        "licenses/NOTICE": notice.of_addon(provenance),
        "sboms/samebits.cdx.json": sbom.of_wheel(name, provenance),
    }
    described = {f"{stem}.dist-info/{file}": data for file, data in about.items()}
    archive.write(target, stem, {**members, **described})

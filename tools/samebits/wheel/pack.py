"""Decides what goes into the wheel."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from samebits.apply.plan import Commit
from samebits.render.patch_set import PatchSet
from samebits.wheel import archive, metadata

LIBRARY = "tensorflow/python/_samebits/libsamebits.so"


def pack(
    patch_set: PatchSet, stock: Path, commits: Sequence[Commit], library: Path, folder: Path
) -> Path:
    old_stem = f"tensorflow-{patch_set.release.version}"
    new_stem = f"tensorflow-{patch_set.version}"
    with zipfile.ZipFile(stock) as source:
        stock_metadata = source.read(f"{old_stem}.dist-info/METADATA")
        stock_wheel_file = source.read(f"{old_stem}.dist-info/WHEEL")

    changes = {
        path: text.encode()
        for commit in commits
        for path, text in commit.files.items()
        if path.endswith(".py")
    }
    changes |= {
        LIBRARY: library.read_bytes(),
        f"{new_stem}.dist-info/METADATA": metadata.core_metadata(stock_metadata, patch_set),
        f"{new_stem}.dist-info/WHEEL": metadata.wheel_file(stock_wheel_file, patch_set),
        f"{new_stem}.dist-info/{metadata.PROVENANCE}": metadata.provenance(patch_set),
    }
    wheel = folder / patch_set.filename
    archive.rewrite(stock, wheel, old_stem, new_stem, changes)
    return wheel

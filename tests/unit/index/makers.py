"""Miniature +det wheels, and reports of them."""

import json
import sys
import tempfile
from pathlib import Path

from packaging.version import Version

from samebits.base import digests
from samebits.building.wheel import archive
from samebits.building.wheel.pack import pack_addon
from samebits.building.wheel.provenance import Provenance
from samebits.model.release.wheel_name import WheelName
from samebits.validating.report import gate
from tests.support import write_miniature_wheel

TAG = f"cp3{sys.version_info.minor}-cp3{sys.version_info.minor}-manylinux2014_x86_64"
NEAREST, CROP = "resize-nearest-grad", "crop-and-resize-grad"
PATCHES = {
    "overlay-runtime": [],
    NEAREST: ["ResizeNearestNeighborGrad"],
    CROP: ["CropAndResizeGradImage", "CropAndResizeGradBoxes"],
}
CLAIMS = [{"name": n, "ops": ops, "digest": digests.of_value(n)} for n, ops in PATCHES.items()]
GROUPS = (NEAREST, CROP, "u-net")
HOSTILE = """<script>alert("x")</script> & '$(touch pwned)' `id` {{ 7*7 }} %s [bold] é 日本"""


def wheel(folder, version="2.3.4+det.1", name="tensorflow", tag=TAG, python=">=3.7", salt=""):
    """With a passing report beside it."""
    stem, stock_stem = f"{name}-{version}", f"{name}-{version.partition('+')[0]}"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    texts = {
        "METADATA": metadata + (f"Requires-Python: {python}\n" if python else ""),
        "WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
        "samebits.json": Provenance(version=version, patch_set={"patches": CLAIMS}).to_bytes(),
        "LICENSE": f"A licence.{salt}\n",
    }
    changes = {
        f"{stem}.dist-info/{member}": text if isinstance(text, bytes) else text.encode()
        for member, text in texts.items()
    }
    path = Path(folder, f"{stem}-{tag}.whl")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile() as stock:
        write_miniature_wheel(stock.name, stock_stem)
        archive.rewrite(Path(stock.name), path, stock_stem, stem, changes)
    write_report(path)
    return path


def addon(folder, version="2.3.4+det.1"):
    name = WheelName.of_addon(Version(version), ["manylinux2014_x86_64"])
    stock = {"filename": f"tensorflow-{version.partition('+')[0]}-{TAG}.whl", "sha256": "0" * 64}
    provenance = Provenance(
        version=str(name.version), stock_wheel=stock, patch_set={"patches": CLAIMS}
    )
    pack_addon(folder / name.filename, provenance, {})
    write_report(folder / name.filename)
    return folder / name.filename


def report(wheel, gpu=None, on_gpu=GROUPS):
    """`gpu` names a real one that is present, and `on_gpu` the groups that ran on it."""
    cells = [
        {
            "id": f"{group}-case/{device}/rerun",
            "case": f"{group}-case",
            "group": group,
            "axis": "rerun",
            "device": device,
            "patched": {"status": "ok", "runs": 20},
            "stock": {"status": "differs", "runs": 3},
            "control_failed": True,
        }
        for group in GROUPS
        for device in ["cpu", "simulated-gpu", *["gpu"] * bool(gpu and group in on_gpu)]
    ]
    case = {"oracle": "stock", "needs_control": True, "exempt": []}
    devices = {
        "cpu": {"kind": "real", "name": "A CPU"},
        "simulated-gpu": {"kind": "simulated", "name": "PTX on the CPU"},
        "gpu": {"kind": "real" if gpu else "absent", "name": gpu or ""},
    }
    host = {"started": "2026-01-02T03:04:05Z", "seconds": 1, "samebits": "0.1.0", "python": "3.8"}
    return {
        "format": 1,
        "wheel": {
            "filename": wheel.name,
            "sha256": digests.of_file(wheel),
            "version": wheel.name.split("-")[1],
            "stock_sha256": "0" * 64,
            "patches": {name: digests.of_value(name) for name in PATCHES},
        },
        "scope": {
            "full": False,
            "filters": [],
            "shard": None,
            "planned_cells": len(cells),
            "plan_digest": "0" * 64,
            "control_bounds": {"cpu": 100},
        },
        "hosts": [host | {"system": "Linux", "cores": 2, "devices": devices}],
        "cases": [case | {"id": f"{group}-case", "group": group} for group in GROUPS],
        "cells": cells,
    }


def write_report(wheel, spoil=lambda _: None, **options):
    stored = report(wheel, **options)
    spoil(stored)
    gate.path_beside(wheel).write_text(json.dumps(stored))
    return gate.path_beside(wheel)


def fail(stored):
    stored["cells"][0]["patched"]["status"] = "differs"


def leave_unproven(stored):
    for cell in stored["cells"]:
        cell["control_failed"] = cell["group"] != NEAREST

"""Records each case on the simulator, and writes the kit's folder."""

import json
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from samebits.base import files
from samebits.base.cache import Cache
from samebits.base.errors import InputError, VerdictError
from samebits.base.project import Project
from samebits.model.cases import catalog, shapes
from samebits.model.cases.catalog import CallCase, is_exempt
from samebits.model.cases.shapes import Shape
from samebits.running.runner.worker import Array, WorkerError
from samebits.validating.matrix import compare
from samebits.validating.matrix.kit.recorder import PERIOD, Plan
from samebits.validating.matrix.kit.studio import Studio
from samebits.validating.matrix.subject import Subject

MAX_BYTES = 40_000_000
_INDEX = "kit.json"
_DATA = {_INDEX, "inputs", "kernels", "stock", "__pycache__"}
_MOST_RANDOM_FLOATS = 1 << 16
# Those that the kit's pytorch.py can state as an index_add.
_ADDS_ROWS = {"SegmentSum", "UnsortedSegmentSum", "Bincount", "MaxPoolGradWithArgmax"}
_ADDS_ROWS |= {"ScatterNd", "TensorScatterAdd", "ResourceScatterAdd", "ScatterSub"}


@dataclass(frozen=True)
class _Timed:
    id: str
    op: str
    arguments: Callable[[], dict[str, Any]]
    output: int = 0


def _check(studio: Studio, case: CallCase) -> Plan:
    """The digest to expect is the CPU's, unless only the GPU takes the case."""
    call = case.declared.op, case.arguments(), case.output
    plan, result = studio.record(*call)
    wanted = result if is_exempt(case, "oracle", "cpu") else studio.on_cpu(*call)
    if difference := compare.in_bits(result, wanted):
        raise VerdictError(f"{case.id} differs on the simulated GPU: {difference.message}.")
    return _entry(case.id, wanted, plan)


def _outline(studio: Studio, shape: _Timed) -> Plan:
    """It would take the simulator minutes, so only the GPU that replays it compares its bits."""
    arguments = shape.arguments()
    entry = _entry(
        shape.id, studio.on_cpu(shape.op, arguments), studio.outline(shape.op, arguments)
    )
    stored = {
        name: studio.recorder.store_input(own.tobytes())
        | {"dtype": own.dtype.name, "shape": own.shape}
        for name, own in arguments.items()
        if shape.op in _ADDS_ROWS and isinstance(own, np.ndarray)
    }
    return entry | {"arguments": stored}


def _entry(id: str, wanted: Array, plan: Plan) -> Plan:
    return {"id": id, "dtype": wanted.dtype.name, "sha256": compare.digest(wanted), "plan": plan}


def _periodic(value: Any) -> Any:
    """A kernel's time depends on its indices, and hardly on its numbers."""
    if isinstance(value, dict):
        return {name: _periodic(own) for name, own in value.items()}
    if isinstance(value, list):
        return [_periodic(own) for own in value]
    if (
        isinstance(value, np.ndarray)
        and value.dtype == "float32"
        and value.size > _MOST_RANDOM_FLOATS
    ):
        return np.resize(value.ravel()[:PERIOD], value.shape)
    return value


def _arguments(shape: Shape) -> Any:
    return _periodic(shape.arguments())


def assemble(
    project: Project,
    cache: Cache,
    subject: Subject,
    folder: Path,
    sweep: Iterable[tuple[str, Path]] = (),
) -> int:
    """Returns the kit's size in bytes. `sweep` names wheels with other tile sizes."""
    if not subject.identity.patches:
        raise InputError(f"{subject.path} is not a wheel that samebits built.")
    if subject.is_from_source:
        raise InputError(
            f"{subject.path} was built from source, which the GPU kit does not support.",
            "Run `make gpu-kit TF=VERSION` with no SRC. The kernels are the same.",
        )
    scripts = list((project.templates / "gpu-kit").glob("*.py"))
    _require_replaceable(folder, _DATA | {script.name for script in scripts})
    release = subject.release
    cases = [
        case
        for case in catalog.of_patches(subject.patches, release)
        if isinstance(case, CallCase) and not is_exempt(case, "device", "gpu")
    ]
    declared = catalog.timings(subject.patches, release)
    large = [
        _Timed(f"{shape.declared.op},{shape.name}", shape.declared.op, partial(_arguments, shape))
        for shape in shapes.of_patches(subject.patches, release)
        if shape.on_gpu and shape.name != "tiny"
    ]
    calls = [_Timed(own.id, own.declared.op, own.arguments, own.output) for own in declared] + large

    with files.staged(folder.resolve()) as staging:
        staging.mkdir()
        with Studio.open(project, cache, subject, staging) as ours:
            checks = [_check(ours, case) for case in cases]
            entries = [_check(ours, own) for own in declared] + [_outline(ours, s) for s in large]
        timed: list[Plan] = [
            {"op": call.op, "arguments": {}, "stock": None, "sweep": {}} | entry
            for call, entry in zip(calls, entries, strict=True)
        ]
        with Studio.open(project, cache, subject.control(project, cache), staging) as stock:
            for call, entry in zip(calls, timed, strict=True):
                with suppress(WorkerError):
                    entry["stock"] = stock.outline(call.op, call.arguments(), call.output)
        for name, path in sweep:
            with Studio.open(project, cache, Subject.of(project, path), staging) as other:
                for call, entry in zip(calls, timed, strict=True):
                    entry["sweep"][name] = other.outline(call.op, call.arguments(), call.output)
        wheel = subject.identity.model_dump(include={"filename", "sha256", "stock_sha256"})
        index = {"format": 1, "wheel": wheel, "checks": checks, "timings": timed}
        (staging / _INDEX).write_text(json.dumps(index) + "\n")
        for script in scripts:
            shutil.copyfile(script, staging / script.name)
        size = sum(path.stat().st_size for path in staging.rglob("*") if path.is_file())
        if size >= MAX_BYTES:
            raise InputError(
                f"The kit would take {size / 1e6:.0f} MB, and the limit is {MAX_BYTES / 1e6:.0f}.",
                "Build a large input by repeating a few thousand random values, so it compresses.",
            )
        files.remove(folder.resolve())
    return size


def _require_replaceable(folder: Path, own: set[str]) -> None:
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if names and (_INDEX not in names or names - own):
        raise InputError(
            f"{folder} holds files that are not part of a GPU kit.",
            "Nothing was changed. Move them, or name another folder with --out.",
        )

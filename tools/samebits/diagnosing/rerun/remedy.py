"""What to do about a cause, from the manifests and from what the program had turned on."""

from typing import Any

from packaging.version import InvalidVersion, Version

from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.diagnosing.remedies import SERIAL_LOOP, SERIAL_MAP, SWITCH, how_to_get_patches
from samebits.diagnosing.rerun.diagnosis import Diagnosis
from samebits.diagnosing.rerun.runs import Run
from samebits.diagnosing.rerun.sources import Source
from samebits.model.patchset.op_status import op_status, patch_for_random_ops
from samebits.model.patchset.portable import PATCH
from samebits.model.patchset.series import find
from samebits.model.release.table import Release, release_of

_SWITCH = f"Set {SWITCH}"
_NO_FIX = "No fix is known"
_SEEDS = {
    "random": "Call random.seed(N)",
    "numpy": "Give every NumPy generator a fixed seed, and call np.random.seed(N)",
    "hash": "Set PYTHONHASHSEED=0, or sort the set",
    "clock": "Keep the clock out of seeds and results, and count steps in place of seconds",
}
_PINS = {
    "threads": "set TF_NUM_INTRAOP_THREADS and OMP_NUM_THREADS alike on every machine",
    "isa": "set ONEDNN_MAX_CPU_ISA=AVX2, and use one kind of processor",
    "onednn": "set TF_ENABLE_ONEDNN_OPTS alike on every machine",
}
_FAULTS = ("unseeded", "unordered", "parallel")


def remedy(project: Project, found: Diagnosis, run: Run) -> str | None:
    """None if no cause is known."""
    cause, about, release = found.cause, run.tensorflow, release_in(project, run)
    if cause is None or cause.is_from_outside:
        if cause and cause.kind == "data" and (suspect := dataset_suspect(run)):
            return _for_data(project, suspect, about, release)
        if found.unseeded or cause is None or cause.kind == "python":
            return ". ".join(dict.fromkeys(map(_seeding, found.unseeded))) or None
    if cause.event.op == "NonDeterministicInts":
        return "Make the generator with tf.random.Generator.from_seed(N)"
    if cause.kind == "unseeded-op":
        return "Call tf.random.set_seed(N) before that line"
    if cause.kind == "loop":
        patch = release and patch_for_random_ops(project, release, "loops")
        return SERIAL_LOOP + (f". {_by_patch(patch, about, release)}" if release and patch else "")
    if cause.kind == "race" and release:
        status = op_status(project, release, cause.event.op)
        if status.patch:
            return _by_patch(status.patch, about, release)
        if status.gaps and not status.is_fixed_upstream:
            return f"{_NO_FIX}. This op is nondeterministic {status.gaps[0].where}"
    if not about.get("is_on", True):
        return _SWITCH
    return _NO_FIX if cause.kind == "race" else None


def for_another_machine(project: Project, axis: str, found: Diagnosis, run: Run) -> str:
    release, pin = release_in(project, run), _PINS[axis]
    is_an_op = found.cause is not None and found.cause.kind != "python"
    if not (is_an_op and release and find(project, PATCH).manifest.covers(release)):
        return pin[0].upper() + pin[1:]
    how = "" if run.tensorflow["is_ours"] else f"{how_to_get_patches(release)}, and "
    return f"For portable mode, {how}set TF_DETERMINISM_PORTABLE=1. Or {pin}"


def dataset_suspect(run: Run) -> dict[str, Any] | None:
    """The first stage with no seed, or else with no order, or else with parallel draws."""
    about = run.tensorflow
    is_mended = "parallel-map-random" in about.get("active", ())
    notes = [one for one in run.notes("dataset") if not is_mended or one["fault"] != "parallel"]
    return min(notes, key=lambda note: _FAULTS.index(note["fault"]), default=None)


def release_in(project: Project, run: Run) -> Release | None:
    try:
        return release_of(project, Version(Version(run.tensorflow["version"]).public))
    except (KeyError, InvalidVersion, InputError):
        return None


def _for_data(
    project: Project, suspect: dict[str, Any], about: dict[str, Any], release: Release | None
) -> str:
    if suspect["fault"] == "unseeded":
        return "Call tf.random.set_seed(N) before the dataset is built"
    if suspect["fault"] == "unordered":
        return "Do not set deterministic=False"
    if not (release and (patch := patch_for_random_ops(project, release, "datasets"))):
        return SERIAL_MAP
    if about["is_ours"] or about["is_on"] or release.switch == "environment":
        return _by_patch(patch, about, release)
    return f"{_SWITCH}. That may make the map serial. {_build(patch, release)}"


def _by_patch(name: str, about: dict[str, Any], release: Release) -> str:
    if name in about.get("skipped", ()):
        return f"Remove {name} from TF_DETERMINISM_SKIP"
    if name in about.get("active", ()):
        return f"{_NO_FIX}. The {name} patch is active, but does not cover this call"
    if about["is_ours"] and not about["is_on"]:
        return _SWITCH
    build = _build(name, release)
    if about["is_ours"]:  # An add-on would not act beside a +det wheel.
        return f"The {name} patch fixes this: build and install a newer +det wheel or add-on"
    return build if about["is_on"] else f"{build}, and set {SWITCH}"


def _build(patch: str, release: Release) -> str:
    return f"The {patch} patch fixes this: {how_to_get_patches(release)}"


def _seeding(source: Source) -> str:
    if source.in_threads:
        return "Use one worker, or a generator for each item, as in default_rng([seed, index])"
    if source.has_changing_seed:
        return "Use the same seed in every run"
    return _SEEDS[source.name] + " in each worker, with a seed per task" * source.in_worker

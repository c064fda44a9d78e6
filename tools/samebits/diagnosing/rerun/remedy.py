"""What to do about a cause, from the manifests and from what the program had turned on."""

from typing import Any

from packaging.version import InvalidVersion, Version

from samebits.base.errors import InputError
from samebits.base.project import Project
from samebits.diagnosing.remedies import SWITCH, how_to_get_patches
from samebits.diagnosing.rerun.diagnosis import Diagnosis
from samebits.diagnosing.rerun.sources import Source
from samebits.model.patchset.op_status import op_status
from samebits.model.release.table import Release, release_of

_SWITCH = f"Set {SWITCH}"
_NO_FIX = "No fix is known"
_MAPS = "parallel-map-random"
_SEEDS = {
    "random": "Call random.seed(N)",
    "numpy": "Give every NumPy generator a seed, and call np.random.seed(N)",
    "hash": "Set PYTHONHASHSEED=0, or sort the set",
}


def remedy(project: Project, found: Diagnosis) -> str:
    cause = found.cause
    about = next(iter(found.runs[0].notes("tensorflow")), {})
    release = _release(project, about)
    seeding = ". ".join(dict.fromkeys(map(_seeding, found.unseeded)))
    if cause is None or cause.kind == "python":
        return seeding or f"{_NO_FIX}. Look for clocks, files, threads and other generators"
    if cause.kind == "unseeded-op":
        return "Call tf.random.set_seed(N) before that line"
    if cause.kind == "data":
        return seeding if Source("hash") in found.unseeded else _for_data(found, about, release)
    if cause.kind == "race" and release:
        status = op_status(project, release, cause.event.op)
        if status.patch:
            return _by_patch(status.patch, about, release)
        if status.gaps and not status.is_fixed_upstream:
            return f"{_NO_FIX}. This op is nondeterministic {status.gaps[0].where}"
    if not about.get("is_on", True):
        return _SWITCH
    return _NO_FIX if cause.kind == "race" else f"{_NO_FIX}. `samebits audit` may find the op"


def dataset_suspect(found: Diagnosis) -> dict[str, Any] | None:
    """The first dataset whose function has a random op that is unseeded, or else parallel."""
    notes = found.runs[0].notes("dataset")
    suspects = [note for note in notes if not note["seeded"] or note["parallel"]]
    return min(suspects, key=lambda note: note["seeded"], default=None)


def _for_data(found: Diagnosis, about: dict[str, Any], release: Release | None) -> str:
    suspect = dataset_suspect(found)
    if suspect and not suspect["seeded"]:
        return "Call tf.random.set_seed(N) before the dataset is built"
    if suspect and release:
        if about["is_ours"] or about["is_on"] or release.switch == "environment":
            return _by_patch(_MAPS, about, release)
        return f"{_SWITCH}. That may make the map serial. {_build(_MAPS, release)}"
    return "Give each shuffle a seed, and do not set deterministic=False"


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
    if source.has_changing_seed:
        return "Use the same seed in every run"
    return _SEEDS[source.name] + " in each worker, with a seed per task" * source.in_worker


def _release(project: Project, about: dict[str, Any]) -> Release | None:
    try:
        return release_of(project, Version(Version(about["version"]).public))
    except (KeyError, InvalidVersion, InputError):
        return None

"""The advice that `rerun` and `audit` share."""

from samebits.model.release.table import Release

SWITCH = "TF_DETERMINISTIC_OPS=1"
SERIAL_LOOP = "Pass parallel_iterations=1 to the loop"
SERIAL_MAP = "Leave out num_parallel_calls"


def how_to_get_patches(release: Release) -> str:
    """An add-on suits one release alone, so this names the whole version."""
    return f"install the add-on that `make addon TF={release.version}` builds"

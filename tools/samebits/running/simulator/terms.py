"""NVIDIA's terms may cover what the simulator does, so users are told, and can turn it off."""

import os

from samebits.base.errors import InputError

SETTING = "SAMEBITS_NO_SIMULATOR"
NOTICE = f"""\
The simulated GPU takes PTX from a wheel with cuobjdump, and compiles it for this CPU. NVIDIA's CUDA
license (section 1.2, item 8) forbids disassembling the SDK's output in order to translate it for a
platform that is not NVIDIA's, and that clause may cover this. To simulate nothing, stop now and set
{SETTING}=1. docs/licenses.md says more."""


def is_allowed() -> bool:
    """Any value that is not plainly a no turns it off."""
    return os.environ.get(SETTING, "").strip().lower() in ("", "0", "false", "no")


def require_allowed() -> None:
    if not is_allowed():
        raise InputError(f"This needs the simulated GPU, and {SETTING} turns that off.")

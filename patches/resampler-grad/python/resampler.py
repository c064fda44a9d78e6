"""Stock's kernels for the resampler are in a library of their own, which its module loads."""

import os

from . import library, refusal, switch


def on_library(path: str) -> None:
    if os.path.basename(path) == "_resampler_ops.so" and "resampler-grad" not in switch.skipped():
        try:
            library.override("samebits_override_resampler")
        except OSError as error:
            refusal.refuse(f"{error}. Set {switch.SKIP}=resampler-grad")

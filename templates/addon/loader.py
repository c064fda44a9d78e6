"""Starts the runtime, if this is the TensorFlow that its library was compiled against."""

import importlib.util
import json
import sys
from pathlib import Path
from typing import Any, Dict

from . import identity

# As in a +det wheel. AutoGraph leaves modules of such a name alone.
_RUNTIME = "tensorflow.python._samebits"
_HERE = Path(__file__).parent


def load(tensorflow: Any, is_late: bool) -> None:
    has_its_own = {_RUNTIME, "tensorflow_core.python._samebits"} & sys.modules.keys()
    # A folder or a program's own module may have that name.
    if has_its_own or "tensorflow.python" not in sys.modules:
        return
    runtime = _import_runtime()
    wanted, found = json.loads((_HERE / "identity.json").read_text()), identity.of(tensorflow)
    if found != wanted:
        runtime.refusal.refuse(_mismatch(wanted, found))
    elif is_late:
        runtime.refusal.refuse(
            "samebits_tensorflow was imported after TensorFlow. Restart Python and import it first"
        )
    else:
        runtime.start()


def _import_runtime() -> Any:
    spec: Any = importlib.util.spec_from_file_location(_RUNTIME, _HERE / "runtime" / "__init__.py")
    runtime = sys.modules[_RUNTIME] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(runtime)
    vars(sys.modules["tensorflow.python"])["_samebits"] = runtime
    return runtime


def _mismatch(wanted: Dict[str, str], found: Dict[str, str]) -> str:
    ours, theirs = wanted["version"], found["version"]
    if ours != theirs:
        return (
            f"the add-on samebits-tensorflow is for TensorFlow {ours}, and this is {theirs}. "
            f"Install the add-on that `make addon TF={theirs}` builds, or TensorFlow {ours}"
        )
    builds = [", ".join(one[n] for n in one if wanted[n] != found[n]) for one in (wanted, found)]
    return (
        f"the add-on samebits-tensorflow is for one build of TensorFlow {ours} ({builds[0]}), and "
        f"this is another ({builds[1]}). Install the add-on that `make addon FROM_WHEEL=FILE` "
        "builds from this TensorFlow's wheel"
    )

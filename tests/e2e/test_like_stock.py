"""Every patched op accepts and refuses what stock's kernel does, on calls spoiled in one place."""

import collections
import fnmatch
import re
import subprocess
from pathlib import Path

import numpy as np

from samebits.base.documents import load
from samebits.base.project import Project
from samebits.model.cases import catalog, functions
from samebits.model.cases.declaration import Declarations
from samebits.model.patchset.series import patches_for
from samebits.running.runner.inside import wire
from tests.support import NEWEST
from tests.wheels.harness import INSIDE, variables

RESHAPES = ("a leading axis", "a trailing axis", "flat")
# These differ from their Sub only in their arithmetic.
SAME_CHECKS = re.compile(r".*Scatter(Nd)?(Mul|Min|Max|Update)|ScatterDiv|(Resource)?ScatterNdAdd")
# What stock gives for these is undefined, so we refuse them or give zeros.
UNDEFINED = {
    "it indexes one tensor by another's sizes": [
        "ResizeBilinearGrad*/grads/*er along [03]",
        "ResizeBilinearGrad*/original_image/*er along [03]",
        "ResizeBilinearGrad*/*/empty along [03]",
        "ResourceScatter*/*/* along [12]",
    ],
    "of a vector of indices, it reads only the first": ["ScatterNdNonAliasingAdd/indices/flat"],
    "a window has no pixel": [
        "Dilation*/filter/empty along [01]",
        "Dilation*Filter/rates/99 at *",
        "Depthwise*/filter_sizes/0 at 0",
        "MaxPoolGrad*/ksize/0 at [12]",
    ],
    "it leaves the output unwritten": [
        "Depthwise*/input+out_backprop/empty along *",
        "Depthwise*/input+out_backprop/shorter along 0",  # It has one image.
        "DenseBincount binary_output/input/a * axis",
    ],
}


def smallest_calls(release):
    patches = [p for p in patches_for(Project.own(), release) if p.manifest.ops]
    found = collections.defaultdict(list)
    for case in catalog.of_patches(patches, release):
        if isinstance(case, catalog.CallCase) and case.dtype in ("float16", "float32"):
            flags = [name for name, value in case.attributes.items() if value is True]
            found[case.declared.op, *flags].append(case.arguments())
    for patch in patches:
        for one in load(patch.cases_path, Declarations).benchmarks:
            if "tiny" in one.shapes and (one.op,) in found:
                folder, sizes = patch.cases_path.parent, one.shapes["tiny"]
                drawn = functions.draw(folder, one.inputs, one.op, "float32", sizes)
                found[one.op,].append(drawn | one.attributes)
    return {
        " ".join(name): min(calls, key=lambda call: sum(np.size(value) for value in call.values()))
        for name, calls in found.items()
        if not SAME_CHECKS.fullmatch(name[0])
    }


def spoil_tensor(array):
    yield "a leading axis", array[None]
    yield "a trailing axis", array[..., None]
    yield "a scalar", np.resize(array, ())
    yield "one element", np.resize(array, 1)
    yield "no elements", np.resize(array, 0)
    if array.ndim > 1:
        yield "flat", array.ravel()
    for axis, size in enumerate(array.shape):
        for name, wanted in {"empty": 0, "shorter": size - 1, "longer": size + 1}.items():
            if size:
                yield f"{name} along {axis}", array.take(np.arange(wanted), axis, mode="wrap")
    if array.dtype.kind == "i" and array.size:
        for value in (-1, 0, 1000):
            for place in {0, array.size - 1}:
                changed = array.copy()
                changed.flat[place] = value
                yield f"{value} at {place}", changed


def spoil(value):
    if isinstance(value, np.ndarray):
        yield from spoil_tensor(value)
    elif isinstance(value, bool):
        yield "flipped", not value
    elif isinstance(value, int):
        yield from ((str(number), number) for number in (1, 17))
    elif isinstance(value, list) and isinstance(value[0], np.ndarray):
        yield from ((name, [*value[:-1], last]) for name, last in spoil_tensor(value[-1]))
    elif isinstance(value, list):
        for i in range(len(value)):
            for number in (0, 2, 99):
                yield f"{number} at {i}", [*value[:i], number, *value[i + 1 :]]
    elif value in ("SAME", "VALID"):
        yield "the other", "VALID" if value == "SAME" else "SAME"


def spoiled_calls(release):
    for op, call in smallest_calls(release).items():
        yield (op, "", "unspoiled"), call
        for name, value in call.items():
            for how, spoiled in spoil(value):
                yield (op, name, how), call | {name: spoiled}
        tensors = {k: v for k, v in call.items() if isinstance(v, np.ndarray)}
        # Shapes that must agree are changed together too.
        for shape in dict.fromkeys(v.shape for v in tensors.values()):
            alike = {k: dict(spoil_tensor(v)) for k, v in tensors.items() if v.shape == shape}
            for how in set.intersection(*map(set, alike.values())) if len(alike) > 1 else ():
                yield (op, "+".join(alike), how), call | {k: v[how] for k, v in alike.items()}


def outcomes(calls, folder, **sides):
    """For each side, a Python and its variables. They run at the same time."""
    with (folder / "calls").open("wb") as file:
        wire.send(file, [(op.split()[0], arguments) for (op, *_), arguments in calls.items()])
    running = {}
    for side, (python, settings) in sides.items():
        command = [python, INSIDE / "outcomes.py", folder / "calls", folder / side]
        env = variables(PYTHONPATH=Path(wire.__file__).parent, **settings)
        running[side] = subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL)
    for side, child in running.items():
        assert child.wait() == 0
        with (folder / side).open("rb") as file:
            yield dict(zip(calls, wire.receive(file, None), strict=True))


def agree(ours, stock):
    if isinstance(stock, str):
        return isinstance(ours, str) and ours != "crashed" and stock in (ours, "crashed")
    return not isinstance(ours, str) and all(
        a.shape == b.shape and np.allclose(a, b, 1e-2, 1e-2, equal_nan=True)
        for a, b in zip(ours, stock, strict=True)
    )


def differences(release, python, newest_python, folder):
    """With the switch off, a +det wheel is stock."""
    calls = dict(spoiled_calls(release))
    off = {"TF_ENABLE_ONEDNN_OPTS": 0}
    on = off | {"TF_DETERMINISTIC_OPS": 1}
    stock, ours = outcomes(calls, folder, stock=(python, off), ours=(python, on))
    assert not [key for key in calls if key[2] == "unspoiled" and isinstance(ours[key], str)]
    odd = {key: call for key, call in calls.items() if not agree(ours[key], stock[key])}
    # Old kernels check little, and read past their inputs. Where TensorFlow has since changed its
    # mind we may follow it, unless the old kernel had all the elements that it needed.
    (newest,) = outcomes(odd, folder, newest=(newest_python, off))
    for key in odd:
        is_sound = key[2] in RESHAPES and not isinstance(stock[key], str)
        if is_sound or not agree(ours[key], newest[key]):
            sides = (stock[key], newest[key], ours[key])
            yield key, [side if isinstance(side, str) else "accepted" for side in sides]


def test_spoiled_calls_have_stocks_outcome(installed, install, tmp_path):
    found = differences(installed.release, installed.python, install(NEWEST).python, tmp_path)
    excused = [pattern for patterns in UNDEFINED.values() for pattern in patterns]
    wrong = [
        f"{'/'.join(key)}: {sides}"
        for key, sides in found
        if "crashed" in sides[-1] or not any(fnmatch.fnmatch("/".join(key), p) for p in excused)
    ]
    assert not wrong, "\n".join(wrong)

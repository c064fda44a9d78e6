"""Times one large case: ours, with other tile sizes, stock's and PyTorch's."""

import hashlib
import statistics
from ctypes import c_float
from typing import Iterator, List

import numpy as np
import pytorch
from replay import POISON, CudaError, Gpu, Json, Replay, Step

HEAD_START_BYTES = 1 << 29
TIMED_RUNS = 25
RIVALS = {
    "stock": "Stock",
    "pytorch": "PyTorch",
    "halved": "Tiles halved",
    "doubled": "Tiles doubled",
}


def microseconds(gpu: Gpu, steps: List[Step]) -> List[float]:
    """The median time of each step, with a cold cache."""
    events = [gpu.handle("cuEventCreate", 0) for _ in range(len(steps) + 1)]
    rounds = []
    with gpu.memory(HEAD_START_BYTES) as head_start:
        for _ in range(TIMED_RUNS):
            # Keeps the GPU busy while Python queues the steps, so that Python is not timed.
            for _ in range(8):
                gpu.fill(head_start, 0, HEAD_START_BYTES)
            gpu.call("cuEventRecord", events[0], gpu.stream)
            for (_, step), event in zip(steps, events[1:]):
                step()
                gpu.call("cuEventRecord", event, gpu.stream)
            gpu.wait()
            spans = zip(events, events[1:])
            rounds.append([gpu.get(c_float, "cuEventElapsedTime", *span) for span in spans])
    return [1000 * statistics.median(times) for times in zip(*rounds)]


def enter(gpu: Gpu, found: Json, side: str, steps: List[Step]) -> None:
    """An event takes time too, so the whole is timed again with none between its steps."""
    names = [name for name, _ in steps]
    if gpu.is_simulated:
        found[side] = [(name, None) for name in names]
        return
    found[side] = list(zip(names, microseconds(gpu, steps)))
    (found["whole"][side],) = microseconds(gpu, [("", lambda: [step() for _, step in steps])])


def of_ours(gpu: Gpu, case: Json) -> Json:
    """Every tile size must give the CPU's bits."""
    found: Json = {"id": case["id"], "whole": {}, "failures": [], "notes": []}
    for side, plan in {"ours": case["plan"], **case["sweep"]}.items():
        try:
            with Replay(gpu, plan) as replay:
                if hashlib.sha256(replay.run(POISON)).hexdigest() != case["sha256"]:
                    raise CudaError("the result differs from the CPU's")
                enter(gpu, found, side, replay.steps)
        except CudaError as error:
            found["failures"].append(f"{case['id']}, {side}: {error}")
    return found


def add_rivals(gpu: Gpu, case: Json, found: Json) -> None:
    """A fault of theirs may leave the GPU unusable, so these come after all of ours."""

    def enter_if_close(side: str, result: bytes, steps: List[Step]) -> None:
        with Replay(gpu, case["plan"]) as replay:
            ours = np.frombuffer(replay.run(POISON), case["dtype"])
        theirs, bound = np.frombuffer(result, case["dtype"]), 1e-3 * abs(ours).max()
        if theirs.shape == ours.shape and np.allclose(theirs, ours, rtol=0, atol=bound):
            enter(gpu, found, side, steps)
        else:
            found["notes"].append(f"{side} was not timed: its result is far from ours")

    try:
        if case["stock"] is None:
            raise CudaError("its kernels could not be recorded")
        with Replay(gpu, case["stock"]) as replay:
            enter_if_close("stock", replay.run(0), replay.steps)
    except CudaError as error:
        found["notes"].append(f"stock was not timed: {error}")
    if case["arguments"] and not gpu.is_simulated:
        try:
            add = pytorch.index_add(case["op"], case["arguments"], f"cuda:{gpu.ordinal}")
            enter_if_close("pytorch", add().cpu().numpy().tobytes(), [("index_add", add)])
        except (ImportError, AssertionError, RuntimeError, CudaError) as error:
            found["notes"].append(f"pytorch was not timed: {error}")
    if speedup(found, "stock"):
        found["speedup"] = speedup(found, "stock")


def total(found: Json, side: str) -> float:
    return float(found["whole"].get(side, 0))


def speedup(found: Json, rival: str) -> float:
    """Zero if either was not timed."""
    return total(found, rival) / (total(found, "ours") or float("inf"))


def lines(found: Json) -> Iterator[str]:
    yield f"  {found['id']}"
    for side in ("ours", *RIVALS):
        for name, time in found.get(side, []):
            yield f"    {side:8}{name:46}" + ("ran" if time is None else f"{time:10.1f} us")
    for rival in ("stock", "pytorch"):
        if speedup(found, rival):
            yield f"    the patched op is {speedup(found, rival):.2f} times as fast as {rival}"
    for note in found["notes"]:
        yield f"    {note}"


def table(device: str, timings: List[Json]) -> Iterator[str]:
    """In Markdown."""
    rivals = [name for name in RIVALS if any(name in found for found in timings)]
    yield f"On {device}. Times are medians of {TIMED_RUNS} runs with a cold cache."
    yield "The last columns are other times divided by ours, so above 1 ours is faster."
    yield ""
    yield " | ".join(["| Op", "Shape", "Ours, us", *map(RIVALS.__getitem__, rivals)]) + " |"
    yield "|---" * (3 + len(rivals)) + "|"
    for found in timings:
        op, _, shape = found["id"].partition(",")
        numbers = [total(found, "ours"), *(speedup(found, name) for name in rivals)]
        cells = [f"{n:.2f}" if n and not found["failures"] else "" for n in numbers]
        yield " | ".join([f"| {op}", shape, *cells]) + " |"

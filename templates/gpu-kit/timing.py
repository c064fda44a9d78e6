"""Times one large case: ours, with other tile sizes, stock's and PyTorch's."""

import hashlib
import statistics
from ctypes import c_float
from typing import Iterator, List, Optional, Tuple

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

Times = List[Tuple[str, Optional[float]]]


def microseconds(gpu: Gpu, steps: List[Step]) -> Times:
    """The median time of each step, with a cold cache. A simulated GPU has none."""
    if gpu.is_simulated:
        return [(name, None) for name, _ in steps]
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
    medians = (1000 * statistics.median(times) for times in zip(*rounds))
    return [(name, median) for (name, _), median in zip(steps, medians)]


def of_ours(gpu: Gpu, case: Json) -> Tuple[Json, bytes]:
    """Also returns the result. Every tile size must give the CPU's bits."""
    found: Json = {"id": case["id"], "failures": [], "notes": []}
    result = b""
    for name, plan in {"ours": case["plan"], **case["sweep"]}.items():
        try:
            with Replay(gpu, plan) as replay:
                result = replay.run(POISON)
                found[name] = microseconds(gpu, replay.steps)
        except CudaError as error:
            found["failures"].append(f"{case['id']}, {name}: {error}")
            continue
        if hashlib.sha256(result).hexdigest() != case["sha256"]:
            found["failures"].append(f"{case['id']}, {name}: the result differs from the CPU's")
    return found, result


def measure(gpu: Gpu, case: Json) -> Json:
    found, ours = of_ours(gpu, case)
    if found["failures"]:
        return found
    wanted = np.frombuffer(ours, case["dtype"])

    def enter(name: str, result: bytes, steps: List[Step]) -> None:
        theirs = np.frombuffer(result, case["dtype"])
        bound = 1e-3 * abs(wanted).max()
        if theirs.shape == wanted.shape and np.allclose(theirs, wanted, rtol=0, atol=bound):
            found[name] = microseconds(gpu, steps)
        else:
            found["notes"].append(f"{name} was not timed: its result is far from ours")

    try:
        if case["stock"] is None:
            found["notes"].append("stock was not timed: its kernels could not be recorded")
        else:
            with Replay(gpu, case["stock"]) as replay:
                enter("stock", replay.run(0), replay.steps)
    except CudaError as error:
        found["notes"].append(f"stock was not timed: its PTX fails on this GPU: {error}")
    if case["arguments"] and not gpu.is_simulated:
        try:
            add = pytorch.index_add(case["op"], case["arguments"], f"cuda:{gpu.ordinal}")
            enter("pytorch", add().cpu().numpy().tobytes(), [("index_add", add)])
        except (ImportError, AssertionError, RuntimeError) as error:
            found["notes"].append(f"pytorch was not timed: {error}")
    if speedup(found, "stock"):
        found["speedup"] = speedup(found, "stock")
    return found


def total(found: Json, side: str) -> float:
    return sum(time or 0 for _, time in found.get(side, []))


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

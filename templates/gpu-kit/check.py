"""Checks a samebits wheel's GPU kernels on this machine. It needs only NumPy and a driver.

kit.json holds the kernel launches of each test case, and the SHA-256 of its result on the CPU.
This replays them from the shipped machine code, again from PTX, and under compute-sanitizer if that
is installed. Then it times each kernel beside stock's. The PTX in stock/ is from the official
TensorFlow wheel: copyright The TensorFlow Authors, under the Apache License 2.0.

Exit 0: every check passed. 1: a check failed. 3: there is no usable GPU, or a file is missing.
"""

import argparse
import contextlib
import ctypes
import gzip
import hashlib
import json
import os
import shutil
import statistics
import struct
import subprocess
import sys
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List, Optional, Tuple

import numpy as np

HERE = Path(__file__).resolve().parent
OLDEST_DRIVER = 12000
OLDEST_DRIVER_FOR_PTX = 12010
OLDEST_CAPABILITY = (5, 0)
SANITIZERS = ("memcheck", "racecheck", "synccheck")
HEAD_START_BYTES = 1 << 29
TIMED_RUNS = 25
POISON = 0xFFFFFFFF

Json = Dict[str, Any]
Step = Tuple[str, Callable[[], None]]


class CudaError(Exception):
    pass


class Gpu:
    def __init__(self, ordinal: int) -> None:
        try:
            self.cuda = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            raise CudaError(f"Could not load the NVIDIA driver: {error}") from None
        self.is_simulated = hasattr(self.cuda, "samebits_simulator_seed")
        self.call("cuInit", 0)
        self.driver = self.get(c_int, "cuDriverGetVersion")
        self.device = self.get(c_int, "cuDeviceGet", ordinal)
        self.capability = (self.attribute(75), self.attribute(76))
        self.multiprocessors = self.attribute(16)
        name = ctypes.create_string_buffer(256)
        self.call("cuDeviceGetName", name, len(name), self.device)
        self.name = name.value.decode()
        if self.driver < OLDEST_DRIVER:
            raise CudaError("The driver is too old. The minimum is CUDA 12.0 (driver 525).")
        if self.capability < OLDEST_CAPABILITY:
            raise CudaError("The GPU is too old. The minimum is compute capability 5.0.")
        self.call("cuCtxSetCurrent", self.handle("cuDevicePrimaryCtxRetain", self.device))
        self.stream = self.handle("cuStreamCreate", 0)
        self.modules: Dict[str, c_void_p] = {}

    def call(self, name: str, *arguments: object) -> None:
        code = getattr(self.cuda, name)(*arguments)
        if code != 0:
            text = c_char_p()
            self.cuda.cuGetErrorString(code, byref(text))
            raise CudaError(f"{name} gave error {code}: {(text.value or b'unknown').decode()}")

    def get(self, kind: Any, name: str, *arguments: object) -> Any:
        result = kind()
        self.call(name, byref(result), *arguments)
        return result.value

    def handle(self, name: str, *arguments: object) -> c_void_p:
        return c_void_p(self.get(c_void_p, name, *arguments))

    def attribute(self, number: int) -> int:
        return int(self.get(c_int, "cuDeviceGetAttribute", number, self.device))

    def function(self, module: str, name: str) -> c_void_p:
        if module not in self.modules:
            self.modules[module] = self.handle("cuModuleLoadData", (HERE / module).read_bytes())
        return self.handle("cuModuleGetFunction", self.modules[module], name.encode())

    @contextlib.contextmanager
    def memory(self, size: int) -> Iterator[int]:
        address = self.get(c_uint64, "cuMemAlloc_v2", c_size_t(size))
        try:
            yield address
        finally:
            self.cuda.cuMemFree_v2(c_uint64(address))

    def fill(self, address: int, pattern: int, size: int) -> None:
        if size % 4 == 0 and address % 4 == 0:
            name, count = "cuMemsetD32Async", size // 4
        else:
            name, count, pattern = "cuMemsetD8Async", size, pattern & 0xFF
        self.call(name, c_uint64(address), c_uint(pattern), c_size_t(count), self.stream)

    def copy(self, direction: str, to: object, source: object, size: int) -> None:
        self.call(f"cuMemcpy{direction}Async_v2", to, source, c_size_t(size), self.stream)

    def wait(self) -> None:
        self.call("cuStreamSynchronize", self.stream)


class Replay(contextlib.ExitStack):
    """One plan, with its buffers on the GPU."""

    def __init__(self, gpu: Gpu, plan: Json) -> None:
        super().__init__()
        self.gpu, self.plan = gpu, plan
        self.buffers = [self.enter_context(gpu.memory(size)) for size in plan["buffers"]]
        self.uploads = [
            (self.address(step["to"]), gzip.decompress((HERE / step["file"]).read_bytes()))
            for step in plan["steps"]
            if step["do"] == "upload"
        ]
        self.steps = [self.prepare(step) for step in plan["steps"] if step["do"] != "upload"]

    def address(self, place: List[int]) -> c_uint64:
        return c_uint64(self.buffers[place[0]] + place[1])

    def prepare(self, step: Json) -> Step:
        gpu = self.gpu
        if step["do"] == "fill":
            to = self.address(step["to"]).value
            return "fill", lambda: gpu.fill(to, step["pattern"], step["size"])
        if step["do"] == "copy":
            ends = self.address(step["to"]), self.address(step["from"])
            return "copy", lambda: gpu.copy("DtoD", *ends, step["size"])
        values = [ctypes.create_string_buffer(bytes.fromhex(text)) for text in step["arguments"]]
        for index, at, *place in step["pointers"]:
            struct.pack_into("Q", values[index], at, self.address(place).value)
        arguments = (c_void_p * len(values))(*(ctypes.cast(value, c_void_p) for value in values))
        self.callback(values.clear)  # They must live as long as the pointers to them.
        blocks, *rest = step["grid"]
        blocks *= gpu.multiprocessors if step["grid_is_per_multiprocessor"] else 1
        call = [gpu.function(step["module"], step["kernel"]), blocks, *rest, *step["block"]]
        call += [step["shared"], gpu.stream, arguments, None]
        return step["label"], lambda: gpu.call("cuLaunchKernel", *call)

    def run(self, poison: int) -> bytes:
        for address, size in zip(self.buffers, self.plan["buffers"]):
            self.gpu.fill(address, poison, size)
        for to, data in self.uploads:
            self.gpu.copy("HtoD", to, data, len(data))
        for _, step in self.steps:
            step()
        result = ctypes.create_string_buffer(self.plan["result"]["size"])
        self.gpu.copy("DtoH", result, self.address(self.plan["result"]["from"]), len(result))
        self.gpu.wait()
        return result.raw

    def microseconds(self) -> List[Tuple[str, Optional[float]]]:
        """The median time of each step, with a cold cache. A simulated GPU has none."""
        if self.gpu.is_simulated:
            return [(name, None) for name, _ in self.steps]
        gpu = self.gpu
        events = [gpu.handle("cuEventCreate", 0) for _ in range(len(self.steps) + 1)]
        rounds = []
        with gpu.memory(HEAD_START_BYTES) as head_start:
            for _ in range(TIMED_RUNS):
                # Keeps the GPU busy while Python queues the steps, so that Python is not timed.
                for _ in range(8):
                    gpu.fill(head_start, 0, HEAD_START_BYTES)
                gpu.call("cuEventRecord", events[0], gpu.stream)
                for (_, step), event in zip(self.steps, events[1:]):
                    step()
                    gpu.call("cuEventRecord", event, gpu.stream)
                gpu.wait()
                spans = zip(events, events[1:])
                rounds.append([gpu.get(c_float, "cuEventElapsedTime", *span) for span in spans])
        medians = (1000 * statistics.median(times) for times in zip(*rounds))
        return [(name, median) for (name, _), median in zip(self.steps, medians)]


def wrong_bits(gpu: Gpu, cases: List[Json], reruns: int) -> List[str]:
    failures: List[str] = []
    for case in cases:
        try:
            with Replay(gpu, case["plan"]) as replay:
                digests = [hashlib.sha256(replay.run(POISON)).hexdigest() for _ in range(reruns)]
        except CudaError as error:  # Most leave the context unusable.
            return [*failures, f"{case['id']}: {error}"]
        wrong = reruns - digests.count(case["sha256"])
        if wrong:
            failures.append(f"{case['id']}: {wrong} of {reruns} runs differ from the CPU's result")
    return failures


def timing(gpu: Gpu, case: Json) -> Json:
    found: Json = {"id": case["id"], "failures": []}
    try:
        with Replay(gpu, case["plan"]) as replay:
            ours = replay.run(POISON)
            found["ours"] = replay.microseconds()
    except CudaError as error:
        return {**found, "failures": [f"{case['id']}: {error}"]}
    if hashlib.sha256(ours).hexdigest() != case["sha256"]:
        return {**found, "failures": [f"{case['id']}: the result differs from the CPU's"]}

    try:
        with Replay(gpu, case["stock"]) as replay:
            theirs = np.frombuffer(replay.run(0), case["dtype"])
            times = replay.microseconds()
    except CudaError as error:
        return {**found, "note": f"stock was not timed: its PTX fails on this GPU: {error}"}
    wanted = np.frombuffer(ours, case["dtype"])
    if not np.allclose(theirs, wanted, rtol=0, atol=1e-3 * abs(wanted).max()):
        return {**found, "note": "stock was not timed: its result is far from ours"}
    found["stock"] = times
    if not gpu.is_simulated:
        found["speedup"] = sum(t for _, t in found["stock"]) / sum(t for _, t in found["ours"])
    return found


def show_timing(found: Json) -> None:
    print(f"  {found['id']}")
    for side in ("ours", "stock"):
        for name, time in found.get(side, []):
            print(f"    {side:6}{name:46}" + ("ran" if time is None else f"{time:10.1f} us"))
    if "speedup" in found:
        print(f"    the patched op is {found['speedup']:.2f} times as fast as stock")
    if "note" in found:
        print(f"    {found['note']}")


def in_child(options: Any, prefix: List[str], **variables: str) -> List[str]:
    """The bits check, in a process of its own. Returns its last lines if it fails."""
    command = [*prefix, sys.executable, __file__, "--bits-only", "--reruns=1"]
    command.append(f"--gpu={options.gpu}")
    output = subprocess.run(
        command, env={**os.environ, **variables}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    lines = output.stdout.decode(errors="replace").splitlines()[-12:]
    return [] if output.returncode == 0 else [*lines, f"exit {output.returncode}"]


def check(gpu: Gpu, kit: Json, options: Any) -> Json:
    checks: Dict[str, Optional[List[str]]] = {}

    def record(name: str, failures: Optional[List[str]], skipped: str = "") -> None:
        checks[name] = failures
        print(f"{name}: {skipped if failures is None else 'FAILED' if failures else 'ok'}")
        print("".join(f"  {line}\n" for line in failures or []), end="", flush=True)

    reruns = options.reruns or (2 if gpu.is_simulated else 20)
    cases = kit["checks"]
    record(f"bits of {len(cases)} cases, {reruns} runs each", wrong_bits(gpu, cases, reruns))
    if options.bits_only:
        return {"checks": checks}
    can_jit = gpu.driver >= OLDEST_DRIVER_FOR_PTX
    jit = {"CUDA_FORCE_PTX_JIT": "1", "CUDA_CACHE_DISABLE": "1"}
    failures = in_child(options, [], **jit) if can_jit else None
    record("bits from PTX, by JIT", failures, skipped="not run: it needs a CUDA 12.1 driver")

    search = os.pathsep.join([*os.get_exec_path(), "/usr/local/cuda/bin"])
    sanitizer = shutil.which("compute-sanitizer", path=search)
    for tool in SANITIZERS:
        flags = ["--tool", tool, "--error-exitcode", "1"]
        failures = in_child(options, [sanitizer, *flags]) if sanitizer else None
        record(f"compute-sanitizer {tool}", failures, skipped="not run: it is not installed")

    timings = [timing(gpu, case) for case in kit["timings"]]
    record("bits at full size", [line for found in timings for line in found["failures"]])
    print("Not timed: the GPU is simulated." if gpu.is_simulated else "Median times, cold cache:")
    for found in timings:
        show_timing(found)
    return {"checks": checks, "timings": timings}


def report(gpu: Gpu, kit: Json, options: Any) -> int:
    device = {
        "kind": "simulated" if gpu.is_simulated else "real",
        "name": gpu.name,
        "compute_capability": "{}.{}".format(*gpu.capability),
        "driver_cuda": f"{gpu.driver // 1000}.{gpu.driver % 1000 // 10}",
    }
    print(kit["wheel"]["filename"])
    about = "{name} ({kind}), compute capability {compute_capability}, CUDA {driver_cuda}"
    print(about.format(**device))
    results = check(gpu, kit, options)
    if options.json:
        stored = {"format": 1, "wheel": kit["wheel"], "device": device, **results}
        with options.json as file:
            json.dump(stored, file, indent=2)
    return 1 if any(results["checks"].values()) else 0


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--gpu", type=int, default=0, help="which GPU to use (default: 0)")
    parser.add_argument(
        "--reruns", type=int, choices=range(1, 10001), metavar="N", help="per case (default: 20)"
    )
    parser.add_argument("--bits-only", action="store_true", help="skip PTX, sanitizers and timing")
    parser.add_argument("--json", type=argparse.FileType("w"), help="write the results here")
    options = parser.parse_args()
    try:
        return report(Gpu(options.gpu), json.loads((HERE / "kit.json").read_text()), options)
    except (CudaError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 3


if __name__ == "__main__":
    sys.exit(main())

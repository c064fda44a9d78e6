"""Checks a samebits wheel's GPU kernels on this machine. It needs only NumPy and a driver.

kit.json holds the kernel launches of each test case, and the SHA-256 of its result on the CPU.
This replays them from the shipped machine code, again from PTX, and under compute-sanitizer if that
is installed. Then it times each op beside stock's and PyTorch's. The PTX in stock/ is from the
official TensorFlow wheel: copyright The TensorFlow Authors, under the Apache License 2.0.

Exit 0: every check passed. 1: a check failed. 3: there is no usable GPU, or a file is missing.
"""

import argparse
import fnmatch
import hashlib
import json
import os
import shutil
import subprocess
import sys
from typing import Any, Dict, List, Optional

import timing
from replay import HERE, POISON, CudaError, Gpu, Json, Replay

OLDEST_DRIVER_FOR_PTX = 12010
SANITIZERS = ("memcheck", "racecheck", "synccheck")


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


def in_child(options: Any, prefix: List[str], **variables: str) -> List[str]:
    """The bits check, in a process of its own. Returns its last lines if it fails."""
    command = [*prefix, sys.executable, __file__, "--bits-only", "--reruns=1"]
    command += [f"--gpu={options.gpu}", f"--only={options.only}"]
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

    timings = [timing.of_ours(gpu, case) for case in kit["timings"]]
    record("bits at full size", [line for found in timings for line in found["failures"]])
    print("Not timed: the GPU is simulated." if gpu.is_simulated else "Median times, cold cache:")
    for case, found in zip(kit["timings"], timings):
        if not found["failures"]:
            timing.add_rivals(gpu, case, found)
        print("\n".join(timing.lines(found)), flush=True)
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
    if options.table:
        with options.table as file:
            rows = timing.table(about.format(**device), results.get("timings", []))
            file.writelines(f"{row}\n" for row in rows)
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
    parser.add_argument("--table", type=argparse.FileType("w"), help="write the times as Markdown")
    parser.add_argument("--only", default="*", metavar="GLOB", help="the cases, such as 'AddN,*'")
    options = parser.parse_args()
    try:
        kit = json.loads((HERE / "kit.json").read_text())
        for kind in ("checks", "timings"):
            kit[kind] = [case for case in kit[kind] if fnmatch.fnmatch(case["id"], options.only)]
        if not kit["checks"] + kit["timings"]:
            parser.error(f"no case matches {options.only!r}")
        return report(Gpu(options.gpu), kit, options)
    except (CudaError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 3


if __name__ == "__main__":
    sys.exit(main())

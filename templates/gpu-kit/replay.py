"""Replays recorded kernel launches through the CUDA driver."""

import contextlib
import ctypes
import lzma
import struct
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List, Tuple

HERE = Path(__file__).resolve().parent
OLDEST_DRIVER = 12000
OLDEST_CAPABILITY = (5, 0)
SHIFT = 256
POISON = 0xFFFFFFFF

Json = Dict[str, Any]
Step = Tuple[str, Callable[[], object]]


def read(name: str) -> bytes:
    return lzma.decompress((HERE / name).read_bytes())


def load(stored: Json) -> bytes:
    """A large input is one period, repeated."""
    period = read(stored["file"])
    whole: bytes = period * (stored["size"] // len(period) + 1)
    return whole[: stored["size"]]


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
        self.ordinal = ordinal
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
            self.modules[module] = self.handle("cuModuleLoadData", read(module))
        return self.handle("cuModuleGetFunction", self.modules[module], name.encode())

    @contextlib.contextmanager
    def memory(self, size: int) -> Iterator[int]:
        """The shift shows on the simulator too if a number was recorded as a pointer."""
        address = self.get(c_uint64, "cuMemAlloc_v2", c_size_t(SHIFT + size))
        try:
            yield address + SHIFT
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
            (self.address(step["to"]), load(step))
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

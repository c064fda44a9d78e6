"""Launches kernels through the CUDA driver's interface: pickles in, and pickles out."""

import ctypes
import pickle
import sys
from ctypes import byref, c_size_t, c_uint64, c_void_p

import numpy as np

cuda = ctypes.CDLL("libcuda.so.1")


def use(device):
    context = c_void_p()
    assert cuda.cuDevicePrimaryCtxRetain(byref(context), device) == 0
    assert cuda.cuCtxSetCurrent(context) == 0


def launch(
    image, name, arguments, grid=1, block=1, shared=0, fresh=False, mistake=None, counted=False
):
    """Returns the arrays as the kernel left them, or the counts, or the launch's error code."""
    arrays = [np.array(value) for value in arguments]
    use(1 if mistake == "memory of another gpu" else 0)
    values = [c_uint64(0 if array.ndim else int(array)) for array in arrays]
    buffers = [(value, array) for value, array in zip(values, arrays, strict=True) if array.ndim]
    for address, array in buffers:
        size, host = c_size_t(array.nbytes), c_void_p(array.ctypes.data)
        assert cuda.cuMemAlloc_v2(byref(address), size) == 0
        if not fresh:
            assert cuda.cuMemcpyHtoDAsync_v2(address, host, size, None) == 0
        if mistake == "freed memory":
            assert cuda.cuMemFree_v2(address) == 0
        if mistake == "host memory":
            address.value = host.value
        if mistake == "read by the host":
            ctypes.string_at(address.value, 1)

    use(1 if mistake == "stream of another gpu" else 0)
    stream = c_void_p()
    assert cuda.cuStreamCreate(byref(stream), 0) == 0
    use(1 if mistake == "module of another gpu" else 0)
    module, function = c_void_p(), c_void_p()
    assert cuda.cuModuleLoadData(byref(module), image) == 0
    assert cuda.cuModuleGetFunction(byref(function), module, name.encode()) == 0
    use(0)
    pointers = (c_void_p * len(values))(*map(ctypes.addressof, values))
    if counted:
        cuda.samebits_simulator_start_counting()
    if error := cuda.cuLaunchKernel(
        function, grid, 1, 1, block, 1, 1, shared, stream, pointers, None
    ):
        return error
    for address, array in buffers:
        host = c_void_p(array.ctypes.data)
        assert cuda.cuMemcpyDtoHAsync_v2(host, address, c_size_t(array.nbytes), None) == 0
    if counted:
        counts = (c_uint64 * 5)()
        cuda.samebits_simulator_stop_counting(counts)
        return list(counts)
    return [array for _, array in buffers]


pickle.dump([launch(**request) for request in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)

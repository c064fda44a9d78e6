"""A stand-in CUDA driver that runs a wheel's PTX on the CPU, in shuffled schedules.

`native/` is the driver. At a kernel's first launch it calls `translator`, which turns the PTX into
C++ and compiles it. None of this ever enters a wheel.
"""

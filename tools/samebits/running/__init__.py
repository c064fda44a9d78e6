"""Runs code in a wheel's environment, on the CPU or the simulated GPU."""

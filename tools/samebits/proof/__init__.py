"""Installs a new wheel, and proves that its own kernels are the ones that run."""

"""Measures a wheel's patched ops beside stock's."""

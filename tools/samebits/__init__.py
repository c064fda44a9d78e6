"""Builds TensorFlow wheels whose training repeats bit for bit.

The command line is the public interface. Everything importable here is internal.
"""

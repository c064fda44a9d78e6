"""Errors, files, processes, the cache and the toolchains. Nothing here knows of TensorFlow."""

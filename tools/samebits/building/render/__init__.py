"""Turns manifests and templates into the exact text that a release gets."""

"""Patches as their manifests describe them, and which ones a release takes."""

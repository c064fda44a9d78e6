"""Releases, patches and cases, as frozen values, and their loading."""

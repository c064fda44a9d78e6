"""Installs a wheel in an environment of its own, and runs ops there. tools/ never imports it."""

"""Runs in the wheel's Python."""

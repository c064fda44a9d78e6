"""Runs a user's program several times, and finds where the runs part."""

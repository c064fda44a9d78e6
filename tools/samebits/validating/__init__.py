"""Tests and times a wheel, and reports the results."""

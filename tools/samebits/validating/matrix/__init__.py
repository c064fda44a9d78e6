"""Decides whether a wheel repeats: plans cells, runs them on it and on stock, and judges."""

"""Finds why a user's program or model does not repeat."""

"""Publishes wheels, and prepares pull requests."""

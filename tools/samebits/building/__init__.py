"""Renders the patches, applies them, and makes a wheel."""

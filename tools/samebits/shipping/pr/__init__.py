"""Internal: turns one patch into a pull request for upstream, and sends it."""

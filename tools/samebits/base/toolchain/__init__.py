"""The locked programs that samebits installs for itself."""

"""Scripts for the wheel's own Python, which may be 3.7. They cannot import samebits."""

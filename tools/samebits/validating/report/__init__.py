"""What a matrix found: the stored format, and the ways to show it."""

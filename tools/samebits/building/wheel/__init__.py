"""Makes the +det wheel out of the stock wheel, the patched sources and the library."""

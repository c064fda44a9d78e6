"""Makes the +det wheel or the add-on, out of the patched sources and the library."""

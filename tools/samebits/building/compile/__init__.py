"""Compiles a patched tree into one library, and checks what came out."""

"""Goes on the PYTHONPATH of a watched program, whose Python may be as old as 3.7."""

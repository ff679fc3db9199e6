"""Entries and search paths as URLClassPath has them, with each entry's symbol index."""

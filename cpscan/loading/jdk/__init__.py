"""A JDK's layout, read from its files."""

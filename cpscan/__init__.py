"""Inspect a JVM classpath."""

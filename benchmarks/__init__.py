"""Benchmarks of speed and accuracy, on published programs and against other tools."""

"""Time and memory of whole processes, side by side."""

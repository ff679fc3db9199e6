"""From an error that a JVM threw to a diagnosis."""

"""The use cases that the command line and `import cpscan` offer."""

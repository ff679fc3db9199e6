"""What frameworks run that no code calls. The facts are data, in rules/frameworks."""

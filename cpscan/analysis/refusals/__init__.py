"""Finding the refusals that the rule pack knows, and judging whether an entry point meets them."""

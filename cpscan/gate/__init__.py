"""Policy, ignores, bans and the baseline: from findings to a verdict."""

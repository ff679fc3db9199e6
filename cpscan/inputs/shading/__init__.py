"""A class path as maven-shade-plugin or Shadow merges it into one jar."""

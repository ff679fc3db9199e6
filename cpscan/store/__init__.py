"""The summary of each entry's classes: made by workers, and kept in a cache on disk."""

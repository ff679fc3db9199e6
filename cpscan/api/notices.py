"""Advice that is given once, and not on every run."""

from cpscan.store.cache import Cache


def is_first_time(topic: str) -> bool:
    return Cache().mark(f"notice {topic}")

"""Finds the nearest version that serves, in few rounds of few downloads."""

from collections.abc import Callable, Sequence

# A run of the build tool costs more than a download.
JARS_AT_ONCE, POMS_AT_ONCE = 4, 12


def first_serving(
    versions: Sequence[str],
    fetch: Callable[[list[str]], None],
    serves: Callable[[str], bool],
    at_once: int = JARS_AT_ONCE,
) -> int | None:
    """Its position in `versions`, which go from near to far. It is taken that those beyond it serve too."""
    start, end, found = 0, len(versions), None
    while start < end:
        count = min(at_once, end - start)
        samples = [start + (end - start) * (number + 1) // count - 1 for number in range(count)]
        if found is not None and end - start > count:
            samples = [start + (end - start) * (number + 1) // (count + 1) for number in range(count)]
        fetch([versions[at] for at in samples])
        for at in samples:
            if serves(versions[at]):
                found = end = at
                break
            start = at + 1
    return found

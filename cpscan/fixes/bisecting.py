"""Finds the nearest version that serves, in few rounds of few downloads."""

from collections.abc import Callable, Sequence

_AT_ONCE = 4  # a run of the build tool costs more than a download


def first_serving(
    versions: Sequence[str], fetch: Callable[[list[str]], None], serves: Callable[[str], bool]
) -> int | None:
    """Its position in `versions`, which go from near to far. It is taken that those beyond it serve too."""
    start, end, found = 0, len(versions), None
    while start < end:
        count = min(_AT_ONCE, end - start)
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

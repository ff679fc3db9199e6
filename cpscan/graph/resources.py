"""Resources of which a loader sees several copies that differ."""

import hashlib
from collections.abc import Callable

from cpscan.formats.names import SERVICES
from cpscan.loading.engine import Engine
from cpscan.loading.entries import Entry
from cpscan.loading.search_path import PlacedEntry


def content_digest(entry: Entry, name: str) -> bytes:
    """Equal for copies that differ only in their line ends."""
    return hashlib.sha256(entry.read_resource(name).replace(b"\r\n", b"\n")).digest()


def differing_resources(
    engine: Engine, is_expected: Callable[[str], object], digest: Callable[[Entry, str], bytes]
) -> dict[tuple[PlacedEntry, ...], list[str]]:
    """The names, by the entries that hold them in search order. Those that are expected to repeat are not read."""
    parents = {loader.parent for loader in engine.loaders.values()}
    leaves = [loader for loader in engine.loaders.values() if loader not in parents]
    found: dict[tuple[PlacedEntry, ...], list[str]] = {}
    for name, holders in sorted(_repeated(engine).items()):
        if name.startswith(SERVICES) or is_expected(name):
            continue
        if len({digest(entry, name) for entry in holders}) == 1:
            continue
        searches = (engine.get_resources(leaf, name, among=holders) for leaf in leaves)
        for places in dict.fromkeys(tuple(place for place in search if not place.jdk) for search in searches):
            if len({digest(place.entry, name) for place in places}) > 1:
                found.setdefault(places, []).append(name)
    return found


def _repeated(engine: Engine) -> dict[str, set[Entry]]:
    """The resources that several entries hold, each with those entries."""
    entries = {place.entry for place in engine.places}
    seen: set[str] = set()
    repeated: set[str] = set()
    for entry in entries:
        repeated.update(seen.intersection(entry.resources))
        seen.update(entry.resources)
    holders: dict[str, set[Entry]] = {}
    for entry in entries:
        for name in repeated.intersection(entry.resources):
            holders.setdefault(name, set()).add(entry)
    return holders

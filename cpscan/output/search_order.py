"""The loaders of a classpath in the order in which they are searched."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from cpscan.model.report import Classpath, EntryInfo, LoaderInfo

_OF_THE_JDK = ("boot", "ext", "platform")


def search_orders(classpath: Classpath) -> dict[str, list[LoaderInfo]]:
    """One order for each loader that has no child: an application, a WAR or a plugin."""
    loaders = {loader.name: loader for loader in classpath.loaders}
    parents = {loader.parent for loader in classpath.loaders}
    return {name: _order(loader, loaders) for name, loader in loaders.items() if name not in parents}


def _order(loader: LoaderInfo, loaders: Mapping[str, LoaderInfo]) -> list[LoaderInfo]:
    above = _order(loaders[loader.parent], loaders) if loader.parent else []
    if loader.delegation == "parent-first":
        return [*above, loader]
    first = [other for other in above if other.name in _OF_THE_JDK and loader.delegation == "webapp"]
    return [*first, loader, *(other for other in above if other not in first)]


def runs(loader: LoaderInfo) -> Iterator[tuple[str | None, list[tuple[int, EntryInfo]]]]:
    """Its entries with their positions, in runs. A run with a label, such as `lib/*`, has no guaranteed order."""
    entries = (entry for entry in loader.entries if not entry.path.startswith("jrt:"))
    for label, run in groupby(enumerate(entries, 1), lambda numbered: numbered[1].unordered):
        yield label, list(run)

"""The loaders of a classpath in the order in which they are searched."""

from collections.abc import Iterator
from itertools import groupby

from cpscan.model.report import Classpath, LoaderInfo, ReportedEntry


def search_orders(classpath: Classpath) -> dict[str, list[LoaderInfo]]:
    """One order for each loader that has no child: an application, a WAR or a plugin."""
    loaders = {loader.name: loader for loader in classpath.loaders}
    parents = {loader.parent for loader in classpath.loaders}
    leaves = (loader for loader in classpath.loaders if loader.name not in parents)
    return {leaf.name: [loaders[name] for name in leaf.search_order] for leaf in leaves}


def runs(loader: LoaderInfo) -> Iterator[tuple[str | None, list[tuple[int, ReportedEntry]]]]:
    """Its entries with their positions, in runs. A run with a label, such as `lib/*`, has no guaranteed order."""
    entries = (entry for entry in loader.entries if not entry.path.startswith("jrt:"))
    for label, run in groupby(enumerate(entries, 1), lambda numbered: numbered[1].unordered):
        yield label, list(run)

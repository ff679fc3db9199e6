"""What has been read from entries, kept for every launch that shares them."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import TYPE_CHECKING

from cpscan.analysis.class_table import Platform
from cpscan.analysis.descriptors import names_in_descriptors
from cpscan.analysis.hints import Hints
from cpscan.graph.comparisons import Comparisons
from cpscan.graph.resources import content_digest
from cpscan.loading.engine import Engine
from cpscan.loading.scanner import Scanner
from cpscan.loading.search_path import PlacedEntry
from cpscan.loading.services import service_files
from cpscan.store.cache import Cache
from cpscan.store.summaries import Progress, SummaryStore

if TYPE_CHECKING:
    from cpscan.analysis.poms import Poms


class EntryCache:
    """The modules of a build and the what-ifs of a launch have most of their entries in common."""

    def __init__(self, scanner: Scanner, *, on_disk: bool, progress: Progress | None = None) -> None:
        self.scanner = scanner
        self.platform = Platform()
        self._on_disk = on_disk
        self._progress = progress
        self._service_files = cache(service_files)
        self.names_in_descriptors = cache(names_in_descriptors)
        self.content_digest = cache(content_digest)

    @cached_property
    def _cache(self) -> Cache | None:
        return Cache() if self._on_disk else None

    @cached_property
    def store(self) -> SummaryStore:
        return SummaryStore(self._cache, self._progress)

    @cached_property
    def hints(self) -> Hints:
        return Hints(self._cache)

    @cached_property
    def comparisons(self) -> Comparisons:
        return Comparisons(self._cache)

    @cached_property
    def poms(self) -> "Poms":
        from cpscan.analysis.poms import Poms  # slow to import, and only linking needs it

        return Poms()

    def read_classes(self, engines: Iterable[Engine]) -> None:
        """Summarise every class of these launches, on all cores. Damaged classes are known only after this."""
        self.store.load([place.entry for place in engine.places] for engine in engines)

    def services_of(self, place: PlacedEntry) -> dict[str, tuple[str, ...]]:
        """The providers of each service: those that a module declares, then those that service files list."""
        listed = dict(self._service_files(place.entry))
        for service, declared in place.module.provides.items() if place.module else ():
            listed[service] = tuple(dict.fromkeys(declared + listed.get(service, ())))
        return listed

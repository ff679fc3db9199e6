"""The providers of each service, as the loader that looks them up finds them."""

from functools import cached_property
from typing import NamedTuple

from cpscan.analysis.class_table import ClassTable
from cpscan.analysis.entry_cache import EntryCache
from cpscan.analysis.frameworks.rules import shipped_rules
from cpscan.core.hashing import hash_text
from cpscan.formats.names import binary_name, package_of
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import PlacedEntry


class Provider(NamedTuple):
    service: str
    name: str
    place: PlacedEntry  # the entry that lists it
    class_: int | None  # as `ClassTable.find` gives it

    def __str__(self) -> str:
        return f"{binary_name(self.service)}: Provider {binary_name(self.name)}"


class Providers:
    def __init__(self, table: ClassTable, entry_cache: EntryCache) -> None:
        self._table = table
        self._engine = table.engine
        self._contexts: dict[str, Loader] = {}
        self.by_service: dict[str, list[Provider]] = {}
        for place in self._engine.places:
            for service, names in entry_cache.services_of(place).items():
                listed = (Provider(service, name, place, table.find(self.context_of(place), name)) for name in names)
                self.by_service.setdefault(service, []).extend(listed)
        self.services = {hash_text(service): service for service in self.by_service}

    def context_of(self, place: PlacedEntry) -> Loader:
        """The thread's context loader, which code in this entry looks providers up with: the running program's."""
        if place.loader not in self._contexts:
            own = self._engine.loaders[place.loader]
            application = self._engine.loader(None)
            launched = [loader for loader in (application, *self._engine.loaders.values()) if loader.spec.main]
            self._contexts[place.loader] = next((x for x in launched or [application] if own in x.lineage), own)
        return self._contexts[place.loader]

    def seen_by(self, user: int, service: int) -> list[Provider]:
        """The loader that finds the listings also loads the providers, wherever they are listed."""
        loader = self.context_of(self._table.place_of(user))
        listed = (
            x for x in self.by_service[self.services[service]] if self._engine.is_ancestor(x.place.loader, loader.name)
        )
        return [provider._replace(class_=self._table.find(loader, provider.name)) for provider in listed]

    def classes_seen_by(self, user: int, service: int) -> list[int]:
        return [provider.class_ for provider in self.seen_by(user, service) if provider.class_ is not None]

    @cached_property
    def for_the_jdk(self) -> dict[int, list[int]]:
        """By the hash of a JDK package, the providers of its services and of those in its `spi` package."""
        found: dict[int, list[int]] = {}
        first_only = {service for lookup in shipped_rules().lookup for service in lookup.services}
        for service, listed in self.by_service.items():
            providers = listed[:1] if binary_name(service) in first_only else listed
            if (place := self._engine.find(self._engine.loader(None), service)) and place.jdk:
                for package in {package_of(service), package_of(service).removesuffix("/spi")}:
                    found.setdefault(hash_text(f"{package}/"), []).extend(
                        x.class_ for x in providers if x.class_ is not None
                    )
        return found

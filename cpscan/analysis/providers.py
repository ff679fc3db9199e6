"""The providers of each service, and what ServiceLoader would throw for one that it cannot create."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from cpscan.analysis.classes import MISSING
from cpscan.analysis.entry_cache import EntryCache
from cpscan.analysis.reach import CONSTRUCTOR
from cpscan.analysis.resolution import Resolver
from cpscan.formats.classfile import ABSTRACT, INTERFACE, PUBLIC
from cpscan.formats.names import binary_name
from cpscan.loading.defining import NOT_FOUND
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import Place
from cpscan.store.index import Use

CONFIGURATION_ERROR = "ServiceConfigurationError"


class Provider(NamedTuple):
    service: str
    name: str
    place: Place  # the entry that lists it
    row: int | None

    def __str__(self) -> str:
        return f"{binary_name(self.service)}: Provider {binary_name(self.name)}"


class Providers:
    def __init__(self, resolver: Resolver, entry_cache: EntryCache) -> None:
        self._entry_cache = entry_cache
        self._resolver, self._table, self._engine = resolver, resolver.table, resolver.table.engine

    @cached_property
    def by_service(self) -> dict[str, list[Provider]]:
        services: dict[str, list[Provider]] = {}
        for place in self._engine.places:
            for service, names in self._entry_cache.services_of(place).items():
                rows = (self._table.find(self.context_of(place), name) for name in names)
                services.setdefault(service, []).extend(Provider(service, x, place, row) for x, row in zip(names, rows))
        return services

    @cached_property
    def _looked_up(self) -> set[str]:
        index = self._table.index
        return {index.types[type_] for type_ in index.ref_type[self._resolver.use == Use.SERVICE.value].tolist()}

    def context_of(self, place: Place) -> Loader:
        """The thread's context loader, which code in this entry looks providers up with: the running program's."""
        own, application = self._engine.loaders[place.loader], self._engine.loader(None)
        launched = [loader for loader in (application, *self._engine.loaders.values()) if loader.spec.main]
        return next((loader for loader in launched or [application] if own in loader.lineage), own)

    def seen_from(self, place: Place, service: str) -> list[Provider]:
        """The loader that finds the listings also loads the providers, wherever they are listed."""
        loader = self.context_of(place)
        listed = (x for x in self.by_service.get(service, ()) if self._engine.loaders[x.place.loader] in loader.lineage)
        return [provider._replace(row=self._table.find(loader, provider.name)) for provider in listed]

    def problem(self, provider: Provider, user: int | None) -> tuple[str, str] | None:
        """The throwable and its message. `user` is the class that is seen to look the service up."""
        table, hierarchy, row = self._table, self._resolver.hierarchy, provider.row
        if row is None or row >= table.linked:
            return None
        error = None if row == MISSING else hierarchy.error_of(row)
        if row == MISSING or (error and error.throws == NOT_FOUND):
            return CONFIGURATION_ERROR, f"{provider} not found"
        if error:
            return error.throws, error.message
        if hierarchy.incomplete[row] or (provider.place.module and not provider.place.module.automatic):
            return None  # a module's provider may have a factory method instead
        if user is None and provider.service not in self._looked_up:
            return None  # frameworks read these files too, by rules of their own
        loader = self.context_of(provider.place) if user is None else table.loader_of(user)
        service = table.find(loader, provider.service)
        if service != MISSING and (service is None or not hierarchy.is_subtype(row, service)):
            return CONFIGURATION_ERROR, f"{provider} not a subtype"
        constructor = self._resolver.declared(np.array([row]), np.array([CONSTRUCTOR]))[0]
        if (
            table.flags[row] & (ABSTRACT | INTERFACE)
            or not self._resolver.member_flags[constructor] & table.flags[row] & PUBLIC
        ):
            return (
                CONFIGURATION_ERROR,
                f"{provider} could not be instantiated: it needs a public constructor without parameters",
            )
        return None

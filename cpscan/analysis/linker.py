"""Linking one launch: everything that would fail, each with how surely it is reached."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from cpscan.analysis.classes import MISSING, ClassTable
from cpscan.analysis.crossings import Crossings
from cpscan.analysis.entry_cache import EntryCache
from cpscan.analysis.entry_points import EntryPoints
from cpscan.analysis.failure import Failure
from cpscan.analysis.faults import Faults
from cpscan.analysis.hierarchy import Hierarchy
from cpscan.analysis.judgement import Judge, handler_for
from cpscan.analysis.providers import CONFIGURATION_ERROR, Provider, Providers
from cpscan.analysis.reach import BRANCHY, ENTRY, NEVER, SURE, UNREACHED, Edge, Reach
from cpscan.analysis.reflection import Reflection
from cpscan.analysis.reordering import Contest, failures_in_other_orders
from cpscan.analysis.resolution import Resolver
from cpscan.analysis.verification import Verification
from cpscan.formats.names import binary_name
from cpscan.loading.defining import NOT_FOUND
from cpscan.loading.engine import Engine
from cpscan.loading.search_path import Place
from cpscan.store.index import Guard, signatures

_ITERATES = signatures([("next", "()Ljava/lang/Object;"), ("hasNext", "()Z"), ("get", "()Ljava/lang/Object;")])
_FIRST_TO_PASS_ON_ERRORS = 24  # from a provider's constructors
_HOW = {Edge.CALLBACK: " (callback)", Edge.PROVIDER: " (service provider)", Edge.REFLECTION: " (by reflection)"}


class Linker:
    """`twice` holds the names that more than one loader defines."""

    def __init__(self, engine: Engine, entry_cache: EntryCache, twice: set[str], contests: Sequence[Contest]) -> None:
        self.engine, self._twice, self._contests = engine, twice, contests
        self.table = ClassTable(engine, entry_cache.library)
        self.hierarchy = Hierarchy(self.table)
        self.resolver = Resolver(self.hierarchy)
        self.providers, self.entry_points = Providers(self.resolver, entry_cache), EntryPoints(self.resolver)
        self.reach = Reach(self.resolver)
        self._lookups: list[tuple[Provider, int, int]] = []
        if self.entry_points.exist:
            reflection = Reflection(self.reach, self.providers)
            self.reach.run(self.entry_points.enter, reflection.extend)
            self._lookups = reflection.lookups
        self.faults, self.judge = Faults(self.reach), Judge(self.reach)
        self.verification = Verification(self.reach, self.faults)

    @cached_property
    def failures(self) -> list[Failure]:
        failures = list(self.faults.of_sites(self.resolver.faulty_sites, self.resolver.site_faults))
        failures += self.faults.of_final_methods()
        # No code can name a file under a folder like BOOT-INF, so it is no fault that it holds another class.
        failures += [self.faults.of_error(error) for error in self.hierarchy.errors if "-" not in error.name]
        failures += failures_in_other_orders(self.reach, self.faults, self._contests) if self._contests else ()
        if self.entry_points.exist:
            failures += filter(None, map(self.faults.of_call, self.reach.failed_calls.values()))
            failures += [*self._of_entry_points(), *self.verification.of_reflection()]
            failures += Crossings(self.reach, self._twice).failures() if self._twice else ()
        failures = self._judged([*failures, *self._of_providers()])
        failures += self._judged(list(self.verification.failures(failures)))
        return failures + [wrapped for x in failures if x.status == "reached" for wrapped in self._wrapped(x)]

    def _judged(self, failures: list[Failure]) -> list[Failure]:
        for failure in failures:
            failure.status = self.judge.status(failure)
        return failures

    def calls_to(self, site: int) -> tuple[str, ...]:
        """The chain from an entry point, in words."""
        return tuple(self.table.method_name(x) + _HOW.get(self.reach.edge[x], "") for x in self.reach.chain(site))

    def is_loaded(self, place: Place, name: str) -> bool:
        """Whether the entry points load this copy with nothing to guard it."""
        row = self.table.row_of(place, name)
        return row is not None and self.reach.loaded[row] <= BRANCHY

    def _of_entry_points(self) -> Iterator[Failure]:
        table, faults = self.table, self.faults
        for row, level in self.entry_points.components.items():
            if error := self.hierarchy.error_of(row):
                # Spring Boot passes over most of what it lists and cannot load.
                yield faults.of_error(error, ENTRY, level if level == SURE else UNREACHED)
        for root in self.entry_points.roots:
            found = table.find(root.loader, root.name)
            if found == MISSING and root.level == SURE:
                yield Failure(
                    throws=NOT_FOUND,
                    message=binary_name(root.name),
                    culprit=root.name,
                    holder=None,
                    referrer="",
                    place=None,
                    other=root.place,
                    missing=True,
                    site=ENTRY,
                    level=SURE,
                    stage=f"loading the class that {root.named_by} names",
                )
            elif root.is_main and found is not None and 0 <= found < table.linked:
                error = self.hierarchy.error_of(found)
                yield from [faults.of_error(error, ENTRY, SURE)] if error else self.verification.of_main_class(found)

    def _of_providers(self) -> Iterator[Failure]:
        lookups = {provider: (site, level) for provider, site, level in reversed(self._lookups)}
        listed = (provider for providers in self.providers.by_service.values() for provider in providers)
        for provider in dict.fromkeys([*listed, *lookups]):
            site, level = lookups.get(provider, (NEVER, UNREACHED))
            if failure := self._of_provider(provider, self.table.class_of(site) if site >= 0 else None):
                failure.service, failure.via, failure.other = provider.service, provider.name, provider.place
                failure.site, failure.level = site, UNREACHED if self._tolerates(site, failure.throws) else level
                failure.stage = ""
                yield failure

    def _of_provider(self, provider: Provider, user: int | None) -> Failure | None:
        row, problem = MISSING if provider.row is None else provider.row, self.providers.problem(provider, user)
        if problem is None:
            failure = (
                next(self.verification.of_constructors(row), None) if user is not None and row != MISSING else None
            )
            if failure and self.engine.jdk.release < _FIRST_TO_PASS_ON_ERRORS:
                problem = CONFIGURATION_ERROR, f"{provider} Unable to get public no-arg constructor ({failure.message})"
        elif row != MISSING and (error := self.hierarchy.error_of(row)):
            failure = self.faults.of_error(error)
        else:
            holder = provider.place if row == MISSING else self.table.place_of(row)
            failure = Failure(throws="", message="", culprit=provider.name, holder=holder, referrer="", place=None)
        if failure and problem:
            failure.throws, failure.message = problem
        return failure

    def _tolerates(self, site: int, throws: str) -> bool:
        """Providers are created as the loop over them runs, so a handler around any loop of the class counts."""
        if site < 0:
            return False
        index, sites = self.table.index, self.table.sites_in(self.table.class_of(site))
        iterates = np.isin(index.ref_signature[index.site_ref[sites]], _ITERATES)
        return bool((index.site_guard[sites][iterates] & (handler_for(throws) | Guard.ANY_THROWABLE)).any())

    def _wrapped(self, failure: Failure) -> Iterator[Failure]:
        """ServiceLoader wraps whatever a provider's constructor or initialiser throws."""
        table, reach = self.table, self.reach
        created = [x for x in reach.chain(failure.site) if reach.edge[x] == Edge.PROVIDER][-1:]
        for provider, site, level in self._lookups if created else ():
            if provider.row == table.member_class[created[0]] and not self._tolerates(site, CONFIGURATION_ERROR):
                yield Failure(
                    throws=CONFIGURATION_ERROR,
                    message=f"{provider} could not be instantiated ({failure.throws}: {failure.message})",
                    culprit=failure.culprit,
                    holder=failure.holder,
                    referrer=failure.referrer,
                    place=failure.place,
                    site=failure.site,
                    level=level,
                    via=provider.name,
                    service=provider.service,
                    other=provider.place,
                    status="reached",
                )
                return

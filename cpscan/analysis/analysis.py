"""One launch, analysed. Each result is worked out when it is first asked for."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING

from cpscan.analysis import flaws, packages, starts
from cpscan.analysis.edits import edited
from cpscan.analysis.entry_cache import EntryCache
from cpscan.graph.comparisons import Finish
from cpscan.graph.overlaps import Overlaps
from cpscan.graph.resources import differing_resources
from cpscan.loading.engine import Engine
from cpscan.loading.search_path import Place
from cpscan.model.edit import Edit
from cpscan.model.entry import LoaderEntry, order_is_guaranteed
from cpscan.model.finding import Difference
from cpscan.model.flaws import Flaw, MisplacedJar, ModuleRefusal, SkippedEntry, StartRefusal
from cpscan.model.globs import any_of
from cpscan.model.knowledge import Knowledge
from cpscan.model.overlaps import (
    DifferingResources,
    DuplicateDefinition,
    ListedProvider,
    Shadowing,
    Shadows,
    SplitPackages,
)

if TYPE_CHECKING:
    from cpscan.analysis.linker import Linker
    from cpscan.analysis.references import References


class Analysis:
    """`previous` is a launch with mostly the same entries: the one that was edited, or another module of the build."""

    def __init__(
        self, engine: Engine, knowledge: Knowledge, entry_cache: EntryCache, previous: "Analysis | None" = None
    ) -> None:
        self.engine = engine
        self.launch = engine.launch
        self.knowledge = knowledge
        self.entry_cache = entry_cache
        self.previous = previous
        self._finish_comparing: Finish | None = None

    def with_edits(self, edits: Iterable[Edit]) -> "Analysis":
        """What would be, after these edits. Raises InputError for one that names no entry of this launch."""
        launch = self.launch
        for edit in edits:
            launch = edited(launch, edit, self.named_by_manifests)
        return self.of_similar(Engine(launch, self.engine.jdk, self.entry_cache.scanner, self.engine))

    def of_similar(self, engine: Engine) -> "Analysis":
        """The analysis of another launch, with this one as its `previous`."""
        return Analysis(engine, self.knowledge, self.entry_cache, self)

    # What the loaders say

    @cached_property
    def entries(self) -> tuple[LoaderEntry, ...]:
        """Every entry that is not the JDK's, parents first."""
        return tuple(place.info for place in self.engine.places)

    @cached_property
    def application_entries(self) -> tuple[LoaderEntry, ...]:
        """Those that the application's loader finds resources in, in the order that it searches them."""
        return tuple(place.info for place in self._application_places)

    @cached_property
    def _application_places(self) -> list[Place]:
        return [place for place in self.engine.resource_order(self.engine.loader(None)) if not place.jdk]

    @cached_property
    def named_by_manifests(self) -> frozenset[str]:
        """The paths of the entries that a manifest or an index puts on a path."""
        return frozenset(place.path for place in self.engine.places if place.named_by)

    @cached_property
    def skipped_entries(self) -> tuple[SkippedEntry, ...]:
        return tuple(flaws.skipped_entries(self.engine))

    @cached_property
    def misplaced_jars(self) -> tuple[MisplacedJar, ...]:
        return tuple(flaws.misplaced_jars(self.engine))

    @cached_property
    def flaws(self) -> tuple[Flaw, ...]:
        return tuple(x for place in self.engine.places for x in flaws.flaws_of(place, self._damaged_classes(place)))

    @cached_property
    def module_refusals(self) -> tuple[ModuleRefusal, ...]:
        return tuple(self.engine.layer.refusals) if self.engine.layer else ()

    @cached_property
    def start_refusals(self) -> tuple[StartRefusal, ...]:
        return tuple(starts.start_refusals(self.engine))

    @cached_property
    def providers(self) -> tuple[ListedProvider, ...]:
        """Those that the application's loader finds, in the order that it finds them."""
        return tuple(
            ListedProvider(service, name, place.info)
            for place in self._application_places
            for service, names in self.entry_cache.services_of(place).items()
            for name in names
        )

    # What entries have in common

    @cached_property
    def _overlaps(self) -> Overlaps:
        return Overlaps(self.engine)

    @property
    def shadows(self) -> Shadows:
        return self._overlaps.shadows

    def start_comparing(self) -> None:
        """Have other cores work out `differences` while this one links."""
        self._finish_comparing = self.entry_cache.comparisons.start(self.engine, self.shadows.shadowings, beside=True)

    @cached_property
    def differences(self) -> Mapping[Shadowing, tuple[Difference, ...]]:
        """For each name of a shadowing, how the hidden copy that is least like the winner differs from it."""
        finish = self._finish_comparing or self.entry_cache.comparisons.start(self.engine, self.shadows.shadowings)
        return finish()

    @cached_property
    def duplicate_definitions(self) -> tuple[DuplicateDefinition, ...]:
        return tuple(
            DuplicateDefinition(
                above.info,
                below.info,
                tuple(sorted(names)),
                related=self.engine.is_ancestor(above.loader, below.loader),
                crosses=frozenset([above, below]) in self._crossed,
            )
            for (above, below), names in self._overlaps.duplicates.items()
        )

    @cached_property
    def split_packages(self) -> tuple[SplitPackages, ...]:
        return tuple(packages.split_packages(self._overlaps, self._is_loaded))

    @cached_property
    def differing_resources(self) -> tuple[DifferingResources, ...]:
        is_expected = any_of(self.knowledge.repeated_resources).match
        is_configuration = any_of(self.knowledge.configuration).match
        found = differing_resources(self.engine, is_expected, self.entry_cache.content_digest)
        every_name = {name for names in found.values() for name in names}
        read = {name for name in every_name if "/" not in name and is_configuration(name)}
        if read != every_name:
            read |= self._resources_read_by_code(sorted(every_name - read))
        return tuple(
            DifferingResources(tuple(x.info for x in places), tuple(names), tuple(x for x in names if x in read))
            for places, names in found.items()
        )

    # What the index says

    def _damaged_classes(self, place: Place) -> list[str]:
        from cpscan.formats.arrays import where
        from cpscan.store.index import DAMAGED

        library = self.entry_cache.library
        if place.entry not in library:
            return []
        return [place.entry.classes[row] for row in where(library[place.entry].flags & DAMAGED).tolist()]

    def _resources_read_by_code(self, names: list[str]) -> set[str]:
        """Those of the names that some class asks for as one resource."""
        import numpy as np

        from cpscan.formats.arrays import hash_texts

        self.entry_cache.read_classes([self.engine])
        indexes = [self.entry_cache.library[place.entry] for place in self.engine.places if place.entry.classes]
        read = np.concatenate([np.empty(0, np.uint64), *(index.resources for index in indexes)])
        hashes = hash_texts(names + [f"/{name}" for name in names])
        return set(compress(names * 2, np.isin(hashes, read)))

    def loadable_classes(self) -> dict[Place, set[str]]:
        """The classes that are sure to load, which spares defining them one by one."""
        from cpscan.analysis.classes import ClassTable
        from cpscan.analysis.hierarchy import Hierarchy

        table = ClassTable(self.engine, self.entry_cache.library)
        loads = Hierarchy(table).loads
        return {x: set(compress(x.entry.classes, loads[table.rows_in(x)].tolist())) for x in table.first}

    # What the linker says

    @cached_property
    def linker(self) -> "Linker":
        from cpscan.analysis.linker import Linker

        twice = {name for names in self._overlaps.duplicates.values() for name in names}
        contests = [
            (self.engine.place_of(shadowing.winner), self.engine.place_of(rival), shadowing.names)
            for shadowing in self.shadows.shadowings
            for rival in shadowing.hidden
            if not order_is_guaranteed(shadowing.winner, rival)
        ]
        return Linker(self.engine, self.entry_cache, twice, contests)

    @property
    def is_linked(self) -> bool:
        return "linker" in vars(self)

    @property
    def has_entry_point(self) -> bool:
        return self.linker.entry_points.exist

    def _is_loaded(self, place: Place, name: str) -> bool:
        return self.linker.is_loaded(place, name)

    @cached_property
    def _crossed(self) -> set[frozenset[Place | None]]:
        """The pairs of entries whose definitions of one name meet, on a path from an entry point."""
        return {frozenset([x.holder, x.other]) for x in self.linker.failures if x.crossing and x.status == "reached"}

    @cached_property
    def references(self) -> "References":
        from cpscan.analysis.references import References

        return References(self.linker, self.entry_cache)

    @cached_property
    def unreached_entries(self) -> tuple[LoaderEntry, ...]:
        """The application's entries that no entry point reaches. What a platform or container brings is left out."""
        if not self.has_entry_point:
            return ()
        *platform, application = self.engine.loader(None).lineage
        programs = {
            name
            for name, loader in self.engine.loaders.items()
            if loader not in platform and (loader is application or loader.spec.main or loader.spec.components)
        }
        reached = self.references.reached
        return tuple(place.info for place in self.engine.places if place.loader in programs and place not in reached)

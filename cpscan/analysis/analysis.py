"""One launch, analysed. Each result is worked out when it is first asked for."""

import gc
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING

from cpscan.analysis import flaws, packages, releases, starts
from cpscan.analysis.class_table import ClassTable
from cpscan.analysis.edits import edited
from cpscan.analysis.entry_cache import EntryCache
from cpscan.analysis.linking import Linking
from cpscan.core.hashing import hash_text
from cpscan.core.summary import DAMAGED, READS_RESOURCE
from cpscan.graph.comparisons import Finish
from cpscan.graph.overlaps import Overlaps
from cpscan.graph.resources import differing_resources
from cpscan.loading.engine import Engine
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.edit import Edit
from cpscan.model.entry import LoaderEntry, order_is_guaranteed
from cpscan.model.failure import FailureGroup, FailureKind
from cpscan.model.finding import Difference
from cpscan.model.flaws import Flaw, MisplacedJar, ModuleRefusal, SkippedEntry, StartRefusal
from cpscan.model.globs import any_of
from cpscan.model.knowledge import Knowledge
from cpscan.model.merge import Merge
from cpscan.model.overlaps import (
    DifferingResources,
    DuplicateDefinition,
    ListedProvider,
    Shadowing,
    Shadows,
    SplitPackages,
)
from cpscan.model.refusal import Refusal

if TYPE_CHECKING:
    from cpscan.analysis.grouping import Grouping
    from cpscan.analysis.prediction import Prediction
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
        # An analysis that was dropped is large and has cycles, and the command line runs with the collector off.
        # Only what is new since the last one is looked at: a walk of the whole heap would cost more than the link.
        gc.collect(0)
        self.entry_cache.store.expect_further_launches()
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
    def _application_places(self) -> list[PlacedEntry]:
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
    def newer_than_declared(self) -> tuple[tuple[LoaderEntry, int], ...]:
        return tuple(releases.newer_than_declared(self.engine, self.entry_cache.scanner))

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
                crosses=frozenset([above.info, below.info]) in self._crossed,
            )
            for (above, below), names in self._overlaps.duplicates.items()
        )

    @cached_property
    def split_packages(self) -> tuple[SplitPackages, ...]:
        return tuple(packages.split_packages(self._overlaps, self._loaded))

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

    # What the summaries say

    def _damaged_classes(self, place: PlacedEntry) -> list[str]:
        store = self.entry_cache.store
        summary = store.summary
        shards = store.shards_of(place.entry) if place.entry in store else []
        return [
            summary.type_name(summary.class_type[x]) for shard in shards for x in summary.classes_with(shard, DAMAGED)
        ]

    def _resources_read_by_code(self, names: list[str]) -> set[str]:
        """Those of the names that some class asks for as one resource."""
        self.entry_cache.read_classes([self.engine])
        store = self.entry_cache.store
        shards = (shard for place in self.engine.places for shard in store.shards_of(place.entry))
        strings = {x for shard in shards for x in store.summary.strings_of_classes(shard, READS_RESOURCE)}
        return {name for name in names if hash_text(name) in strings or hash_text(f"/{name}") in strings}

    # What linking says

    @cached_property
    def linking(self) -> Linking:
        earlier = self._earlier("linking")
        table = ClassTable(self.engine, self.entry_cache.store, self.entry_cache.platform)
        return Linking(table, earlier.linking if earlier else None)

    def _earlier(self, result: str) -> "Analysis | None":
        """The nearest of the previous analyses that has worked this out."""
        earlier = self.previous
        while earlier and result not in vars(earlier):
            earlier = earlier.previous
        return earlier

    def loadable_classes(self) -> dict[PlacedEntry, set[str]]:
        """The classes that are sure to load, which spares defining them one by one."""
        table, loads = self.linking.table, self.linking.hierarchy.loads
        return {x: set(compress(x.entry.classes, map(loads, table.classes_in(x)))) for x in table.shards}

    @cached_property
    def prediction(self) -> "Prediction":
        from cpscan.analysis.failures.reordering import Contest
        from cpscan.analysis.prediction import Prediction

        twice = {name for names in self._overlaps.duplicates.values() for name in names}
        contests = [
            Contest(self.engine.place_of(shadowing.winner), self.engine.place_of(rival), shadowing.names)
            for shadowing in self.shadows.shadowings
            for rival in shadowing.hidden
            if not order_is_guaranteed(shadowing.winner, rival)
        ]
        earlier = self._earlier("prediction")
        if earlier and "failure_groups" in vars(earlier):
            earlier.prediction.forget_search()
        decisive = earlier.prediction.decisive if earlier else self.entry_cache.hints.load(self.linking)
        return Prediction(self.linking, self.entry_cache, twice, contests, decisive)

    @cached_property
    def grouping(self) -> "Grouping":
        from cpscan.analysis.causes import Causes
        from cpscan.analysis.grouping import Grouping

        skew = self.prediction.judge.skew
        causes = Causes(self.prediction.providers, self.engine, self.shadows, self.entry_cache.scanner, skew)
        return Grouping(self.prediction, self.shadows, causes, self.knowledge)

    @cached_property
    def failure_groups(self) -> tuple[FailureGroup, ...]:
        groups = tuple(self.grouping.groups())
        if self.previous is None and self.prediction.search_count > 1:
            self.entry_cache.hints.store(self.linking, self.prediction.decisive)
        return groups

    @cached_property
    def refusals(self) -> tuple[Refusal, ...]:
        from cpscan.analysis.refusals.judging import Refusals

        return tuple(Refusals(self.prediction, self.knowledge.refusals).judged())

    @property
    def is_linked(self) -> bool:
        return "prediction" in vars(self)

    @property
    def has_entry_point(self) -> bool:
        return self.prediction.entry_points.exist

    def _loaded(self, place: PlacedEntry, names: Iterable[str]) -> list[str]:
        """Those of the entry's classes that the entry points load with nothing to guard it."""
        classes = {class_: name for name in names if (class_ := self.linking.table.class_in(place, name)) is not None}
        return sorted(classes[class_] for class_ in self.prediction.loaded_unguarded(set(classes)))

    @cached_property
    def _crossed(self) -> set[frozenset[LoaderEntry | None]]:
        """The pairs of entries whose definitions of one name meet, on a path from an entry point."""
        failures = (group.worst[0] for group in self.failure_groups)
        crossings = (x for x in failures if x.kind is FailureKind.TWO_DEFINITIONS and x.status == "reached")
        return {frozenset([failure.holder, failure.other]) for failure in crossings}

    @cached_property
    def merge(self) -> Merge | None:
        """The launch's, with the losses that the program meets marked."""
        if self.launch.merge is None:
            return None
        from cpscan.analysis.merging import judged

        return judged(self.launch.merge, self.prediction)

    @cached_property
    def references(self) -> "References":
        from cpscan.analysis.references import References

        return References(self.prediction, self.entry_cache)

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

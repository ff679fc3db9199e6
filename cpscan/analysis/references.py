"""Which entries refer to which, and so which ones the entry points can reach at all."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from cpscan.analysis.entry_cache import EntryCache
from cpscan.analysis.prediction import Prediction
from cpscan.core.steps import Event
from cpscan.core.summary import Use
from cpscan.core.uses import references_with
from cpscan.formats.names import binary_name, internal_name
from cpscan.loading.search_path import PlacedEntry


class Reference(NamedTuple):
    """Why one entry leads to another."""

    # code: its classes name the target's. service: it has a service that the target provides.
    # provider: it lists a provider that the target holds. descriptor: one of its resources names a class.
    kind: Literal["code", "service", "provider", "descriptor"]
    name: str  # the binary name of one such class or service
    classes: int = 1  # how many of the target's classes are named
    resource: str = ""  # the descriptor


class References:
    def __init__(self, prediction: Prediction, entry_cache: EntryCache) -> None:
        self._prediction = prediction
        self._entry_cache = entry_cache
        self._providers = prediction.providers
        self._entry_points = prediction.entry_points
        self._table = prediction.linking.table
        self._engine = prediction.linking.engine

    @cached_property
    def edges(self) -> dict[PlacedEntry, dict[PlacedEntry, Reference]]:
        """Through code, descriptors, annotations and class names in constants, and then through service files."""
        table = self._table
        edges: dict[PlacedEntry, dict[PlacedEntry, Reference]] = {place: {} for place in self._engine.places}
        for source, shards in table.shards.items():
            for entry, classes in sorted(table.binding.classes_named(shards).items()):
                edges[source][table.places[entry]] = Reference(
                    "code", binary_name(table.name(min(classes))), len(set(classes))
                )
        for service, providers in self._providers.by_service.items():
            for provider in providers:
                home = self._engine.find(self._providers.context_of(provider.place), service)
                if home in edges and home is not provider.place:
                    edges[home].setdefault(provider.place, Reference("service", binary_name(service)))
                if provider.class_ is not None and table.binding.is_linked(provider.class_):
                    holder = table.place_of(provider.class_)
                    if holder is not provider.place:
                        edges[provider.place].setdefault(holder, Reference("provider", binary_name(provider.name)))
        return edges

    def _roots(self) -> Iterator[PlacedEntry]:
        """The entry points' own entries, and those that the JDK or a framework finds by itself."""
        engine = self._engine
        yield from self._entry_points.places
        yield from (self._table.place_of(class_) for class_ in self._entry_points.components)
        for service, providers in self._providers.by_service.items():
            for provider in providers:
                home = engine.find(self._providers.context_of(provider.place), service)
                # A file that is not named for a class is read by some framework's own lookup.
                if (home and (home.jdk or home.assumed)) or (
                    home is None and not service.rpartition("/")[2][:1].isupper()
                ):
                    yield provider.place
        yield from (place for place in engine.places if not place.entry.classes)

    @cached_property
    def reached(self) -> dict[PlacedEntry, PlacedEntry | None]:
        """Each entry that is reached, with the one that leads to it."""
        order = {place: number for number, place in enumerate(self._engine.places)}
        reached: dict[PlacedEntry, PlacedEntry | None] = dict.fromkeys(
            sorted(set(self._roots()) & order.keys(), key=order.__getitem__)
        )
        self._spread(reached, list(reached))
        if any(place not in reached for place in order):
            self._follow_descriptors(reached)
        return reached

    def _spread(self, reached: dict[PlacedEntry, PlacedEntry | None], queue: list[PlacedEntry]) -> None:
        for place in queue:
            for target, reference in self.edges[place].items():
                is_a_mention = reference.kind == "code" and not place.info.own and target in self._idle_dependencies
                if target not in reached and not is_a_mention:
                    reached[target] = place
                    queue.append(target)

    @cached_property
    def _idle_dependencies(self) -> set[PlacedEntry]:
        """Those that only the project asks for, and that nothing loads or probes for.

        A library that names their classes, as Spring names POI's, does so in optional code that is not in use.
        """
        build = self._engine.launch.build
        if build is None or not self._entry_points.exist:
            return set()
        declared = {edge.target for edge in build.dependencies if edge.source == build.root}
        declared -= {edge.target for edge in build.dependencies if edge.source != build.root}
        idle = {place for place in self._engine.places if place.info.node in declared and not place.info.own}
        if not idle:
            return idle
        links, binding = self._prediction.linking.links, self._table.binding
        loaded = self._prediction.search.steps.subjects_of(Event.VERIFY)
        idle -= set(map(self._table.place_of, loaded))
        for place, shards in self._table.shards.items() if idle else ():
            named = (
                binding.owner(x) for shard in shards for x in references_with(links, shard, Use.NAME, Use.FOR_NAME)
            )
            idle -= {self._table.place_of(x) for x in named if binding.is_linked(x)} - {place}
        return idle

    def _follow_descriptors(self, reached: dict[PlacedEntry, PlacedEntry | None]) -> None:
        """Frameworks find classes through configuration and plug-in descriptors. They are read only if need be."""
        named = {place: self._named_in_resources(place) for place in self._engine.places}
        for place, targets in named.items():
            for target, reference in targets.items():
                if target is not place:
                    self.edges[place].setdefault(target, reference)
        offered = [
            place
            for place, targets in named.items()
            if place in targets and place not in reached and self._registers(targets[place].resource, reached)
        ]
        reached |= dict.fromkeys(offered)
        self._spread(reached, list(reached))

    def _registers(self, descriptor: str, reached: Iterable[PlacedEntry]) -> bool:
        """Whether a jar offers its classes to a framework by naming them here.

        Such a file lies under META-INF, or has the name of one in a jar that is in use, as `reference.conf` has.
        """
        return descriptor.startswith("META-INF/") or any(place.entry.member(descriptor) for place in reached)

    def _named_in_resources(self, place: PlacedEntry) -> dict[PlacedEntry, Reference]:
        loader, found = self._providers.context_of(place), dict[PlacedEntry, Reference]()
        for name, resource in self._entry_cache.names_in_descriptors(place.entry):
            if (holder := self._engine.find(loader, internal_name(name))) in self.edges and holder:
                found.setdefault(holder, Reference("descriptor", name, resource=resource))
        return found

    def path_to(self, place: PlacedEntry) -> list[PlacedEntry]:
        """From an entry point's entry to this one; empty if it is not reached."""
        path: list[PlacedEntry] = []
        step = place if place in self.reached else None
        while step:
            path.append(step)
            step = self.reached[step]
        return path[::-1]

"""The classes of one launch: delegation's answers, handed to the core as numbers."""

from collections.abc import Iterator
from typing import NamedTuple

from cpscan.core.binding import DEFINED, MISSING, OPAQUE, PLATFORM, SUSPECT, UNASKED, Binding, Namespace
from cpscan.core.classfile import ClassFile, Member
from cpscan.core.columns import HashTable
from cpscan.core.hashing import hash_text
from cpscan.core.summary import Shard
from cpscan.formats.names import binary_name, package_of
from cpscan.loading.defining import refusal_of
from cpscan.loading.engine import Engine
from cpscan.loading.entries import Entry
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.entry import LoaderEntry
from cpscan.store.summaries import SummaryStore


class _PlatformShard(NamedTuple):
    loader: str
    entry: Entry
    shard: Shard


class Platform:
    """The JDK's classes, and those that a build only compiles against, as far as any launch has named them."""

    def __init__(self) -> None:
        self.shards: list[_PlatformShard] = []
        self.classes: dict[tuple[str, Entry, str], int] = {}
        self._answers: dict[object, dict[str, HashTable]] = {}

    def answers(self, engine: Engine) -> dict[str, HashTable]:
        """What each loader finds for names that are on no class path. Launches that are set up alike share that."""
        launch = engine.launch
        loaders = tuple((x.name, x.parent, x.delegation, x.parent_first) for x in launch.loaders)
        jdk = engine.jdk.home, *engine.jdk.modules
        key = jdk, launch.vm, launch.compile_only, launch.application, loaders
        return self._answers.setdefault(key, {name: HashTable() for name in engine.loaders})


class ClassTable:
    """A class is a row of the store's summary. Shadowed copies have rows too."""

    def __init__(self, engine: Engine, store: SummaryStore, platform: Platform) -> None:
        self.engine = engine
        self.summary = store.summary
        self._store = store
        self._platform = platform
        linked = [place for place in engine.places if place.entry.classes]
        self.shards = dict(zip(linked, store.distinct_shards([place.entry for place in linked])))
        self.binding = Binding(self.summary)
        self.places: list[PlacedEntry] = []  # by the core's number for each entry
        self._numbers: dict[PlacedEntry, int] = {}
        self._modules = {"": 0}
        self._loaders = {name: number for number, name in enumerate(engine.loaders)}
        self._answers = platform.answers(engine)
        for place, shards in self.shards.items():
            traits = SUSPECT if self._may_be_refused(place) else 0
            for shard in shards:
                self.binding.add_shard(shard, self._number(place), traits)
        self._namespaces = {loader.name: self._namespace(loader) for loader in engine.loaders.values()}
        self._bind(
            [(place, shard) for place, shards in self.shards.items() for shard in shards] + self._known_platform()
        )

    def _number(self, place: PlacedEntry) -> int:
        if place not in self._numbers:
            module = self._modules.setdefault(place.module.name if place.module else "", len(self._modules))
            self._numbers[place] = self.binding.add_entry(self._loaders[place.loader], module)
            self.places.append(place)
        return self._numbers[place]

    def _may_be_refused(self, place: PlacedEntry) -> bool:
        """Only the manifest and the packages under `java.` can have an entry's classes refused."""
        packages = [x for x in place.entry.package_names if x.startswith("java")] + ["any"]
        return any(refusal_of(place, package, self.engine.jdk.release) for package in packages)

    def _namespace(self, loader: Loader) -> Namespace:
        visible = self.engine.visible(loader)
        count = sum(len(place.entry.classes) for place, _ in visible)
        namespace = Namespace(self.summary, count, self._answers[loader.name])
        for place, passed_over in visible:
            first = self.shards[place][0].first_class
            hidden = {first + row for row in passed_over}
            for shard in self.shards[place]:
                self.binding.show(shard, hidden, namespace, place.loader == loader.name)
        return namespace

    def _known_platform(self) -> list[tuple[PlacedEntry, Shard]]:
        loaders = self.engine.loaders.values()
        places = {(x.loader, x.entry): x for loader in loaders for x in loader.modules + loader.path + loader.assumed}
        found = ((places.get((loader, entry)), shard) for loader, entry, shard in self._platform.shards)
        return [self._with_platform_shard(place, shard) for place, shard in found if place and place not in self.shards]

    def _with_platform_shard(self, place: PlacedEntry, shard: Shard) -> tuple[PlacedEntry, Shard]:
        self.binding.add_shard(shard, self._number(place), PLATFORM | DEFINED | (OPAQUE if place.entry.opaque else 0))
        return place, shard

    def _bind(self, shards: list[tuple[PlacedEntry, Shard]]) -> None:
        """Ask the loaders about each name that is not on the class path, then about the supertypes of those."""
        while shards:
            unasked: dict[tuple[str, int], list[int]] = {}
            for place, shard in shards:
                for type_ in self.binding.bind(shard, self._namespaces[place.loader]):
                    unasked.setdefault((place.loader, self.summary.type_hash[type_]), []).append(type_)
            questions = [
                (self.engine.loaders[loader], self.summary.type_name(x[0])) for (loader, _), x in unasked.items()
            ]
            holders = [self.engine.find(loader, name) for loader, name in questions]
            shards = list(self._read_platform([(x, name) for x, (_, name) in zip(holders, questions) if x]))
            for ((loader, name_hash), types), (_, name), holder in zip(unasked.items(), questions, holders):
                class_ = self.class_in(holder, name) if holder else MISSING
                assert class_ is not None
                if holder not in self.shards:
                    self._answers[loader].put(name_hash, class_)
                for type_ in types:
                    self.binding.type_class[type_] = class_

    def _read_platform(self, classes: list[tuple[PlacedEntry, str]]) -> Iterator[tuple[PlacedEntry, Shard]]:
        unread: dict[PlacedEntry, dict[str, None]] = {}
        for place, name in classes:
            if self.class_in(place, name) is None:
                unread.setdefault(place, {})[name] = None
        for place, names in unread.items():
            shard = self._store.add_platform_classes(place.entry, list(names))
            self._platform.shards.append(_PlatformShard(place.loader, place.entry, shard))
            for class_, name in enumerate(names, shard.first_class):
                self._platform.classes[place.loader, place.entry, name] = class_
            yield self._with_platform_shard(place, shard)

    def find(self, loader: Loader, name: str) -> int | None:
        """MISSING if the loader finds no such class; None if it is the platform's and no class names it."""
        class_ = self._namespaces[loader.name].find(hash_text(name))
        if class_ != UNASKED and class_ < len(self.binding.class_entry):
            return class_
        place = self.engine.find(loader, name)
        return MISSING if place is None else self.class_in(place, name)

    def class_in(self, place: PlacedEntry, name: str) -> int | None:
        if place in self.shards:
            return self.shards[place][0].first_class + place.entry.packages[package_of(name)][name]
        class_ = self._platform.classes.get((place.loader, place.entry, name))
        # A later launch may have read classes that this one knows nothing of.
        return class_ if class_ is not None and class_ < len(self.binding.class_entry) else None

    def classes_in(self, place: PlacedEntry) -> range:
        shards = self.shards.get(place)
        return range(shards[0].first_class, shards[-1].end_class) if shards else range(0)

    def name(self, class_: int) -> str:
        return self.summary.type_name(self.summary.class_type[class_])

    def place_of(self, class_: int) -> PlacedEntry:
        return self.places[self.binding.class_entry[class_]]

    def entry_of(self, class_: int) -> LoaderEntry:
        return self.place_of(class_).info

    def loader_of(self, class_: int) -> Loader:
        return self.engine.loaders[self.place_of(class_).loader]

    def file(self, class_: int) -> ClassFile | None:
        return self._store.file(self.place_of(class_).entry, self.name(class_))

    def file_named(self, loader: Loader, name: str) -> ClassFile | None:
        place = self.engine.find(loader, name)
        return self._store.file(place.entry, name) if place else None

    def member(self, member: int) -> Member:
        class_ = self.summary.member_class[member]
        file = self.file(class_)
        return file.member(member - self.summary.first_member[class_]) if file else Member(0, "?", "()V", {}, 0)

    def method_name(self, method: int) -> str:
        return f"{binary_name(self.name(self.summary.member_class[method]))}.{self.member(method).name}"

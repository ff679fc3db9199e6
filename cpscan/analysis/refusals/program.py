"""What the tests of refusals ask about a launch, by the names that a rule pack uses."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property

from cpscan.analysis.linking import Linking
from cpscan.analysis.providers import Providers
from cpscan.analysis.refusals.calls import Calls
from cpscan.core.classfile import ClassFile, Tag
from cpscan.core.hashing import hash_text, is_named
from cpscan.core.summary import METHOD, SETS_PROPERTIES
from cpscan.core.uses import sites_on
from cpscan.formats.names import binary_name, internal_name, package_of
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.errors import FormatError
from cpscan.model.globs import any_of
from cpscan.model.refusal import KnownRefusal

_SETTINGS = tuple(
    f"{folder}{name}*.{ending}"
    for folder in ("", "config/")
    for name in ("application", "bootstrap")
    for ending in ("properties", "yml", "yaml")
)


class Program:
    """Names are looked up as the application's loader does."""

    def __init__(self, linking: Linking, providers: Providers) -> None:
        self.linking = linking
        self.table = linking.table
        self.summary = linking.summary
        self.engine = linking.engine
        self.providers = providers
        self.loader = self.engine.loader(None)
        self.calls_in = cache(self._calls_in)

    def _calls_in(self, method: int) -> Calls:
        return Calls(self.table, method)

    @cached_property
    def places(self) -> list[PlacedEntry]:
        return [place for place in self.engine.resource_order(self.loader) if not place.jdk]

    def place_of(self, name: str) -> PlacedEntry | None:
        return self.engine.find(self.loader, internal_name(name))

    def class_named(self, name: str) -> int | None:
        class_ = self.table.find(self.loader, internal_name(name))
        return class_ if class_ is not None and class_ >= 0 else None

    def artifact(self, pattern: str) -> PlacedEntry | None:
        """The first entry that is this `group:artifact`."""
        named = ((place, place.info.coordinate) for place in self.places)
        return next((place for place, name in named if name and fnmatchcase(name.module, pattern)), None)

    def methods(self, names: tuple[str, ...]) -> list[int]:
        """A class that starts with `*.` stands for its relocated copies too, and the method `*` for all."""
        summary = self.summary
        return [
            method
            for owner, _, name in (x.rpartition(".") for x in names)
            for class_ in self._classes(owner)
            for method in summary.members_with(class_, METHOD, METHOD)
            if name == "*" or is_named(summary.member_signature[method], hash_text(name))
        ]

    def _classes(self, pattern: str) -> Iterator[int]:
        names = [pattern]
        if pattern.startswith("*."):
            ending, _, simple_name = internal_name(pattern[1:]).rpartition("/")
            packages = {x for place in self.places for x in place.entry.package_names if x.endswith(ending)}
            names = [f"{package}/{simple_name}" for package in sorted(packages)]
        return (class_ for class_ in map(self.class_named, names) if class_ is not None)

    def sites_using(self, members: set[int]) -> list[int]:
        return sites_on(self.linking.links, {self.summary.member_class[member] for member in members}, members)

    def meets_conditions(self, known: KnownRefusal) -> bool:
        release = self.engine.jdk.release
        return (
            known.since <= release <= (known.until or release)
            and all(map(self.place_of, known.present))
            and not any(map(self.place_of, known.absent))
        )

    def may_set(self, name: str) -> bool:
        """Whether the launch line, a settings file or the application's own code may set the property."""
        if name in dict(self.engine.launch.vm.properties):
            return True
        words = name.encode().split(b".")  # YAML spreads a name over several lines
        if any(all(word in text for word in words) for text in self._settings):
            return True
        shards = (shard for place, shards in self.table.shards.items() if may_be_own(place) for shard in shards)
        return any(hash_text(name) in self.summary.strings_of_classes(x, SETS_PROPERTIES) for x in shards)

    @cached_property
    def _settings(self) -> list[bytes]:
        texts = []
        for place in self.places:
            for name in filter(any_of(_SETTINGS).match, place.entry.resources):
                try:
                    texts.append(place.entry.read_resource(name))
                except FormatError:
                    continue  # broken-entry reports it
        return texts

    def option_to_open(self, name: str, user: int) -> str | None:
        """The value of `--add-opens` that deep reflection on a class of the JDK lacks. None if it lacks nothing."""
        holder = self.engine.find(self.table.loader_of(user), name)
        package = package_of(name)
        if not (holder and holder.jdk and holder.module) or holder.module.name == "jdk.unsupported":
            return None  # that module opens its packages
        module = self.table.place_of(user).module
        if module is None and package in self.engine.jdk.open_to_class_path:
            return None
        option = f"{holder.module.name}/{binary_name(package)}={module.name if module else 'ALL-UNNAMED'}"
        return None if option in self.engine.launch.vm.add_opens else option


def may_be_own(place: PlacedEntry) -> bool:
    """An application's own jar comes first on its path."""
    return place.info.own or place.info.position == 1


def strings_in(file: ClassFile | None) -> list[str]:
    return [file.named(index) for index in file.slots() if file.tag(index) == Tag.STRING] if file else []

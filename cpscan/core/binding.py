"""The classes of one launch, and the class that each type stands for in it.

Which copy a loader finds is delegation's to say: the caller fills each loader's `Namespace` with its answers.
"""

from typing import Final, final

from mypy_extensions import i64

from cpscan.core.columns import NONE, Column, HashTable
from cpscan.core.summary import Shard, Summary

MISSING: Final = -1  # no loader finds the class
UNASKED: Final = -2

# The traits of an entry, which its classes share
PLATFORM: Final = 1  # the JDK, or a jar that the build only compiles against: its code is not linked
OPAQUE: Final = 2  # nothing is known of its classes but their names
SUSPECT: Final = 4  # its loader may refuse some of its packages
DEFINED: Final = 8  # of a class alone: no other copy hides it from its own loader


@final
class Namespace:
    """What one loader finds. `elsewhere` has the answers that do not depend on the class path, so launches share it."""

    def __init__(self, summary: Summary, class_count: i64, elsewhere: HashTable) -> None:
        self._summary: Final = summary
        self._on_path: Final = HashTable(class_count)
        self._elsewhere: Final = elsewhere

    def add(self, class_: i64) -> None:
        self._on_path.put(self._summary.type_hash[self._summary.class_type[class_]], class_)

    def find(self, name: i64) -> i64:
        class_ = self._on_path.get(name, UNASKED)
        return self._elsewhere.get(name, UNASKED) if class_ == UNASKED else class_


@final
class Binding:
    def __init__(self, summary: Summary) -> None:
        self.summary: Final = summary
        self.shards: Final[list[Shard]] = []  # those whose code is linked, in the order of the class path
        self.platform_shards: Final[list[Shard]] = []
        self.class_entry: Final = Column()
        self.class_traits: Final = Column()
        self.type_class: Final = Column()
        self.entry_loader: Final = Column()
        self.entry_module: Final = Column()  # 0 for an unnamed module
        self._platform_classes: Final = HashTable(4096)

    def add_entry(self, loader: i64, module: i64) -> i64:
        self.entry_loader.append(loader)
        self.entry_module.append(module)
        return len(self.entry_loader) - 1

    def add_shard(self, shard: Shard, entry: i64, traits: i64) -> None:
        summary = self.summary
        self.class_entry.grow(len(summary.class_type), NONE)
        self.class_traits.grow(len(summary.class_type))
        self.type_class.grow(len(summary.type_hash), UNASKED)
        (self.platform_shards if traits & PLATFORM else self.shards).append(shard)
        for class_ in range(i64(shard.first_class), i64(shard.end_class)):
            self.class_entry[class_] = entry
            self.class_traits[class_] = traits
            if traits & PLATFORM:
                self._platform_classes.put(summary.type_hash[summary.class_type[class_]], class_)

    def show(self, shard: Shard, hidden: set[int], namespace: Namespace, is_own_loader: bool) -> None:
        """Let a loader find the classes of a shard, but for the hidden ones."""
        for class_ in range(i64(shard.first_class), i64(shard.end_class)):
            if not hidden or class_ not in hidden:
                namespace.add(class_)
                if is_own_loader:
                    self.class_traits[class_] |= DEFINED

    def bind(self, shard: Shard, namespace: Namespace) -> list[int]:
        """Returns the types that the namespace has no answer for yet. Of the platform, only supertypes are bound."""
        summary = self.summary
        unasked: list[int] = []
        if self.is_platform(shard.first_class):
            for row in range(summary.first_supertype[shard.first_class], summary.first_supertype[shard.end_class]):
                self._bind_type(summary.supertypes[row], namespace, unasked)
        else:
            for type_ in range(i64(shard.first_type), i64(shard.end_type)):
                self._bind_type(type_, namespace, unasked)
        return unasked

    def _bind_type(self, type_: i64, namespace: Namespace, unasked: list[int]) -> None:
        if self.type_class[type_] == UNASKED:
            self.type_class[type_] = namespace.find(self.summary.type_hash[type_])
            if self.type_class[type_] == UNASKED:
                unasked.append(type_)

    def platform_class(self, name: i64) -> i64:
        return self._platform_classes.get(name, MISSING)

    def is_platform(self, class_: i64) -> bool:
        return self.class_traits[class_] & PLATFORM != 0

    def is_linked(self, class_: i64) -> bool:
        """Whether it is a class, and one whose code counts."""
        return class_ >= 0 and not self.class_traits[class_] & PLATFORM

    def owner(self, reference: i64) -> i64:
        return self.type_class[self.summary.reference_type[reference]]

    def loader_of(self, class_: i64) -> i64:
        return self.entry_loader[self.class_entry[class_]]

    def share_a_package(self, one: i64, other: i64) -> bool:
        """A run-time package is a name and a loader (JVMS 5.3)."""
        packages = self.summary.class_package
        return packages[one] == packages[other] and self.loader_of(one) == self.loader_of(other)

    def names(self, name: i64) -> bool:
        """Whether any linked class has this name, given as a hash, anywhere."""
        for shard in self.shards:
            for type_ in range(i64(shard.first_type), i64(shard.end_type)):
                if self.summary.type_hash[type_] == name:
                    return True
        return False

    def classes_named(self, shards: list[Shard]) -> dict[int, list[int]]:
        """For each other entry, the classes of it that these shards name."""
        named: dict[int, list[int]] = {}
        for shard in shards:
            home = self.class_entry[shard.first_class]
            for type_ in range(i64(shard.first_type), i64(shard.end_type)):
                class_ = self.type_class[type_]
                if self.is_linked(class_) and self.class_entry[class_] != home:
                    named.setdefault(self.class_entry[class_], []).append(class_)
        return named

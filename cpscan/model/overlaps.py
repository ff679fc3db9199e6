"""What entries have in common: classes, packages, resources and services. Class names are in internal form."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from cpscan.model.entry import LoaderEntry, order_is_guaranteed


class Shadowing(Struct, frozen=True, cache_hash=True):
    """The names that one set of entries all hold. The set is the same whichever of them wins."""

    winner: LoaderEntry
    hidden: tuple[LoaderEntry, ...]
    names: tuple[str, ...]
    unserved: tuple[str, ...] = ()  # the winner is a module that owns their package and has no such class

    @property
    def entries(self) -> tuple[LoaderEntry, ...]:
        return self.winner, *self.hidden

    @property
    def order_guaranteed(self) -> bool:
        return order_is_guaranteed(*self.entries)


class Shadows(Struct, frozen=True):
    """Every copy of a class that never loads, in one launch."""

    shadowings: tuple[Shadowing, ...] = ()
    lost: Mapping[LoaderEntry, int] = {}  # how many of its classes an entry never defines, if any
    redundant: frozenset[LoaderEntry] = frozenset()  # others serve all their classes, or may on another machine

    def shared_by(self, one: LoaderEntry, other: LoaderEntry) -> int:
        """How many classes both hold, of which only one copy loads."""
        if one == other:
            return 0
        return sum(len(x.names) for x in self.shadowings if one in x.entries and other in x.entries)


class DuplicateDefinition(Struct, frozen=True):
    """The names that the loaders of two entries each define."""

    above: LoaderEntry  # the one nearer the boot loader
    below: LoaderEntry
    names: tuple[str, ...]
    related: bool  # the loader of `above` is an ancestor of the other
    crosses: bool = False  # an entry point is seen to pass one definition for the other


class ClashingPackage(Struct, frozen=True):
    name: str
    classes: tuple[str, ...]  # those that either entry defines
    loaded: tuple[str, ...] = ()  # those that the entry points load, if they load some from each entry


class PackageClash(Struct, frozen=True):
    """Packages that a loader refuses to define from both of two entries."""

    kind: Literal["sealed", "signers"]
    one: LoaderEntry
    other: LoaderEntry
    packages: tuple[ClashingPackage, ...]


class SplitPackages(Struct, frozen=True):
    """The packages that one loader takes from each of these entries."""

    entries: tuple[LoaderEntry, ...]
    packages: tuple[str, ...]
    clashes: tuple[PackageClash, ...] = ()


class DifferingResources(Struct, frozen=True):
    """The resources that these entries all hold, not all with the same content."""

    entries: tuple[LoaderEntry, ...]  # in search order
    names: tuple[str, ...]
    read: tuple[str, ...] = ()  # those that are configuration, or that code asks for by name


class ListedProvider(Struct, frozen=True):
    """A line of a service file, or a `provides` of a module."""

    service: str
    name: str
    entry: LoaderEntry

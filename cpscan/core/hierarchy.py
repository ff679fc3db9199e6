"""The supertypes of every class, and which classes cannot be loaded (JVMS 5.3.5)."""

from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from cpscan.core.binding import DEFINED, MISSING, OPAQUE, SUSPECT, Binding
from cpscan.core.classfile import FINAL, INTERFACE, PRIVATE, PUBLIC, STATIC
from cpscan.core.columns import NONE, Column, HashTable, WideColumn
from cpscan.core.hashing import mix, pair
from cpscan.core.summary import HAS_FINAL_METHODS, MALFORMED, METHOD, MISNAMED, SEALED

DEEPEST: Final = 200  # far past any real hierarchy; the JVM's own stack gives out too
_OLDEST_MAJOR: Final = 45
_LAST_PLAIN_MINOR: Final = 3

_NEW: Final = 0
_UNDER_WAY: Final = -1


@final
class Hierarchy:
    """The loops here pick out the classes that might not be definable, and `refuses` gives the verdict on each.

    `denies` says whether a module keeps the second class from the first.
    """

    def __init__(
        self, binding: Binding, newest_major: i64, refuses: Callable[[int], bool], denies: Callable[[int, int], bool]
    ) -> None:
        count = len(binding.class_entry)
        self.binding: Final = binding
        self.summary: Final = binding.summary
        self.superclass: Final = Column(count, MISSING)
        self.failing_ancestor: Final = Column(count, NONE)  # the class whose own definition fails: it, or a supertype
        self.shape: Final = WideColumn(count)  # equal in two launches if references to the class resolve alike
        self.ancestors: Final = Column()  # of each class: itself, then all its supertypes
        self.first_ancestor: Final = Column(count)
        self.end_ancestor: Final = Column(count)
        self.failing: Final[list[int]] = []  # the classes that are their own failing ancestor
        self._incomplete: Final = Column(count)
        self._depth: Final = Column(count, _NEW)
        self._last_seen_by: Final = Column(count, NONE)
        self._denials: Final = HashTable()
        self._newest_major: Final = newest_major
        self._refuses: Final = refuses
        self._denies: Final = denies

    def close(self) -> None:
        for shard in self.binding.platform_shards + self.binding.shards:
            for class_ in range(i64(shard.first_class), i64(shard.end_class)):
                if self._depth[class_] == _NEW:
                    self._close_from(class_)

    def _close_from(self, start: i64) -> None:
        """Depth first, so that each class comes after its supertypes."""
        self._depth[start] = _UNDER_WAY
        if self._open_supertype(start) == NONE:
            self._close_class(start)
            return
        path: list[i64] = [start]
        while path:
            class_ = path[-1]
            self._depth[class_] = _UNDER_WAY
            supertype = self._open_supertype(class_)
            if supertype == NONE:
                self._close_class(path.pop())
            else:
                path.append(supertype)

    def _open_supertype(self, class_: i64) -> i64:
        summary = self.summary
        for row in range(summary.first_supertype[class_], summary.first_supertype[class_ + 1]):
            supertype = self.binding.type_class[summary.supertypes[row]]
            if supertype >= 0 and self._depth[supertype] == _NEW:
                return supertype
        return NONE

    def _close_class(self, class_: i64) -> None:
        summary = self.summary
        binding = self.binding
        end = summary.first_supertype[class_ + 1]
        is_object = summary.first_supertype[class_] == end  # even a stand-in for it has all its methods
        is_opaque = binding.class_traits[class_] & OPAQUE != 0 and not is_object
        incomplete = is_opaque or summary.class_flags[class_] & MALFORMED != 0
        is_suspect = self._is_odd(class_)
        failing: i64 = NONE
        depth: i64 = 1
        shape = pair(class_, binding.loader_of(class_))
        self.first_ancestor[class_] = len(self.ancestors)
        self.ancestors.append(class_)
        for row in range(summary.first_supertype[class_], end):
            supertype = binding.type_class[summary.supertypes[row]]
            if supertype < 0 or self._depth[supertype] <= 0 or self._depth[supertype] > DEEPEST:
                # It is missing, or the class is its own supertype, or the chain is too long.
                incomplete = True
                depth = depth if supertype < 0 else i64(DEEPEST + 1)
                failing = class_ if failing == NONE else failing
                continue
            if row == end - 1:
                self.superclass[class_] = supertype
            incomplete = incomplete or self._incomplete[supertype] != 0
            is_suspect = is_suspect or not self._may_inherit(class_, supertype, row == end - 1)
            failing = self.failing_ancestor[supertype] if failing == NONE else failing
            depth = max(depth, self._depth[supertype] + 1)
            shape = mix(shape, self.shape[supertype])
            self._inherit_ancestors(class_, supertype)
        self.end_ancestor[class_] = len(self.ancestors)
        self._depth[class_] = depth
        self._incomplete[class_] = 1 if incomplete else 0
        if binding.is_linked(class_):
            is_defined = binding.class_traits[class_] & DEFINED != 0
            if is_defined and (is_suspect or self._overrides_a_final_method(class_)) and self._refuses(class_):
                failing = class_
            self.failing_ancestor[class_] = failing
            if is_defined and failing == class_:
                self.failing.append(class_)
        self.shape[class_] = mix(mix(shape, self.failing_ancestor[class_]), binding.class_traits[class_])

    def _inherit_ancestors(self, class_: i64, supertype: i64) -> None:
        for row in range(self.first_ancestor[supertype], self.end_ancestor[supertype]):
            ancestor = self.ancestors[row]
            if self._last_seen_by[ancestor] != class_:
                self._last_seen_by[ancestor] = class_
                self.ancestors.append(ancestor)

    def _is_odd(self, class_: i64) -> bool:
        summary = self.summary
        if self.binding.class_traits[class_] & SUSPECT:
            return True
        if not _OLDEST_MAJOR <= summary.class_major[class_] <= self._newest_major:
            return True
        return (
            summary.class_minor[class_] > _LAST_PLAIN_MINOR or summary.class_flags[class_] & (MALFORMED | MISNAMED) != 0
        )

    def _may_inherit(self, class_: i64, supertype: i64, is_superclass: bool) -> bool:
        """False if it takes a closer look."""
        if self.binding.class_traits[supertype] & OPAQUE:
            return True
        flags = self.summary.class_flags[supertype]
        if flags & (FINAL | SEALED) or (flags & INTERFACE != 0) == is_superclass:
            return False
        is_visible = flags & PUBLIC != 0 or self.binding.share_a_package(class_, supertype)
        return is_visible and not self.is_denied(class_, supertype)

    def _overrides_a_final_method(self, class_: i64) -> bool:
        """No compiler lets that happen within one entry, nor to a method of Object."""
        summary = self.summary
        entries = self.binding.class_entry
        above = self.superclass[class_]
        while above != MISSING and self.superclass[above] != MISSING:
            if summary.class_flags[above] & HAS_FINAL_METHODS and entries[above] != entries[class_]:
                for own in range(summary.first_member[class_], summary.first_member[class_ + 1]):
                    method = summary.declared(above, summary.member_signature[own])
                    if (
                        method != NONE
                        and summary.member_flags[method] & (METHOD | FINAL | PRIVATE | STATIC) == METHOD | FINAL
                    ):
                        return True
            above = self.superclass[above]
        return False

    def is_denied(self, reader: i64, target: i64) -> bool:
        """Whether a module boundary keeps one class from another."""
        binding = self.binding
        readers_module = binding.entry_module[binding.class_entry[reader]]
        targets_module = binding.entry_module[binding.class_entry[target]]
        if readers_module == targets_module or binding.is_platform(reader):
            return False
        key = mix(pair(readers_module, targets_module), self.summary.class_package[target])
        denied = self._denials.get(key, NONE)
        if denied == NONE:
            denied = 1 if self._denies(reader, target) else 0
            self._denials.put(key, denied)
        return denied != 0

    def loads(self, class_: i64) -> bool:
        return (
            class_ >= 0 and self.binding.class_traits[class_] & DEFINED != 0 and self.failing_ancestor[class_] == NONE
        )

    def is_incomplete(self, class_: i64) -> bool:
        """Whether it has a supertype of which nothing is known, so that any member may be inherited."""
        return self._incomplete[class_] != 0

    def is_subtype(self, class_: i64, of: i64) -> bool:
        for row in range(self.first_ancestor[class_], self.end_ancestor[class_]):
            if self.ancestors[row] == of:
                return True
        return False

    def ancestors_of(self, class_: i64) -> list[int]:
        return [self.ancestors[row] for row in range(self.first_ancestor[class_], self.end_ancestor[class_])]

    def subtypes_of(self, classes: set[int]) -> list[int]:
        """Those that load, outside the platform. A class is a subtype of itself."""
        is_wanted = Column(len(self.superclass))
        for wanted in classes:
            is_wanted[wanted] = 1
        subtypes: list[int] = []
        for shard in self.binding.shards:
            for class_ in range(i64(shard.first_class), i64(shard.end_class)):
                for row in range(self.first_ancestor[class_], self.end_ancestor[class_]):
                    if is_wanted[self.ancestors[row]] and self.loads(class_):
                        subtypes.append(class_)
                        break
        return subtypes

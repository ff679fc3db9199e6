"""The classes that no code creates, so that only reflection can: a container's components."""

from typing import Final, final

from mypy_extensions import i64

from cpscan.core.classfile import ABSTRACT, INTERFACE
from cpscan.core.columns import NONE, Column, HashTable, Lists
from cpscan.core.hashing import pair
from cpscan.core.links import Links
from cpscan.core.summary import Shard, Use

_FEW: Final = 2


@final
class Components:
    def __init__(self, links: Links) -> None:
        count = len(links.binding.class_entry)
        self._links: Final = links
        self.marks: Final = Column(count)
        self._implementations: Final = Lists(count)
        self._implementation_count: Final = Column(count)
        self._is_created: Final = Column(count)
        self._calls: Final = HashTable()  # by entry and platform interface
        for shard in links.binding.shards:
            self._note_references(shard)
        for shard in links.binding.shards:
            self._note_classes(shard)

    def _note_references(self, shard: Shard) -> None:
        binding = self._links.binding
        entry = binding.class_entry[shard.first_class]
        for reference in range(i64(shard.first_reference), i64(shard.end_reference)):
            use = self._links.summary.use_of(reference)
            if use == Use.NEW or use == Use.CONSTRUCT or use == Use.INTERFACE:
                owner = binding.owner(reference)
                if owner >= 0 and use != Use.INTERFACE:
                    self._is_created[owner] = 1
                elif owner >= 0 and binding.is_platform(owner):
                    self._calls.put(pair(entry, owner), 1)

    def _note_classes(self, shard: Shard) -> None:
        hierarchy = self._links.hierarchy
        for class_ in range(i64(shard.first_class), i64(shard.end_class)):
            is_concrete = not hierarchy.summary.class_flags[class_] & (ABSTRACT | INTERFACE)
            if is_concrete and not self._is_created[class_] and hierarchy.loads(class_):
                self.marks[class_] = 1
                for row in range(hierarchy.first_ancestor[class_], hierarchy.end_ancestor[class_]):
                    self._implementations.add(hierarchy.ancestors[row], class_)
                    self._implementation_count[hierarchy.ancestors[row]] += 1

    def only_implementations(self, supertype: i64) -> list[int]:
        """The components that implement it, if they are so few that a caller can only mean them."""
        found: list[int] = []
        if self._links.binding.is_linked(supertype) and self._implementation_count[supertype] <= _FEW:
            link = self._implementations.first(supertype)
            while link != NONE:
                found.append(self._implementations.value(link))
                link = self._implementations.next(link)
        return found

    def is_called_from(self, entry: i64, interface: i64) -> bool:
        """Whether the entry's own code calls this interface of the platform."""
        return self._calls.get(pair(entry, interface), 0) != 0

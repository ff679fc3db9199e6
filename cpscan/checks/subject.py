"""What the checks examine: one launch, with each kind of analysis done when a check first asks for it."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING

from cpscan.graph.comparisons import Comparisons
from cpscan.graph.overlaps import Overlaps, Shadowing
from cpscan.loading.engine import Engine, order_is_guaranteed
from cpscan.loading.scanner import Scanner
from cpscan.loading.search_path import Place
from cpscan.model.finding import Difference
from cpscan.model.knowledge import Knowledge, Rivals
from cpscan.store.library import Library

if TYPE_CHECKING:
    from cpscan.analysis.linker import Linker
    from cpscan.graph.references import References


class Subject:
    def __init__(
        self, engine: Engine, knowledge: Knowledge, scanner: Scanner, library: Library, comparisons: Comparisons
    ) -> None:
        self.engine, self.launch, self.knowledge, self.library = engine, engine.launch, knowledge, library
        self.scanner, self._comparisons = scanner, comparisons
        self._comparing: Callable[[], list[list[Difference]]] | None = None

    @cached_property
    def overlaps(self) -> Overlaps:
        return Overlaps(self.engine)

    def start_comparing(self) -> None:
        """Have other cores compare the shadowed copies while this one links."""
        self._comparing = self._comparisons.start(self.overlaps.shadowings, beside=True)

    @cached_property
    def shadowings(self) -> list[tuple[Shadowing, list[Difference]]]:
        finish = self._comparing or self._comparisons.start(self.overlaps.shadowings)
        return list(zip(self.overlaps.shadowings, finish()))

    @cached_property
    def linker(self) -> "Linker":
        from cpscan.analysis.linker import Linker

        twice = {name for names in self.overlaps.duplicates.values() for name in names}
        contests = [
            (winner, rival, names)
            for winner, hidden, names, _ in self.overlaps.shadowings
            for rival in hidden
            if not order_is_guaranteed(winner, rival)
        ]
        return Linker(self.engine, self.library, twice, contests)

    @property
    def is_linked(self) -> bool:
        return "linker" in vars(self)

    @cached_property
    def references(self) -> "References":
        from cpscan.graph.references import References

        return References(self.linker)

    def rivals(self, one: Place, other: Place) -> tuple[Rivals, Place] | None:
        """What the rule pack knows of the pair, and which of them it says to drop."""
        if one.coordinate and other.coordinate:
            for rivals in self.knowledge.rivals:
                for keep, drop in ((one, other), (other, one)):
                    assert keep.coordinate and drop.coordinate
                    if fnmatchcase(keep.coordinate.module, rivals.keep) and fnmatchcase(
                        drop.coordinate.module, rivals.drop
                    ):
                        return rivals, drop
        return None

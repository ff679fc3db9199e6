"""Own methods that may be no entry points, since the code that uses them may take care to guard every use."""

from collections.abc import Iterable

from cpscan.analysis.conditions.guards import SiteGuards
from cpscan.core.columns import NONE
from cpscan.core.steps import Event, Steps


class Helpers:
    """A helper counts as an entry point until its uses are examined, which happens only on the way to a failure."""

    def __init__(self, guards: SiteGuards) -> None:
        self._guards = guards
        self.uses: dict[int, list[int]] = {}  # the sites that use each helper

    def known_to_be_guarded(self) -> set[int]:
        guard_at = self._guards.known.at
        return {method for method, sites in self.uses.items() if all(map(guard_at, sites))}

    def examine(self, methods: Iterable[int]) -> list[int]:
        """Returns the uses of those that are helpers, and turn out to be guarded."""
        all_uses = (self.uses.get(method, []) for method in methods)
        return [site for sites in all_uses if self._guards.all_guarded(sites) for site in sites]


def entered_from_outside(steps: Steps, way: list[int]) -> list[int]:
    """The methods at which these steps start."""
    return [steps.subject[x] for x in way if steps.site[x] == NONE and steps.event[x] == Event.ENTER]

"""One search from the entry points, under the guards that are known when it starts."""

from cpscan.analysis.entry_points import EntryPoints
from cpscan.analysis.failures.suspect import Arrival, AtEvent, AtSite, AtStart, AtStep, Trigger
from cpscan.analysis.frameworks.starts import Starter
from cpscan.analysis.linking import Linking
from cpscan.analysis.providers import Providers
from cpscan.analysis.serialization import enter_hooks
from cpscan.core.columns import NONE
from cpscan.core.components import Components
from cpscan.core.exposure import UNGUARDED, Guard, behind
from cpscan.core.reach import Guards, Reach
from cpscan.core.reflection import Reflection
from cpscan.core.steps import Edge, Event, Level, level_at
from cpscan.core.summary import MAY_BE_GUARDED, Use
from cpscan.core.uses import sites_on
from cpscan.model.failure import Call, How

_HOW: dict[int, How] = {
    Edge.CALL: "call",
    Edge.DISPATCH: "dispatch",
    Edge.CALLBACK: "callback",
    Edge.PROVIDER: "provider",
    Edge.REFLECTION: "reflection",
}


class Search:
    def __init__(
        self, linking: Linking, entry_points: EntryPoints, providers: Providers, components: Components, guards: Guards
    ) -> None:
        self.linking = linking
        self.reach = Reach(linking.links, guards, components.marks)
        self.steps = self.reach.steps
        self._guards = guards
        self._summary = linking.summary
        services = set(providers.services)
        reflection = Reflection(self.reach, components, providers.classes_seen_by, services, providers.for_the_jdk)
        starter = Starter(entry_points.starts, entry_points.helpers.known_to_be_guarded(), self.reach)
        for level in range(Level.COUNT):
            self.reach.begin_level(level)
            if level == Level.GUESSED:
                enter_hooks(linking, self.reach)
            starter.extend()
            while True:
                self.reach.exhaust()
                starter.extend()
                reflection.extend()
                if self.reach.is_idle():
                    break

    def runs(self, method: int) -> bool:
        """Whether anything leads to the method, even dead code. No guard changes that."""
        return self.steps.last(Event.ENTER, method) != NONE

    def arrival(self, triggers: tuple[Trigger, ...], bit: int) -> Arrival | None:
        """The surest way to one of the triggers that exposes this."""
        return min(filter(None, (self._arrival(trigger, bit) for trigger in triggers)), default=None)

    def _arrival(self, trigger: Trigger, bit: int) -> Arrival | None:
        steps = self.steps
        match trigger:
            case AtSite(method, site):
                step = steps.exposing(Event.ENTER, method, bit)
                position = self._summary.site_position[site]
                guard = self._guards.at(site) if position & MAY_BE_GUARDED else Guard.NONE
                if step == NONE or not behind(UNGUARDED, guard) & bit:
                    return None
                return Arrival(level_at(steps.level[step], position, guard, steps.exposure[step]), step, site)
            case AtEvent(event, subject):
                step = steps.exposing(event, subject, bit)
                return None if step == NONE else Arrival(steps.level[step], step)
            case AtStep(step):
                return Arrival(steps.level[step], step) if steps.exposure[step] & bit else None
            case AtStart(level):
                return Arrival(level)

    def methods_to(self, step: int) -> list[int]:
        """The steps that enter each method, from an entry point on."""
        return [x for x in self.steps.chain(step) if self.steps.event[x] == Event.ENTER]

    def path_to(self, step: int) -> tuple[Call, ...]:
        steps = self.steps
        name = self.linking.table.method_name
        return tuple(Call(name(steps.subject[x]), _HOW[steps.edge[x]]) for x in self.methods_to(step))

    def loading(self, classes: set[int]) -> dict[int, tuple[Trigger, ...]]:
        """What would load each of these classes: a use of it or of a subclass, in code that may run."""
        hierarchy = self.linking.hierarchy
        subtypes = set(hierarchy.subtypes_of(classes))
        by_subtype: dict[int, list[Trigger]] = {x: [AtEvent(Event.INITIALISE, x)] for x in subtypes}
        for site in sites_on(self.linking.links, subtypes):
            reference = self._summary.site_reference[site]
            method = self._summary.method_of(site)
            if self._summary.use_of(reference) != Use.NAME and self.runs(method):
                by_subtype[self.linking.binding.owner(reference)].append(AtSite(method, site))
        triggers: dict[int, list[Trigger]] = {class_: [] for class_ in classes}
        for subtype, uses in by_subtype.items():
            for class_ in classes.intersection(hierarchy.ancestors_of(subtype)):
                triggers[class_] += uses
        return {class_: tuple(found) for class_, found in triggers.items()}

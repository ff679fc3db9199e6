"""Everything that would fail in one launch, each with how surely it is reached.

Guards are worked out only on the way to a failure. Each one that is found may open or close other ways, so the search
is run again until every way that a verdict rests on has been examined. The verdicts are then the same as if every
method had been.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from cpscan.analysis.conditions.guards import SiteGuards
from cpscan.analysis.entry_cache import EntryCache
from cpscan.analysis.entry_points import EntryPoints
from cpscan.analysis.failures.calls import CallFailures
from cpscan.analysis.failures.classes import ClassFailures
from cpscan.analysis.failures.crossings import Crossings
from cpscan.analysis.failures.introspection import IntrospectionFailures
from cpscan.analysis.failures.records import record_failures
from cpscan.analysis.failures.reordering import Contest, failures_in_other_orders
from cpscan.analysis.failures.services import ServiceFailures
from cpscan.analysis.failures.signatures import altered_classes
from cpscan.analysis.failures.sites import SiteFailures
from cpscan.analysis.failures.starting import starting_failures
from cpscan.analysis.failures.suspect import Arrival, AtSite, Suspect, Trigger
from cpscan.analysis.failures.verification import VerificationFailures
from cpscan.analysis.helpers import entered_from_outside
from cpscan.analysis.judgement import Judge, confidence_of
from cpscan.analysis.linking import Linking
from cpscan.analysis.providers import Providers
from cpscan.analysis.search import Search
from cpscan.core.columns import NONE
from cpscan.core.components import Components
from cpscan.core.exposure import RUNS, THROWABLES, Guard, bit_of
from cpscan.core.steps import Edge, Level
from cpscan.core.summary import HAS_GENERAL_HANDLER, MAY_BE_GUARDED
from cpscan.core.uses import GuardableUses
from cpscan.model.failure import Failure, FailureKind, Reason, status_of

_STEPS_AN_EXAMINATION = 1000  # examining a method takes about as long as this many steps of a search


class Judged(NamedTuple):
    failure: Failure
    triggers: tuple[Trigger, ...]
    arrival: Arrival | None  # the surest way to it on which no handler recovers


class _Verdict(NamedTuple):
    reason: Reason
    arrival: Arrival | None = None


class Prediction:
    """`twice` holds the names that more than one loader defines.

    `decisive` names the methods whose guards the last search of a similar launch knew. Examining them first saves
    searches, and cannot change a verdict.
    """

    def __init__(
        self,
        linking: Linking,
        entry_cache: EntryCache,
        twice: set[str],
        contests: Sequence[Contest],
        decisive: Sequence[int] = (),
    ) -> None:
        self.linking = linking
        self.guards = SiteGuards(linking)
        self.providers = Providers(linking.table, entry_cache)
        self.entry_points = EntryPoints(linking, self.guards)
        self.classes = ClassFailures(linking)
        self.sites = SiteFailures(linking, self.classes)
        self.verification = VerificationFailures(linking, self.classes)
        self.decisive = [x for x in (*decisive, *entry_cache.hints.learnt) if linking.has_loaded_method(x)]
        self.search_count = 0
        self._introspection = IntrospectionFailures(linking, self.classes)
        self._calls = CallFailures(linking, self.sites)
        self._services = ServiceFailures(linking, self.providers, self.guards, self.classes, self._introspection)
        self.judge = Judge(linking, entry_cache.poms)
        self._hints = entry_cache.hints
        self._twice = twice
        self._contests = contests
        self._search: Search | None = None
        self._latest: Search | None = None

    @cached_property
    def _components(self) -> Components:
        return Components(self.linking.links)

    @property
    def search(self) -> Search:
        if self._search is None:
            for method in self.decisive:
                self.guards.examine(method)
            self.decisive = list(self.guards.guarding_methods)
            self.guards.newly_guarded.clear()
            self.search_count += 1
            self._search = Search(self.linking, self.entry_points, self.providers, self._components, self.guards.known)
        return self._search

    @cached_property
    def failures(self) -> list[Judged]:
        lasting = list(self._lasting_suspects())
        verdicts = [self._verdict(suspect) for suspect in lasting]
        while True:
            passing = list(self._passing_suspects())
            all_verdicts = verdicts + [self._verdict(suspect) for suspect in passing]
            if self._holds([x.arrival for x in all_verdicts if x.arrival and status_of(x.reason) != "optional"]):
                break
            # A failure that has been excused stays so. Its way is of the old search, so it is forgotten.
            verdicts = [
                self._verdict(suspect)
                if verdict.arrival and status_of(verdict.reason) != "optional"
                else _Verdict(verdict.reason)
                for suspect, verdict in zip(lasting, verdicts)
            ]
        judged = self._judged(lasting + passing, all_verdicts)
        return judged + list(self._wrapped(judged))

    def forget_search(self) -> None:
        """To make room for another launch's. The failures go too, since they refer to its steps."""
        self._search = self._latest = None
        vars(self).pop("failures", None)

    def _lasting_suspects(self) -> Iterator[Suspect]:
        """Those that are the same in every search."""
        yield from self.sites.suspects(lambda method: self.entry_points.exist and self.search.runs(method))
        yield from self.classes.of_definitions()
        yield from failures_in_other_orders(self.linking, self.sites, self._contests)
        steps = self.search.steps if self.entry_points.exist else None
        yield from altered_classes(self.linking, self.classes, steps)
        yield from self.verification.suspects(steps)
        if self.entry_points.exist:
            yield from starting_failures(self.linking, self.entry_points, self.classes, self._introspection)
            yield from self._introspection.suspects(self.search.steps)
            yield from record_failures(self.linking, self.classes)
            yield from Crossings(self.search, self._twice).suspects() if self._twice else ()

    def _passing_suspects(self) -> Iterator[Suspect]:
        """Those whose triggers are steps of the present search."""
        if self.entry_points.exist:
            yield from self._calls.suspects(self.search.steps)
        yield from self._services.suspects(self.search.steps if self.entry_points.exist else None)

    def _verdict(self, suspect: Suspect) -> _Verdict:
        failure, triggers = suspect
        if not self.entry_points.exist or not triggers:
            return _Verdict(self.judge.of_unreached(failure))
        while arrival := self._arrival(failure, triggers):
            reason = self.judge.of_exposed(failure, arrival.level, self._is_in_own_code(failure, arrival))
            if failure.instead_of and self._passes_through(arrival, failure):
                return _Verdict(Reason.UNREACHED)
            if status_of(reason) == "optional":
                return _Verdict(self._excuse(failure), arrival)
            if not self._finds_a_guard(arrival.site):
                return _Verdict(reason, arrival)
        if self.search.arrival(triggers, RUNS):
            return _Verdict(self._excuse(failure))
        return _Verdict(self.judge.of_unreached(failure))

    def _excuse(self, failure: Failure) -> Reason:
        """The ways to an excused failure are not examined, so its reason must not depend on the guards found."""
        reason = self.judge.of_exposed(failure, Level.GUESSED_AND_HANDLED, failure.user is None or failure.user.own)
        return reason if status_of(reason) == "optional" else Reason.HANDLED

    def _arrival(self, failure: Failure, triggers: tuple[Trigger, ...]) -> Arrival | None:
        """Where the build has parted two jars, a handler of everything in a third one does not save the feature."""
        bit = bit_of(failure.throws)
        if arrival := self.search.arrival(triggers, bit):
            return arrival
        arrival = self.search.arrival(triggers, bit << len(THROWABLES))  # past all but the handlers that name it
        if arrival is None or arrival.level == Level.DEAD or not self.judge.is_out_of_step(failure):
            return None
        table = self.linking.table
        steps = self.search.steps
        sites = [arrival.site, *steps.sites_of(steps.behind([arrival.step]))]
        handlers = (x for x in sites if x != NONE and self.guards.known.at(x) & Guard.GENERAL)
        return (
            None if any(table.entry_of(table.summary.class_of_site(x)) == failure.user for x in handlers) else arrival
        )

    def _finds_a_guard(self, site: int) -> bool:
        if site == NONE:
            return False
        before = self.guards.known.at(site)
        return self.guards.at(site) != before

    def _is_in_own_code(self, failure: Failure, arrival: Arrival) -> bool:
        site = arrival.site if arrival.site != NONE or arrival.step == NONE else self.search.steps.site[arrival.step]
        user = failure.user if site == NONE else self.linking.table.entry_of(self.linking.summary.class_of_site(site))
        return user is None or user.own

    def _passes_through(self, arrival: Arrival, failure: Failure) -> bool:
        """Whether the way, or the making of a receiver on it, is in copies that would be gone in the other order."""
        table, steps, summary = self.linking.table, self.search.steps, self.linking.summary
        rival = self.linking.engine.place_of(failure.holder) if failure.holder else None
        way = self.search.methods_to(arrival.step)
        makers = [steps.site[steps.premise[step]] for step in way if steps.edge[step] == Edge.DISPATCH]
        classes = [summary.member_class[steps.subject[step]] for step in way]
        classes += [summary.class_of_site(site) for site in makers if site != NONE]
        return any(
            table.entry_of(x) == failure.instead_of and rival and rival.entry.has_class(table.name(x)) for x in classes
        )

    def _holds(self, arrivals: list[Arrival]) -> bool:
        """Examine these ways. If they have a guard that the search did not know of, the search is dropped."""
        if not arrivals:
            return True
        summary, steps = self.linking.summary, self.search.steps
        ways = steps.behind([arrival.step for arrival in arrivals])
        guarded = [x for x in steps.sites_of(ways) if summary.site_position[x] & MAY_BE_GUARDED and self.guards.at(x)]
        guarded += self.entry_points.helpers.examine(entered_from_outside(steps, ways))
        unknown = [site for site in guarded if site in self.guards.newly_guarded]
        if unknown:
            self._hints.learn(map(summary.method_of, unknown))
            self._examine_more_if_cheaper()
            self._search = None
        return not unknown

    def _examine_more_if_cheaper(self) -> None:
        """Where many guarded ways lead to one place, each search would show only the next of them."""
        spent = self.search_count * len(self.search.steps)
        catching = self.search.reach.methods_with(HAS_GENERAL_HANDLER)
        if spent > _STEPS_AN_EXAMINATION * len(catching):
            for method in catching:
                self.guards.examine(method)
        helpers = self.entry_points.helpers
        if spent > _STEPS_AN_EXAMINATION * len(helpers.uses):
            helpers.examine(helpers.uses)

    def _judged(self, suspects: list[Suspect], verdicts: list[_Verdict]) -> list[Judged]:
        unreached = [x for x, verdict in zip(suspects, verdicts) if verdict.reason is Reason.UNREACHED]
        guarded = self._guarded_by_all_users(unreached)
        judged = []
        for suspect, (reason, arrival) in zip(suspects, verdicts):
            if reason is Reason.UNREACHED and id(suspect) in guarded:
                reason = Reason.HANDLED
            distance = arrival.level if arrival else Level.COUNT
            failure = replace(
                suspect.failure, reason=reason, confidence=confidence_of(reason, arrival), distance=distance
            )
            judged.append(Judged(failure, suspect.triggers, arrival))
        return judged

    def _guarded_by_all_users(self, suspects: list[Suspect]) -> set[int]:
        """The ids of those whose site is guarded, or every use of its method or of its class."""
        table = self.linking.table
        exempt = (FailureKind.TOO_NEW, FailureKind.PREVIEW, FailureKind.INVALID_CLASS)
        referrers = {
            id(x): table.class_in(self.linking.engine.place_of(x.failure.user), x.failure.referrer)
            for x in suspects
            if x.failure.user and x.failure.kind not in exempt
        }
        classes = list({class_ for class_ in referrers.values() if class_ is not None})
        uses = GuardableUses(self.linking.links, self.linking.binding.shards, classes)
        all_guarded = self.guards.all_guarded
        guarded = set()
        for suspect in suspects:
            sites = [trigger for trigger in suspect.triggers if isinstance(trigger, AtSite)]
            if (
                sites and all(all_guarded([x.site]) or all_guarded(uses.of_member.get(x.method, [])) for x in sites)
            ) or ((class_ := referrers.get(id(suspect))) is not None and all_guarded(uses.of_class.get(class_, []))):
                guarded.add(id(suspect))
        return guarded

    def _wrapped(self, judged: list[Judged]) -> Iterator[Judged]:
        for failure, triggers, arrival in judged:
            if failure.reason is not Reason.REACHED or arrival is None or failure.service:
                continue
            if wrapped := self._services.wrapped(failure, self.search.steps, arrival.step):
                yield Judged(wrapped, triggers, arrival)

    def loaded_unguarded(self, classes: set[int]) -> set[int]:
        """Those of the classes that the entry points load with nothing to guard it."""
        loaded: set[int] = set()
        if not self.entry_points.exist:
            return loaded
        with self.searching_on():
            for class_, triggers in self.search.loading(classes).items():
                if self.examined_arrival(triggers, bit_of("SecurityException"), Level.DEAD - 1):
                    loaded.add(class_)
        # Seals and signers are compared first, so a class counts even if the verifier asks for it in vain.
        refused = {x.failure.referrer for x in self.failures if x.failure.status == "reached"}
        return loaded | {class_ for class_ in classes if self.linking.table.name(class_) in refused}

    @contextmanager
    def searching_on(self) -> Iterator[None]:
        """For further questions, whose searches must not replace the one that the failures refer to."""
        _ = self.failures
        kept = self.search
        self._search = self._latest or kept
        yield
        self._latest, self._search = self.search, kept

    def examined_arrival(self, triggers: tuple[Trigger, ...], bit: int, furthest: int) -> Arrival | None:
        """The surest way that exposes this once its guards are known, unless its level is past `furthest`."""
        while (arrival := self.search.arrival(triggers, bit)) and arrival.level <= furthest:
            if not self._finds_a_guard(arrival.site) and self._holds([arrival]):
                return arrival
        return None

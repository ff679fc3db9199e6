"""Failures into groups, one for each cause: an absent library, a pair of entries, a service."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property

from msgspec.structs import replace

from cpscan.analysis.causes import Causes
from cpscan.analysis.failures.suspect import AtSite, Trigger
from cpscan.analysis.prediction import Judged, Prediction
from cpscan.core.columns import NONE
from cpscan.core.steps import Event
from cpscan.formats.names import binary_name, package_of
from cpscan.model.entry import LoaderEntry
from cpscan.model.failure import CONTAINER, STATUSES, Call, Failure, FailureGroup, FailureKind, Reason
from cpscan.model.globs import any_of
from cpscan.model.knowledge import Knowledge
from cpscan.model.overlaps import Shadows
from cpscan.model.rivals import stand_in_for_each_other

# A class that cannot be defined fails alike for all its users.
_OF_ONE_ENTRY = (FailureKind.TOO_NEW, FailureKind.PREVIEW, FailureKind.INVALID_CLASS, FailureKind.STALE_SIGNATURE)
_LARGE_PUBLISHERS = ("apache", "google")  # their libraries differ only in the third part of a package
_PATHS_COMPARED = 50


def split_by(failures: Iterable[Judged], key: Callable[[Failure], Hashable]) -> list[list[Judged]]:
    parts: dict[Hashable, list[Judged]] = {}
    for judged in failures:
        parts.setdefault(key(judged.failure), []).append(judged)
    return list(parts.values())


class Grouping:
    def __init__(self, prediction: Prediction, shadows: Shadows, causes: Causes, knowledge: Knowledge) -> None:
        self._prediction = prediction
        self._linking = prediction.linking
        self._shadows = shadows
        self._causes = causes
        self._knowledge = knowledge
        is_container_unknown = self._linking.engine.launch.container_unknown
        self._supplied = any_of(knowledge.container_packages if is_container_unknown else ())
        self._libraries: dict[str, str] = {}

    def groups(self) -> Iterator[FailureGroup]:
        for part in split_by(map(self._in_context, self._prediction.failures), self._cause_key):
            first = part[0].failure
            status = min((x.failure.status for x in part), key=STATUSES.index)
            worst = [x for x in part if x.failure.status == status]
            lesser = tuple(x.failure for x in part if x.failure.status != status)
            if first.origin != "absent" or first.service:
                yield self.group(self._unless_half_hidden(worst), lesser)
            elif (library := self._library_of(first.culprit)) == CONTAINER or status == "optional":
                yield FailureGroup(worst=tuple(x.failure for x in part), library=library)
            else:
                yield from (self.group(alike, lesser, library) for alike in split_by(worst, lambda x: x.throws))

    def _in_context(self, judged: Judged) -> Judged:
        """Blame the library that lacks a package, and let skew pass in code that nothing loads."""
        failure = judged.failure
        if failure.origin == "absent" and failure.status == "reached":
            return judged._replace(failure=replace(failure, holder=self._prediction.judge.library_lacking(failure)))
        if failure.reason is Reason.UNREACHED and self._is_never_loaded(failure):
            return judged._replace(failure=replace(failure, reason=Reason.NOT_LOADED))
        if failure.status == "reached" and failure.confidence == "possible" and self._is_replaced(failure):
            return judged._replace(failure=replace(failure, reason=Reason.HALF_HIDDEN))
        return judged

    def _is_replaced(self, failure: Failure) -> bool:
        """A bridge such as jcl-over-slf4j takes over a library's entry classes, so a guess into the rest is wrong."""
        rivals = self._rivals_in(failure)
        return rivals is not None and stand_in_for_each_other(self._knowledge, rivals)

    def _rivals_in(self, failure: Failure) -> tuple[LoaderEntry, LoaderEntry] | None:
        """Its holder and its user, if they have classes of the same names."""
        holder, user = failure.holder, failure.user
        return (holder, user) if holder and user and self._shadows.shared_by(holder, user) else None

    def _is_never_loaded(self, failure: Failure) -> bool:
        user = failure.user
        if user is None or user.own or failure.service or failure.instead_of or failure.kind in _OF_ONE_ENTRY:
            return False
        class_ = self._linking.table.class_in(self._linking.engine.place_of(user), failure.referrer)
        if class_ is None or not self._prediction.entry_points.exist:
            return False
        # Even a dead way counts, so that it does not matter which guards have been worked out.
        return self._prediction.search.steps.last(Event.VERIFY, class_) == NONE

    def _cause_key(self, failure: Failure) -> Hashable:
        if failure.service:
            return failure.service, failure.other, failure.throws, failure.status == "reached"
        if failure.origin == "absent":
            return self._library_of(failure.culprit)
        if failure.kind is FailureKind.TWO_DEFINITIONS:
            return failure.throws, frozenset([failure.holder, failure.other])
        other_party = failure.other if failure.throws == "AbstractMethodError" else failure.user
        return (
            failure.throws,
            failure.is_missing,
            failure.holder,
            None if failure.kind in _OF_ONE_ENTRY else other_party,
        )

    def _unless_half_hidden(self, worst: list[Judged]) -> list[Judged]:
        """What is left of a half-hidden jar rarely fits the winner. Until it is reached, shadowed-class says enough."""
        first = worst[0].failure
        if first.status != "unreached" or first.service or not self._rivals_in(first):
            return worst
        return [x._replace(failure=replace(x.failure, reason=Reason.HALF_HIDDEN)) for x in worst]

    def group(self, worst: list[Judged], lesser: tuple[Failure, ...] = (), library: str = "") -> FailureGroup:
        """The surest failure comes first and, of equally sure ones, that with the shortest path."""
        worst = sorted(
            worst, key=lambda x: (_distance(x.failure), x.failure.culprit, x.failure.member, x.failure.referrer)
        )
        first = worst[0]
        path: tuple[Call, ...] = ()
        if first.failure.status == "reached" and first.arrival:
            search = self._prediction.search
            equals = [x for x in worst[:_PATHS_COMPARED] if x.failure.distance == first.failure.distance]
            first = min(equals, key=lambda x: len(search.methods_to(x.arrival.step)) if x.arrival else 0)
            path = search.path_to(first.arrival.step if first.arrival else NONE)
        return FailureGroup(
            worst=(self._with_method(first), *(x.failure for x in worst if x is not first)),
            lesser=lesser,
            library=library,
            path=path,
            cause=self._causes.of(first.failure),
            java_release=self._linking.engine.jdk.release,
            has_entry_point=self._prediction.entry_points.exist,
        )

    def _with_method(self, judged: Judged) -> Failure:
        failure, triggers, arrival = judged
        site = next((trigger.site for trigger in triggers if isinstance(trigger, AtSite)), NONE)
        if arrival and arrival.step != NONE and failure.status == "reached":
            site = arrival.site if arrival.site != NONE else self._site_of(arrival.step, triggers)
        if site == NONE or failure.stage:
            return failure
        return replace(failure, method=self._linking.table.method_name(self._linking.summary.method_of(site)))

    def _site_of(self, step: int, triggers: tuple[Trigger, ...]) -> int:
        """The faulty site in the method that the step enters, or else the site that takes the step."""
        steps = self._prediction.search.steps
        entered = steps.subject[step] if steps.event[step] == Event.ENTER else NONE
        return next((x.site for x in triggers if isinstance(x, AtSite) and x.method == entered), steps.site[step])

    def _library_of(self, name: str) -> str:
        """An absent library is known only by its packages: the shortest prefix under which nothing is present."""
        package = package_of(name)
        if package not in self._libraries:
            parts = package.split("/")
            shortest = 3 if parts[1:] and parts[1] in _LARGE_PUBLISHERS else 2
            prefixes = ("/".join(parts[:length]) for length in range(shortest, len(parts)))
            library = next((prefix for prefix in prefixes if prefix not in self._present), package)
            self._libraries[package] = CONTAINER if self._supplied.match(f"{binary_name(package)}.") else library
        return self._libraries[package] or name

    @cached_property
    def _present(self) -> set[str]:
        """Every package, and every prefix of one."""
        present: set[str] = set()
        for loader in self._linking.engine.loaders.values():
            for place in loader.modules + loader.path:
                for package in place.entry.package_names:
                    while package and package not in present:
                        present.add(package)
                        package = package_of(package)
        return present


def _distance(failure: Failure) -> int:
    """The way to a failure that is excused may not have been examined, so it must not decide the order."""
    return 0 if failure.status == "optional" else failure.distance

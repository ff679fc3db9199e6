"""What verifying a class would throw."""

from collections.abc import Iterator
from functools import partial
from itertools import filterfalse

from msgspec.structs import replace

from cpscan.analysis.failures.classes import ClassFailures
from cpscan.analysis.failures.suspect import AtSite, Suspect, on_verifying
from cpscan.analysis.linking import Linking
from cpscan.core.assignments import Outcome, failing_assignments, is_verifiable
from cpscan.core.columns import NONE
from cpscan.core.steps import Event, Steps
from cpscan.core.summary import Use
from cpscan.formats.names import binary_name
from cpscan.loading.defining import INCOMPATIBLE
from cpscan.model.failure import Failure, FailureKind, Stage


class VerificationFailures:
    def __init__(self, linking: Linking, classes: ClassFailures) -> None:
        self._linking = linking
        self._table = linking.table
        self._summary = linking.summary
        self._classes = classes

    def suspects(self, steps: Steps | None) -> Iterator[Suspect]:
        """In a class that no search sees verified, a missing class is left out: its sites report it.

        No fault of such a class is an error, since 36 of 46 healthy programs have an unused one that fails.
        """
        hierarchy = self._linking.hierarchy
        for place in self._table.shards if self._linking.engine.launch.vm.verify else ():
            if place.loader == "boot":
                continue  # the JVM trusts its classes
            for class_ in filterfalse(partial(is_verifiable, hierarchy), self._table.classes_in(place)):
                if steps is not None and steps.last(Event.VERIFY, class_) != NONE:
                    yield from self.of_class(class_)
                elif self._linking.binding.is_linked(class_) and hierarchy.loads(class_):
                    yield from self.of_class(class_, only=Outcome.NOT_ASSIGNABLE)

    def of_class(self, class_: int, only: int | None = None) -> Iterator[Suspect]:
        culprits: set[str] = set()
        for assignment, outcome in failing_assignments(self._linking.hierarchy, class_):
            if only not in (None, outcome):
                continue
            failure = self._failure(class_, assignment, outcome)
            if outcome == Outcome.NOT_IMPLEMENTED:
                yield Suspect(failure, self._calls(assignment))
            elif failure.culprit not in culprits:
                culprits.add(failure.culprit)
                stage = Stage("verifying", self._table.method_name(self._summary.assignment_method[assignment]))
                yield Suspect(replace(failure, stage=stage), (on_verifying(class_),))

    def _calls(self, assignment: int) -> tuple[AtSite, ...]:
        """The calls on the interface, in the method that makes the assignment."""
        summary = self._summary
        method = summary.assignment_method[assignment]
        references = ((site, summary.site_reference[site]) for site in summary.sites_of(method))
        return tuple(
            AtSite(method, site)
            for site, reference in references
            if summary.reference_type[reference] == summary.assignment_target[assignment]
            and summary.use_of(reference) == Use.INTERFACE
        )

    def _failure(self, class_: int, assignment: int, outcome: int) -> Failure:
        table = self._table
        types = self._summary.assignment_source[assignment], self._summary.assignment_target[assignment]
        source_name, target_name = map(self._summary.type_name, types)
        source, target = (self._linking.binding.type_class[type_] for type_ in types)
        if outcome == Outcome.NO_TARGET:
            return self._classes.needed_by(class_, target_name, target)
        if outcome == Outcome.NO_SOURCE:
            return self._classes.needed_by(class_, source_name, source)
        throws, message = "VerifyError", f"Type '{source_name}' is not assignable to '{target_name}'"
        if outcome == Outcome.NOT_IMPLEMENTED:
            throws = INCOMPATIBLE
            message = binary_name(f"Class {source_name} does not implement the requested interface {target_name}")
        holder, other = table.entry_of(source), table.entry_of(target)
        return Failure(
            kind=FailureKind.NOT_ASSIGNABLE,
            throws=throws,
            message=message,
            culprit=source_name,
            holder=holder,
            referrer=table.name(class_),
            user=table.entry_of(class_),
            via=target_name,
            other=None if other == holder or other.jdk else other,
        )

"""Virtual calls that select no method that they may run (JVMS 5.4.6)."""

from collections.abc import Iterator
from functools import cached_property

from cpscan.analysis.failures.sites import SiteFailures
from cpscan.analysis.failures.suspect import AtStep, Suspect
from cpscan.analysis.linking import Linking
from cpscan.core.classfile import ABSTRACT, INTERFACE
from cpscan.core.columns import NONE
from cpscan.core.resolution import CONFLICT, select_method
from cpscan.core.steps import Event, Steps
from cpscan.core.summary import Use
from cpscan.core.uses import references_with
from cpscan.formats.names import binary_name, java_member
from cpscan.loading.defining import ILLEGAL_ACCESS, INCOMPATIBLE
from cpscan.model.failure import Failure, FailureKind

_LAST_TO_CALL_A_CONFLICT_ABSTRACT = 21


class CallFailures:
    def __init__(self, linking: Linking, sites: SiteFailures) -> None:
        self._linking = linking
        self._table = linking.table
        self._summary = linking.summary
        self._sites = sites

    def suspects(self, steps: Steps) -> Iterator[Suspect]:
        """One for each receiver and method, and each entry that makes the call."""
        calls: dict[tuple[int, int, int], list[int]] = {}
        for step in steps.all_of(Event.FAIL_CALL):
            signature = self._summary.reference_signature[self._summary.site_reference[steps.site[step]]]
            caller = self._linking.binding.class_entry[self._summary.class_of_site(steps.site[step])]
            calls.setdefault((steps.subject[step], signature, caller), []).append(step)
        for (receiver, signature, _), failing in calls.items():
            maker = None
            if self._summary.class_flags[receiver] & INTERFACE:  # a lambda, which its maker implements
                maker = self._summary.class_of_site(steps.site[steps.premise[failing[0]]])
                if self._lambdas_may_have(receiver, signature, maker):
                    continue
            yield Suspect(self._failure(receiver, steps.site[failing[0]], maker), tuple(map(AtStep, failing)))

    @cached_property
    def _implemented(self) -> set[tuple[int, int]]:
        links = self._linking.links
        shards = self._linking.binding.shards
        lambdas = (x for shard in shards for x in references_with(links, shard, Use.LAMBDA, Use.LAMBDA))
        return {(links.binding.owner(x), self._summary.reference_signature[x]) for x in lambdas}

    def _lambdas_may_have(self, interface: int, signature: int, maker: int) -> bool:
        """A lambda with bridges has the signature 0. An entry at odds with its own lambda means a bridge was missed."""
        if self._summary.declared(self._linking.hierarchy.superclass[interface], signature) != NONE:
            return True  # the interface repeats a method of Object
        if self._table.place_of(maker) is self._table.place_of(interface):
            return True
        return not self._implemented.isdisjoint([(interface, signature), (interface, 0)])

    def _failure(self, receiver: int, site: int, maker: int | None) -> Failure:
        table = self._table
        user = table.summary.class_of_site(site)
        reference = self._summary.site_reference[site]
        name, descriptor = self._sites.member_of(user, reference)
        declarer = self._summary.member_class[self._linking.links.member[reference]]
        selected = select_method(self._linking.hierarchy, receiver, self._summary.reference_signature[reference])
        release = self._linking.engine.jdk.release
        class_name = binary_name(table.name(receiver))
        declared = java_member(name, descriptor)
        member = java_member(name, descriptor, table.name(receiver))
        throws, message = "AbstractMethodError", f"{class_name}.{name}{descriptor}"
        calls_it_abstract = (
            self._summary.use_of(reference) != Use.VIRTUAL and 8 < release <= _LAST_TO_CALL_A_CONFLICT_ABSTRACT
        )
        if selected == CONFLICT and not calls_it_abstract:
            throws, message = (
                INCOMPATIBLE,
                f"Conflicting default methods: {class_name} inherits more than one '{declared}'",
            )
        elif selected >= 0 and not self._summary.member_flags[selected] & ABSTRACT:
            throws, message = ILLEGAL_ACCESS, f"'{member}'"
        elif release > 8:
            message = (
                f"Receiver class {class_name} does not define or inherit an implementation of the resolved method "
                f"'abstract {declared}' of {binary_name(table.name(declarer))}."
            )
        holder = table.entry_of(receiver)
        other = table.entry_of(declarer if maker is None else maker)
        return Failure(
            kind=FailureKind.NO_IMPLEMENTATION,
            throws=throws,
            message=message,
            culprit=table.name(receiver),
            holder=holder,
            referrer=table.name(user),
            user=table.entry_of(user),
            member=member,
            via=table.name(declarer),
            other=None if other == holder else other,
        )

"""Virtual calls: each call meets each class that has been instantiated and can receive it."""

from typing import Final, final

from mypy_extensions import i64

from cpscan.core.classfile import ABSTRACT, FINAL, PRIVATE, PROTECTED, PUBLIC, STATIC
from cpscan.core.columns import NONE, HashTable, Lists, Sieve
from cpscan.core.exposure import UNGUARDED, without_general_handlers
from cpscan.core.hashing import mix
from cpscan.core.links import Links
from cpscan.core.resolution import select_method
from cpscan.core.steps import Cause, Edge, Event, Steps
from cpscan.core.summary import INITIALISER, METHOD, Use


@final
class Dispatch:
    def __init__(self, links: Links, steps: Steps) -> None:
        class_count = len(links.binding.class_entry)
        self._links: Final = links
        self._summary: Final = links.summary
        self._hierarchy: Final = links.hierarchy
        self._steps: Final = steps
        self._calls: Final = Lists(class_count)  # on each class, as steps
        self._instances: Final = Lists(class_count)  # of each class or a subtype, as steps
        self._called: Final = HashTable(class_count)  # the exposure, by class and signature
        self._maybe_called: Final = Sieve(class_count)  # spares most look-ups

    def note_call(self, reference: i64, cause: Cause) -> None:
        """A call that was made on a supertype already meets every receiver that this one would."""
        hierarchy = self._hierarchy
        owner = self._links.binding.owner(reference)
        signature = self._summary.reference_signature[reference]
        exposure = cause.exposure
        for row in range(hierarchy.first_ancestor[owner], hierarchy.end_ancestor[owner]):
            key = mix(signature, hierarchy.ancestors[row])
            if self._maybe_called.may_have(key):
                exposure &= ~self._called.get(key, 0)
                if exposure == 0:
                    return
        key = mix(signature, owner)
        self._maybe_called.add(key)
        self._called.put(key, self._called.get(key, 0) | cause.exposure)
        self._steps.add(Event.DISPATCH, reference, cause)

    def add_call(self, call: i64) -> None:
        owner = self._links.binding.owner(self._steps.subject[call])
        self._calls.add(owner, call)
        link = self._instances.first(owner)
        while link != NONE:
            self._meet(call, self._instances.value(link))
            link = self._instances.next(link)

    def add_instance(self, instance: i64) -> None:
        hierarchy = self._hierarchy
        class_ = self._steps.subject[instance]
        for row in range(hierarchy.first_ancestor[class_], hierarchy.end_ancestor[class_]):
            supertype = hierarchy.ancestors[row]
            self._instances.add(supertype, instance)
            link = self._calls.first(supertype)
            while link != NONE:
                self._meet(self._calls.value(link), instance)
                link = self._calls.next(link)

    def has_instance(self, class_: i64) -> bool:
        """Whether it, or a subtype, has been instantiated."""
        return self._instances.first(class_) != NONE

    def _meet(self, call: i64, instance: i64) -> None:
        steps = self._steps
        summary = self._summary
        reference = steps.subject[call]
        receiver = steps.subject[instance]
        selected = select_method(self._hierarchy, receiver, summary.reference_signature[reference])
        flags = summary.member_flags[selected] if selected >= 0 else i64(ABSTRACT)
        exposure = steps.exposure[call]
        fails = flags & ABSTRACT != 0 or (not flags & PUBLIC and summary.use_of(reference) == Use.INTERFACE)
        if not fails:
            if not flags & PUBLIC and not self._may_override(selected, self._links.member[reference]):
                selected = self._links.member[reference]
            elif exposure != UNGUARDED and self._leaves_entry(selected, self._links.member[reference]):
                exposure = without_general_handlers(exposure)
        # An object that is made under a handler is there to be tried, so the handler speaks for its methods too.
        exposure &= steps.exposure[instance]
        if fails:
            if exposure and not self._hierarchy.is_incomplete(receiver):
                steps.add(Event.FAIL_CALL, receiver, self._cause(call, instance, exposure))
        elif summary.has_sites(selected) and steps.would_add(Event.ENTER, selected, exposure):
            steps.mark(Event.ENTER, selected, self._cause(call, instance, exposure))

    def _cause(self, call: i64, instance: i64, exposure: i64) -> Cause:
        return Cause(exposure, self._steps.site[call], self._steps.parent[call], instance, Edge.DISPATCH)

    def _leaves_entry(self, selected: i64, resolved: i64) -> bool:
        entries = self._links.binding.class_entry
        return entries[self._summary.member_class[selected]] != entries[self._summary.member_class[resolved]]

    def _may_override(self, method: i64, overridden: i64) -> bool:
        """A package-private method is not overridden from another package (JVMS 5.4.5)."""
        summary = self._summary
        if summary.member_flags[overridden] & (PUBLIC | PROTECTED):
            return True
        return self._links.binding.share_a_package(summary.member_class[method], summary.member_class[overridden])

    def call_back(self, instance: i64) -> None:
        """The platform may call any method that it declares, on an object that it is given."""
        hierarchy = self._hierarchy
        summary = self._summary
        binding = self._links.binding
        class_ = self._steps.subject[instance]
        cause = self._steps.cause_of(instance)
        cause.edge = Edge.CALLBACK
        for row in range(hierarchy.first_ancestor[class_], hierarchy.end_ancestor[class_]):
            supertype = hierarchy.ancestors[row]
            if not binding.is_platform(supertype):
                continue
            for method in range(summary.first_member[supertype], summary.first_member[supertype + 1]):
                if summary.member_flags[method] & (METHOD | INITIALISER | PRIVATE | STATIC | FINAL) == METHOD:
                    selected = select_method(hierarchy, class_, summary.member_signature[method])
                    if (
                        selected >= 0
                        and summary.has_sites(selected)
                        and binding.is_linked(summary.member_class[selected])
                    ):
                        self._steps.mark(Event.ENTER, selected, cause)

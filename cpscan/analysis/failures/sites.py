"""Instructions whose references do not resolve, in the JVM's words."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from cpscan.analysis.failures.classes import ClassFailures
from cpscan.analysis.failures.suspect import AtEvent, AtSite, Suspect, Trigger, on_verifying
from cpscan.analysis.failures.throwables import KIND_OF_FAULT, THROWABLE_OF_FAULT
from cpscan.analysis.failures.unavoidable import initialiser_must_meet, methods_that_must_meet
from cpscan.analysis.linking import Linking
from cpscan.core.binding import MISSING
from cpscan.core.classfile import OBJECT, PRIVATE, PROTECTED
from cpscan.core.columns import NONE
from cpscan.core.links import Fault
from cpscan.core.steps import Event
from cpscan.core.summariser import member_named_by
from cpscan.core.summary import Use
from cpscan.formats.names import binary_name, java_member
from cpscan.model.failure import Failure, Stage

_OF_THE_CLASS = (Fault.NOT_EXPORTED, Fault.CLASS_ACCESS, Fault.NOT_INSTANTIABLE)
_FIRST_WITH_SOURCE_WORDING = 13
_FIRST_TO_NAME_A_FIELDS_CLASS = 21


class SiteFailures:
    def __init__(self, linking: Linking, classes: ClassFailures) -> None:
        self._linking = linking
        self._links = linking.links
        self._table = linking.table
        self._summary = linking.summary
        self._classes = classes
        self._members: dict[int, tuple[str, str]] = {}

    def suspects(self, may_run: Callable[[int], bool]) -> Iterator[Suspect]:
        """One for each class and faulty reference.

        A class that fails to load is reported once for itself, and an absent library once for each entry that uses
        it. Their sites add something only in the methods that `may_run`.
        """
        for faulty_sites in self._links.faulty_sites.values():
            by_reference: dict[tuple[int, int, int], list[AtSite]] = {}
            is_absent: dict[int, bool] = {}
            for method, site, fault in faulty_sites:
                reference = self._summary.site_reference[site]
                user = self._summary.member_class[method]
                if fault == Fault.NO_CLASS:
                    reference = self._summary.reference_type[reference]  # all its members fail alike
                    if not self._adds_something(user, reference, is_absent) and not may_run(method):
                        continue
                by_reference.setdefault((user, reference, fault), []).append(AtSite(method, site))
            for (user, _, fault), sites in by_reference.items():
                if suspect := self.of_sites(user, fault, sites):
                    yield suspect

    def in_class(self, user: int) -> Iterator[Suspect]:
        """One for each site, whether or not it may run."""
        for method in self._summary.members_of(user) if self._linking.hierarchy.loads(user) else ():
            for site in self._summary.sites_of(method):
                fault = self._links.fault_for(user, self._summary.site_reference[site])
                if fault != Fault.NONE and (suspect := self.of_sites(user, fault, [AtSite(method, site)])):
                    yield suspect

    def _adds_something(self, user: int, type_: int, is_absent: dict[int, bool]) -> bool:
        if self._linking.binding.type_class[type_] != MISSING:
            return False
        if type_ in is_absent:
            return not is_absent[type_]
        is_absent[type_] = self._classes.holder_of(self._summary.type_name(type_), self._table.place_of(user)) is None
        return True

    def of_sites(self, user: int, fault: int, sites: list[AtSite]) -> Suspect | None:
        reference = self._summary.site_reference[sites[0].site]
        triggers: tuple[Trigger, ...] = tuple(sites)
        if fault == Fault.NO_CLASS:
            name = self._summary.type_name(self._summary.reference_type[reference])
            failure = self._classes.needed_by(user, name, self._linking.binding.owner(reference))
            if self._summary.use_of(reference) == Use.DESCRIPTOR:
                failure = replace(failure, stage=Stage("linking-call-site", binary_name(self._table.name(user))))
            return Suspect(failure, triggers)
        if fault == Fault.SPLIT_NEST:
            return self._of_nest(user, reference, triggers)
        failure = self._unresolved(user, reference, fault)
        if fault == Fault.PROTECTED_RECEIVER:
            stage = Stage("verifying", self._table.method_name(sites[0].method))
            return Suspect(replace(failure, stage=stage), (on_verifying(user),))
        if failure.holder and failure.holder.jdk:
            # A test of the Java version that cannot be followed excuses nothing if both arms have the fault.
            doomed = methods_that_must_meet(self._table, sites)
            triggers += tuple(AtEvent(Event.ENTER, x) for x in doomed)
            failure = replace(failure, stops_initialiser=initialiser_must_meet(self._links, user, sites, doomed))
        return Suspect(failure, triggers)

    def _of_nest(self, user: int, reference: int, triggers: tuple[Trigger, ...]) -> Suspect | None:
        """A nested class and its host must come from one compilation, and from one loader."""
        table = self._table
        host = self._linking.binding.type_class[self._summary.nest_host[user]]
        file = table.file(host)
        listed = [table.name(host), *(file.class_list("NestMembers") or ())] if file else []
        declarer = self._summary.member_class[self._links.member[reference]]
        if all(table.name(x) in listed and self._linking.binding.share_a_package(x, host) for x in (user, declarer)):
            return None
        failure = self._unresolved(user, reference, Fault.SPLIT_NEST)
        return Suspect(
            replace(failure, culprit=table.name(host), holder=table.entry_of(host), via=failure.culprit), triggers
        )

    def member_of(self, user: int, reference: int) -> tuple[str, str]:
        """The name and descriptor, which the summary keeps only as a hash."""
        signature = self._summary.reference_signature[reference]
        if signature not in self._members:
            file = self._table.file(user)
            self._members[signature] = (member_named_by(file, signature) if file else None) or ("?", "()V")
        return self._members[signature]

    def _unresolved(self, user: int, reference: int, fault: int) -> Failure:
        table = self._table
        owner = self._linking.binding.owner(reference)
        name, descriptor = ("", "") if fault in _OF_THE_CLASS else self.member_of(user, reference)
        blamed = owner
        if name and self._links.member[reference] != NONE:
            blamed = self._summary.member_class[self._links.member[reference]]
        elif fault in (Fault.NO_FIELD, Fault.NO_METHOD) and name != "<init>":
            blamed = self._foreign_supertype(owner) if table.place_of(owner) is table.place_of(user) else owner
        return Failure(
            kind=KIND_OF_FAULT[fault],
            throws=THROWABLE_OF_FAULT[fault],
            message=self._message(user, reference, fault, name, descriptor),
            culprit=table.name(owner),
            holder=table.entry_of(blamed),
            referrer=table.name(user),
            user=table.entry_of(user),
            member=java_member(name, descriptor, table.name(owner)) if name else "",
            via="" if blamed == owner else table.name(blamed),
            inherited_from="" if table.place_of(blamed).entry.has_class(table.name(owner)) else table.name(blamed),
        )

    def _foreign_supertype(self, class_: int) -> int:
        """A class that lacks a member which its own jar uses must have inherited it from elsewhere."""
        table = self._table
        hierarchy = self._linking.hierarchy
        foreign = [
            x
            for x in hierarchy.ancestors_of(class_)
            if table.place_of(x) is not table.place_of(class_)
            and self._summary.members_of(x)
            and table.name(x) != OBJECT
        ]
        binding = self._linking.binding
        return max(foreign, key=lambda x: (binding.is_linked(x), len(hierarchy.ancestors_of(x))), default=class_)

    def _message(self, user: int, reference: int, fault: int, name: str, descriptor: str) -> str:
        class_ = self._linking.binding.owner(reference)
        internal = self._table.name(class_)
        owner = binary_name(internal)
        client = binary_name(self._table.name(user))
        release = self._linking.engine.jdk.release
        is_method = descriptor.startswith("(")
        method = f"{owner}.{name}{descriptor}"
        if release >= _FIRST_WITH_SOURCE_WORDING:
            method = f"'{java_member(name, descriptor, internal)}'"
        member = f"method {method}" if is_method else f"field {owner}.{name}"
        match fault:
            case Fault.NO_METHOD | Fault.ABSTRACT_CALL:
                return method
            case Fault.NO_FIELD if release < _FIRST_TO_NAME_A_FIELDS_CLASS:
                return name
            case Fault.NO_FIELD:
                return f"Class {owner} does not have member field '{java_member(name, descriptor)}'"
            case Fault.NOT_INSTANTIABLE:
                return owner
            case Fault.EXPECTED_CLASS:
                return f"Found interface {owner}, but class was expected"
            case Fault.EXPECTED_INTERFACE:
                return f"Found class {owner}, but interface was expected"
            case Fault.EXPECTED_STATIC:
                return f"Expected static {member}"
            case Fault.EXPECTED_INSTANCE:
                return f"{'Expecting' if is_method else 'Expected'} non-static {member}"
            case Fault.FINAL_WRITE:
                return f"Update to final {member} attempted from a different class ({client})"
            case Fault.PROTECTED_RECEIVER:
                return (
                    f"Bad access to protected data: Type '{internal}' is not assignable to '{self._table.name(user)}'"
                )
            case Fault.NOT_EXPORTED:
                return f"class {client} cannot access class {owner} because {self._linking.denial(user, class_)}"
            case Fault.CLASS_ACCESS:
                return f"{'tried' if release == 8 else 'failed'} to access class {owner} from class {client}"
        if release == 8:
            return f"tried to access {member} from class {client}"
        flags = self._summary.member_flags[self._links.member[reference]]
        access = "private " if flags & PRIVATE else "protected " if flags & PROTECTED else ""
        return f"class {client} tried to access {access}{member}"

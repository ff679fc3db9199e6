"""The failures of loading, resolution and dispatch, in the JVM's words."""

from collections.abc import Iterator

import numpy as np

from cpscan.analysis.classes import MISSING
from cpscan.analysis.failure import Failure
from cpscan.analysis.reach import NEVER, UNREACHED, FailedCall, Reach, level_of
from cpscan.analysis.resolution import CONFLICT, Fault
from cpscan.formats.arrays import Array, distinct, where
from cpscan.formats.classfile import INTERFACE, PRIVATE, PROTECTED, Tag
from cpscan.formats.names import binary_name, java_member, package_of
from cpscan.loading.defining import ILLEGAL_ACCESS, INCOMPATIBLE, NO_CLASS_DEF, NOT_FOUND, LoadError
from cpscan.loading.loaders import Loader
from cpscan.loading.search_path import Place
from cpscan.model.entry import order_is_guaranteed
from cpscan.store.index import Use, signatures

_MEMBER_REFS = (Tag.FIELDREF, Tag.METHODREF, Tag.INTERFACE_METHODREF)
_THROWS = {
    Fault.NOT_EXPORTED: ILLEGAL_ACCESS, Fault.CLASS_ACCESS: ILLEGAL_ACCESS, Fault.MEMBER_ACCESS: ILLEGAL_ACCESS,
    Fault.FINAL_WRITE: ILLEGAL_ACCESS, Fault.NO_FIELD: "NoSuchFieldError", Fault.NO_METHOD: "NoSuchMethodError",
    Fault.NOT_INSTANTIABLE: "InstantiationError", Fault.ABSTRACT_CALL: "AbstractMethodError",
}  # fmt: skip
_FIRST_WITH_SOURCE_WORDING = 13


class Faults:
    def __init__(self, reach: Reach) -> None:
        self._reach, self._resolver, self._table = reach, reach.resolver, reach.table
        self._members: dict[int, tuple[str, str]] = {}

    def of_sites(self, sites: Array, faults: Array) -> Iterator[Failure]:
        """For each class and faulty reference, the site that is most surely reached, or else least guarded."""
        table, resolver, index = self._table, self._resolver, self._table.index
        methods, guards = table.methods_of(sites), index.site_guard[sites]
        levels = self._reach.methods.level[methods]
        for level in range(UNREACHED):
            rows = where(self._reach.methods.level[methods] == level)
            levels[rows] = level_of(guards[rows], level)
        refs, users = index.site_ref[sites], table.member_class[methods].astype(np.int64)
        unloadable = faults == Fault.NO_CLASS
        # A class that fails to load is reported once for itself, so only reached uses of it add anything.
        order = np.lexsort((guards, levels))
        order = order[(~unloadable | (resolver.owner[refs] == MISSING) | (levels < UNREACHED))[order]]
        keys = users << 33 | np.where(unloadable, index.ref_type[refs].astype(np.int64) | 1 << 32, refs)
        rows = np.sort(order[distinct(keys[order])[0]])
        for site, ref, user, fault, level in zip(
            *(column[rows].tolist() for column in (sites, refs, users, faults, levels))
        ):
            if fault == Fault.NO_CLASS:
                yield self.failing_class(index.types[index.ref_type[ref]], int(resolver.owner[ref]), user, site, level)
            else:
                yield self._unresolved(ref, user, Fault(fault), site, level)

    def failing_class(self, name: str, row: int, user: int, site: int, level: int) -> Failure:
        """`user` needs a class that is missing or does not load."""
        table = self._table
        error = None if row == MISSING else self._reach.hierarchy.error_of(row)
        if error:
            failure = self.of_error(error, site, level)
            failure.via = name
            if error.culprit == error.name:
                failure.referrer, failure.place = table.names[user], table.place_of(user)
            return failure
        return Failure(
            throws=NO_CLASS_DEF,
            message=name,
            culprit=name,
            holder=self.holder_of(table.loader_of(user), name, table.place_of(user)),
            referrer=table.names[user],
            place=table.place_of(user),
            missing=True,
            site=site,
            level=level,
        )

    def of_error(self, error: LoadError, site: int = NEVER, level: int = UNREACHED) -> Failure:
        engine, place = self._table.engine, error.place
        assert place
        loader = engine.loaders[place.loader]
        holder = place if error.culprit == error.name else engine.find(loader, error.culprit)
        return Failure(
            throws=NO_CLASS_DEF if error.throws == NOT_FOUND else error.throws,
            message=error.message,
            culprit=error.culprit,
            holder=holder or self.holder_of(loader, error.culprit, place),
            referrer=error.name,
            place=place,
            missing=holder is None,
            site=site,
            level=level,
            stage=f"loading {binary_name(error.name)}",
        )

    def of_final_methods(self) -> Iterator[Failure]:
        table, reach = self._table, self._reach
        for row in self._resolver.override_final_methods().tolist():
            if error := reach.hierarchy.definer.error_of(table.place_of(row), table.names[row]):
                yield self.of_error(error, int(reach.verified.site[row]), int(reach.verified.level[row]))

    def holder_of(self, loader: Loader, name: str, referrer: Place | None) -> Place | None:
        """The entry in which a missing class would be expected: one that has its package."""
        engine, package = self._table.engine, package_of(name)
        suppliers = engine.suppliers(loader, package) or [
            x for x in engine.loaders["boot"].assumed if package in x.entry.packages
        ]
        # A package that a product shares among its parts, optional ones too, says nothing about their versions.
        if not package or (referrer and any(place.info.is_released_with(referrer.info) for place in suppliers)):
            return None
        suppliers = [place for place in suppliers if place.jdk or _is_at_home(place, package)]
        rivals = [
            place
            for place in suppliers
            if place is suppliers[0] or not order_is_guaranteed(suppliers[0].info, place.info)
        ]
        return min(rivals, key=lambda place: place.name, default=None)

    def member_of(self, ref: int, user: int) -> tuple[str, str]:
        """The name and descriptor, which the index keeps only as a hash."""
        signature = int(self._table.index.ref_signature[ref])
        if signature not in self._members and (file := self._table.file(user)):
            members = [file.name_and_type(slot) for slot in file.slots() if file.tag(slot) in _MEMBER_REFS]
            self._members.update(zip(signatures(members).tolist(), members))
        return self._members.get(signature, ("?", "()V"))

    def _unresolved(self, ref: int, user: int, fault: Fault, site: int, level: int) -> Failure:
        table, resolver = self._table, self._resolver
        owner, member = int(resolver.owner[ref]), int(resolver.member[ref])
        on_class = fault in (Fault.NOT_EXPORTED, Fault.CLASS_ACCESS, Fault.NOT_INSTANTIABLE)
        name, descriptor = ("", "") if on_class else self.member_of(ref, user)
        declared = "" if on_class else java_member(name, descriptor, table.names[owner])
        failure = Failure(
            throws=_THROWS.get(fault, INCOMPATIBLE),
            message=self._message(fault, ref, user, name, descriptor),
            culprit=table.names[owner],
            holder=table.place_of(owner),
            referrer=table.names[user],
            place=table.place_of(user),
            member=declared,
            site=site,
            level=level,
        )
        if member >= 0 and not on_class:
            self._blame(failure, int(table.member_class[member]))
        elif fault in (Fault.NO_FIELD, Fault.NO_METHOD) and name != "<init>" and failure.holder is failure.place:
            self._blame_supertype(failure, owner)
        return failure

    def _blame(self, failure: Failure, row: int) -> None:
        if self._table.names[row] != failure.culprit:
            failure.via, failure.holder = self._table.names[row], self._table.place_of(row)

    def _blame_supertype(self, failure: Failure, row: int) -> None:
        """A class that lacks a member which its own jar uses must have inherited it from elsewhere."""
        table = self._table
        ancestors = self._reach.hierarchy.ancestors(np.array([row]))[0].tolist()
        foreign = [x for x in ancestors if table.place[x] != table.place[row] and x != table.object]
        foreign = [x for x in foreign if table.index.member_count[x]]
        depth = np.bincount(self._reach.hierarchy.ancestors(np.array(foreign, np.intp))[1], minlength=len(foreign))
        if foreign:
            self._blame(failure, max(zip(foreign, depth), key=lambda x: (x[0] < table.linked, x[1]))[0])

    def _message(self, fault: Fault, ref: int, user: int, name: str, descriptor: str) -> str:
        table, resolver = self._table, self._resolver
        internal = table.names[resolver.owner[ref]]
        owner, client, release = (
            binary_name(internal),
            f"class {binary_name(table.names[user])}",
            table.engine.jdk.release,
        )
        is_method, old = descriptor.startswith("("), release < _FIRST_WITH_SOURCE_WORDING
        method = f"{owner}.{name}{descriptor}" if old else f"'{java_member(name, descriptor, internal)}'"
        member = f"method {method}" if is_method else f"field {owner}.{name}"
        match fault:
            case Fault.NO_METHOD | Fault.ABSTRACT_CALL:
                return method
            case Fault.NO_FIELD:
                return (
                    name
                    if release < 21
                    else f"Class {owner} does not have member field '{java_member(name, descriptor)}'"
                )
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
                return f"Update to final {member} attempted from a different class ({client[6:]})"
            case Fault.NOT_EXPORTED:
                denial = self._reach.hierarchy.denial(int(table.index.ref_type[ref]))
                return f"{client} cannot access class {owner} because {denial}"
            case Fault.CLASS_ACCESS:
                return f"{'tried' if release == 8 else 'failed'} to access class {owner} from {client}"
        flags = resolver.member_flags[resolver.member[ref]]
        access = "private " if flags & PRIVATE else "protected " if flags & PROTECTED else ""
        return (
            f"tried to access {member} from {client}" if release == 8 else f"{client} tried to access {access}{member}"
        )

    def of_call(self, call: FailedCall) -> Failure | None:
        """None where the entry would be at odds with its own lambda, which means that a bridge was missed."""
        table, resolver = self._table, self._resolver
        user, ref = table.class_of(call.site), int(table.index.site_ref[call.site])
        name, descriptor = self.member_of(ref, user)
        declarer = int(table.member_class[resolver.member[ref]])
        receiver, declared = binary_name(table.names[call.receiver]), java_member(name, descriptor)
        throws, message = "AbstractMethodError", f"{receiver}.{name}{descriptor}"
        if call.selected == CONFLICT and (resolver.use[ref] == Use.VIRTUAL or not 8 < table.engine.jdk.release <= 21):
            throws, message = (
                INCOMPATIBLE,
                f"Conflicting default methods: {receiver} inherits more than one '{declared}'",
            )
        elif call.selected >= 0 and "Code" in table.member(call.selected).attributes:
            throws, message = ILLEGAL_ACCESS, f"'{java_member(name, descriptor, table.names[call.receiver])}'"
        elif table.engine.jdk.release > 8:
            message = (
                f"Receiver class {receiver} does not define or inherit an implementation of the resolved method "
                f"'abstract {declared}' of {binary_name(table.names[declarer])}."
            )
        holder, other = table.place_of(call.receiver), table.place_of(declarer)
        if table.flags[call.receiver] & INTERFACE:  # a lambda, which its maker implements
            other = table.place_of(table.class_of(int(self._reach.instantiated.site[call.receiver])))
            if other is holder:
                return None
        return Failure(
            throws=throws,
            message=message,
            culprit=table.names[call.receiver],
            holder=holder,
            referrer=table.names[user],
            place=table.place_of(user),
            member=java_member(name, descriptor, table.names[call.receiver]),
            receiver=call.receiver,
            site=call.site,
            level=call.level,
            via=table.names[declarer],
            other=None if other is holder else other,
        )


def _is_at_home(place: Place, package: str) -> bool:
    """Some jars carry a marker class or two in another library's package, which does not make them that library."""
    root, packages = package.split("/")[:2], place.entry.packages
    if len(packages.get(package, ())) > 2:
        return True
    return (
        100 * sum(len(rows) for name, rows in packages.items() if name.split("/")[:2] == root) > place.entry.class_count
    )

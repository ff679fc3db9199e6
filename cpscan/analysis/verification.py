"""What verifying the classes that are initialised would throw, and what the launcher's reflection would."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

import numpy as np

from cpscan.analysis.classes import MISSING
from cpscan.analysis.failure import Failure
from cpscan.analysis.faults import Faults
from cpscan.analysis.hierarchy import LOADS
from cpscan.analysis.reach import BRANCHY, ENTRY, SURE, UNREACHED, Reach
from cpscan.analysis.verifier import Assignment, class_assignments, dynamic_types
from cpscan.formats.arrays import Array, KeyTable, distinct, where
from cpscan.formats.classfile import INTERFACE, PUBLIC, ClassFile, Member, u2s
from cpscan.formats.names import binary_name, classes_in
from cpscan.loading.defining import INCOMPATIBLE
from cpscan.loading.search_path import Place
from cpscan.store.index import Use, signatures

# Following types through every method would take longer than all the rest of a scan. So classes are verified nearest
# the entry points first, until their code holds this many references: of those that name a class which does not load,
# of those whose entry is at odds with one that they use, and of any others that use another entry.
BUDGETS = 100_000, 5_000, 5_000

_LISTINGS = [f"get{declared}{kind}s" for declared in ("", "Declared") for kind in ("Method", "Field", "Constructor")]
_LISTING_SIGNATURES = signatures(
    [(name, f"()[Ljava/lang/reflect/{name.removeprefix('get').removeprefix('Declared')[:-1]};") for name in _LISTINGS]
)


@lru_cache(maxsize=1024)
def _flags_of(place: Place, name: str) -> int:
    return int(ClassFile(place.entry.read_class(name)).flags)


class Verification:
    def __init__(self, reach: Reach, faults: Faults) -> None:
        self._reach, self._faults, self._table, self._hierarchy = reach, faults, reach.table, reach.hierarchy

    def failures(self, known: list[Failure]) -> Iterator[Failure]:
        """`known` has the failures found so far, with their status."""
        if self._table.engine.launch.vm.verify:
            for row in self._candidates(known).tolist():
                yield from self.of_class(row)

    def _candidates(self, known: list[Failure]) -> Array:
        table = self._table
        trusted = np.array([place.loader == "boot" for place in table.places], bool)[table.place]
        rows = np.concatenate(self._reach.verifications)
        rows = rows[self._hierarchy.loads[rows] & ~trusted[rows]]
        types, owners = table.mentions(rows, in_passing=False)
        targets, homes = table.type_class[types], table.place[rows][owners].astype(np.int64)
        fails = (targets == MISSING) | (self._hierarchy.error[targets] != LOADS)
        foreign = ~fails & (targets < table.linked) & (table.place[targets] != homes)

        # An absent library is an error only near the entry points, so further out it is not worth verifying for.
        predicted = {name for x in known if x.status == "reached" and x.missing for name in (x.culprit, x.via)}
        first, number = distinct(types[fails])
        failing = types[fails][first].tolist()
        is_new = np.array([table.index.types[type_] not in predicted for type_ in failing], bool)[number]
        is_skew = np.array([self._is_skew(type_) for type_ in failing], bool)[number]
        suspects = owners[fails][is_new & (is_skew | (self._reach.verified.level[rows[owners[fails]]] < BRANCHY))]

        numbers = {place: n for n, place in enumerate(table.places)}
        pairs = {(x.place, x.holder) for x in known if x.origin == "skew"}
        keys = [numbers[one] << 32 | numbers[other] for one, other in pairs if one in numbers and other in numbers]
        at_odds = KeyTable(np.array(keys, np.uint64)).find((homes << 32 | table.place[targets]).view(np.uint64)) >= 0

        sizes = table.site_starts[table.member_starts[rows + 1]] - table.site_starts[table.member_starts[rows]]
        taken = np.zeros(len(rows), bool)
        for chosen, budget in zip((suspects, owners[foreign & at_odds], owners[foreign]), BUDGETS):
            wanted = np.zeros(len(rows), bool)
            wanted[chosen] = True
            within = where(wanted & ~taken & (sizes < budget))
            taken[within[sizes[within].cumsum() < budget]] = True
        return np.sort(rows[taken])

    def _is_skew(self, type_: int) -> bool:
        table, row = self._table, int(self._table.type_class[type_])
        place = table.places[table.type_place[type_]]
        if row != MISSING and (error := self._hierarchy.error_of(row)):
            return self._faults.of_error(error).origin != "absent"
        return self._faults.holder_of(table.engine.loaders[place.loader], table.index.types[type_], place) is not None

    def of_class(self, row: int) -> Iterator[Failure]:
        table, reach, file = self._table, self._reach, self._table.file(row)
        if file is None:
            return
        site, level = int(reach.verified.site[row]), int(reach.verified.level[row])
        culprits: set[str] = set()
        first = int(table.member_starts[row]) + len(file.fields)
        for number, (method, made) in enumerate(zip(file.methods, class_assignments(file)), first):
            yield from self._of_call_sites(row, file, number, method)
            for assignment in made:
                failure = self._check(row, number, assignment, site, level)
                if failure and failure.culprit not in culprits:
                    culprits.add(failure.culprit)
                    if failure.throws != INCOMPATIBLE or failure.stage:
                        failure.stage = f"verifying {binary_name(file.name)}.{method.name}"
                    yield failure

    def _check(self, row: int, method: int, assignment: Assignment, site: int, level: int) -> Failure | None:
        """The verifier loads the target, and the source too unless the target is an interface."""
        table, hierarchy, loader = self._table, self._hierarchy, self._table.loader_of(row)
        target, other = table.find(loader, assignment.target), table.engine.find(loader, assignment.target)
        if other is None or (target is not None and hierarchy.error[target] != LOADS):
            return self._faults.failing_class(
                assignment.target, MISSING if target is None else target, row, site, level
            )
        if other.entry.opaque or (target is not None and table.opaque[target]):
            return None
        source = table.find(loader, assignment.source)
        if source is None or source >= table.linked:
            return None
        # A platform class with no row is no class's supertype, or it would have one.
        flags = _flags_of(other, assignment.target) if target is None else table.flags[target]
        to_interface = flags & INTERFACE
        if to_interface and not assignment.is_receiver:
            return None
        if source == MISSING or hierarchy.error[source] != LOADS:
            return None if to_interface else self._faults.failing_class(assignment.source, source, row, site, level)
        if hierarchy.incomplete[source] or (target is not None and hierarchy.is_subtype(source, target)):
            return None
        throws, message = "VerifyError", f"Type '{assignment.source}' is not assignable to '{assignment.target}'"
        if to_interface:
            if target is None or table.flags[source] & INTERFACE:
                return None
            site, level = self._reach.first_site(method, self._reach.resolver.owner[table.refs_in(method)] == target)
            throws = INCOMPATIBLE
            message = binary_name(f"Class {assignment.source} does not implement the requested interface ")
            message += binary_name(assignment.target)
        holder = table.place_of(source)
        return Failure(
            throws=throws,
            message=message,
            culprit=assignment.source,
            holder=holder,
            referrer=table.names[row],
            place=table.place_of(row),
            site=site,
            level=level,
            via=assignment.target,
            other=None if other is holder or other.jdk else other,
        )

    def _of_types(self, names: Iterable[str], row: int, site: int, level: int, stage: str) -> Iterator[Failure]:
        table = self._table
        for name in dict.fromkeys(names):
            found = table.find(table.loader_of(row), name)
            if found is not None and (found == MISSING or self._hierarchy.error[found] != LOADS):
                failure = self._faults.failing_class(name, found, row, site, level)
                failure.stage = stage
                yield failure

    def _of_call_sites(self, row: int, file: ClassFile, number: int, method: Member) -> Iterator[Failure]:
        """Linking an invokedynamic loads the types of its own descriptor and of its arguments."""
        if self._names_a_failing_class[row] and self._reach.methods.level[number] < UNREACHED:
            site, level = self._reach.first_site(
                number, self._reach.resolver.use[self._table.refs_in(number)] == Use.LAMBDA
            )
            stage = f"linking an invokedynamic in {self._table.method_name(number)}"
            yield from self._of_types(dynamic_types(file, method), row, site, level, stage)

    def of_main_class(self, row: int) -> Iterator[Failure]:
        """The launcher finds `main` by reflection."""
        stage = f"looking for the main method of {binary_name(self._table.names[row])}"
        return self._of_types(self._reflected(row, "getMethods"), row, ENTRY, SURE, stage)

    def of_constructors(self, row: int) -> Iterator[Failure]:
        """Asking for one public constructor loads the types of all."""
        return self._of_types(self._reflected(row, "getConstructors"), row, ENTRY, SURE, "")

    def of_reflection(self) -> Iterator[Failure]:
        """A call like `Some.class.getDeclaredMethods()`."""
        table, reach, resolver = self._table, self._reach, self._reach.resolver
        refs = where((reach.refs.level < UNREACHED) & (resolver.use == Use.LITERAL.value) & (resolver.fault == 0))
        calls = table.index.site_ref.take(reach.refs.site[refs] + 1, mode="clip")
        for ref, listing in zip(
            refs.tolist(), KeyTable(_LISTING_SIGNATURES).find(table.index.ref_signature[calls]).tolist()
        ):
            if listing >= 0 and (row := int(resolver.owner[ref])) < table.linked:
                site, level, how = int(reach.refs.site[ref]), int(reach.refs.level[ref]), _LISTINGS[listing]
                yield from self._of_types(
                    self._reflected(row, how), row, site, level, f"{binary_name(table.names[row])}.class.{how}()"
                )

    @cached_property
    def _names_a_failing_class(self) -> Array:
        bound = self._table.type_class
        return self._table.mentioning((bound == MISSING) | (self._hierarchy.error[bound] != LOADS))

    def _reflected(self, row: int, listing: str) -> Iterator[str]:
        """The types that listing a class's members loads: those of their descriptors and `throws` clauses."""
        if not self._names_a_failing_class[row] or not (file := self._table.file(row)):
            return
        for member in file.fields if "Field" in listing else file.methods:
            if (member.name == "<init>") == ("Constructor" in listing) and (
                member.flags & PUBLIC or "Declared" in listing
            ):
                yield from classes_in(member.descriptor)
                yield from map(file.class_name, u2s(member.attributes.get("Exceptions", b""))[1:])

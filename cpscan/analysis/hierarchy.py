"""The supertypes of every class, and which classes cannot be loaded."""

import numpy as np

from cpscan.analysis.classes import MISSING, ClassTable
from cpscan.formats.arrays import Array, distinct, owners_of, spans, starts_of, where
from cpscan.formats.classfile import FINAL, INTERFACE, PUBLIC, RELEASE_TO_MAJOR
from cpscan.loading.defining import DEEPEST as DEEPEST
from cpscan.loading.defining import NO_CLASS_DEF, Definer, LoadError, LoadErrorKind, refusal_of
from cpscan.store.index import DAMAGED, SEALED, UNREADABLE

LOADS = -1


class Hierarchy:
    """Arrays pick out the classes that might not be definable; the Definer gives the verdict on each."""

    def __init__(self, table: ClassTable) -> None:
        self.table, index = table, table.index
        count = len(table.names)
        child, parent = owners_of(index.supertype_count), table.type_class[index.supertypes]
        extends = np.zeros(len(child), bool)
        extends[starts_of(index.supertype_count)[:-1][index.supertype_count > 0]] = True
        self.superclass = np.full(count, MISSING, np.int32)
        self.superclass[child[extends]] = parent[extends]
        self.denied = self._denied_types()

        self.errors: list[LoadError] = []
        self.error = np.full(count, LOADS, np.int32)  # a row of `errors`
        self.incomplete = table.opaque.copy()  # it or a supertype is opaque
        self.definer = Definer(table.engine)
        self._define(self._suspects(child, parent, extends))
        for edge in np.concatenate(
            [where((parent == MISSING) & ~extends), where((parent == MISSING) & extends)]
        ).tolist():
            row = int(child[edge])
            self.incomplete[row] = True
            if row < table.linked and self.error[row] == LOADS:
                missing = index.types[index.supertypes[edge]]
                self._fail(
                    row,
                    LoadError(
                        LoadErrorKind.ABSENT, NO_CLASS_DEF, missing, table.names[row], table.place_of(row), missing
                    ),
                )
        self._close(child[parent != MISSING], parent[parent != MISSING])
        self.loads = table.live & (self.error == LOADS)

    def _denied_types(self) -> Array:
        """The types that a module boundary keeps from the entry that names them."""
        table, layer = self.table, self.table.engine.layer
        denied = np.zeros(len(table.type_class), bool)
        if layer is None:
            return denied
        modules = {place.module.name if place.module else "": 0 for place in table.places}
        module = np.array([list(modules).index(x.module.name) + 1 if x.module else 0 for x in table.places])
        targets = table.type_class[: len(table.type_place)]
        rows = where((targets >= 0) & (module[table.type_place] != module[table.place[targets]]))
        first, number = distinct(module[table.type_place[rows]] << 32 | table.package[targets[rows]])
        verdicts = [self.denial(row) is not None for row in rows[first].tolist()]
        denied[rows] = np.array(verdicts, bool)[number]
        return denied

    def denial(self, type_: int) -> str | None:
        table, layer = self.table, self.table.engine.layer
        reader, target = table.places[table.type_place[type_]], table.place_of(table.type_class[type_])
        package = table.index.types[type_].rpartition("/")[0]
        return layer.denial(reader.module, target.module, package) if layer and not target.assumed else None

    def _suspects(self, child: Array, parent: Array, extends: Array) -> Array:
        table, index, release = self.table, self.table.index, self.table.engine.jdk.release
        major = index.version >> 16
        odd = (major > release + RELEASE_TO_MAJOR) | (major < 45) | (index.version & 0xFFFF > 3)
        odd |= (index.flags & UNREADABLE > 0) | (table.type_class[index.name] != np.arange(len(major)))
        flags = index.flags[parent]
        bad = np.where(extends, flags & (INTERFACE | FINAL) > 0, flags & INTERFACE == 0) | (flags & SEALED > 0)
        bad |= ((flags & PUBLIC == 0) & (table.package[parent] != table.package[child])) | self.denied[index.supertypes]
        odd[child[bad & (parent != MISSING) & ~table.opaque[parent]]] = True
        for place, first in table.first.items():
            for package, rows in place.entry.packages.items():
                if refusal_of(place, package, release):
                    odd[first:][list(rows.values())] = True
        return where(odd)

    def _define(self, rows: Array) -> None:
        table = self.table
        for row in rows[(rows < table.linked) & table.live[rows]].tolist():
            if error := self.definer.error_of(table.place_of(row), table.names[row]):
                self._fail(row, error)
            elif table.flags[row] & (UNREADABLE | DAMAGED) == UNREADABLE:  # the index reads more of a class
                name = table.names[row]
                message = f"Malformed code or constants in class file {name}"
                self._fail(
                    row,
                    LoadError(LoadErrorKind.MALFORMED, "ClassFormatError", message, name, table.place_of(row), name),
                )

    def _fail(self, row: int, error: LoadError) -> None:
        self.error[row] = len(self.errors)
        self.errors.append(error)

    def _close(self, child: Array, parent: Array) -> None:
        """Work down from the roots, so that each class takes over its supertypes' ancestors and failures."""
        count = len(self.error)
        self._first, self._count = np.arange(count), np.ones(count, np.intp)
        self._ancestors = np.arange(count, dtype=np.int32)
        waiting = np.zeros(count, bool)
        waiting[child] = True
        for depth in range(DEEPEST + 1):
            if not len(child):
                return
            blocked = np.zeros(count, bool)
            blocked[child[waiting[parent]]] = True
            ready = ~blocked[child]
            if not ready.any() or depth == DEEPEST:  # a cycle, or a hierarchy that the JVM cannot load either
                rows = where(waiting)
                self._define(rows[:DEEPEST])
                self.error[rows[self.error[rows] == LOADS]] = self.error[rows].max()
                self.incomplete |= waiting
                self.superclass[waiting] = MISSING
                return
            below, above = child[ready], parent[ready]
            child, parent, waiting = child[~ready], parent[~ready], blocked
            failing = where((self.error[above] != LOADS) & (self.error[below] == LOADS) & (below < self.table.linked))
            self.error[below[failing]] = self.error[above[failing]]
            self.incomplete[below[self.incomplete[above]]] = True
            ancestors, edges = self.ancestors(above)
            pairs = np.sort(np.concatenate([below[edges] << 32 | ancestors, below << 32 | below]))
            pairs = pairs[np.append(True, pairs[1:] != pairs[:-1])]
            bounds = where(np.diff(pairs >> 32, prepend=-1, append=-1))
            rows = pairs[bounds[:-1]] >> 32
            self._first[rows], self._count[rows] = len(self._ancestors) + bounds[:-1], np.diff(bounds)
            self._ancestors = np.concatenate([self._ancestors, pairs.astype(np.int32)])

    def ancestors(self, rows: Array) -> tuple[Array, Array]:
        """The classes themselves and all their supertypes, and for each the class's place in `rows`."""
        counts = self._count.take(rows)
        return self._ancestors.take(spans(self._first.take(rows), counts)), owners_of(counts)

    def are_subtypes(self, rows: Array, of: Array) -> Array:
        ancestors, owners = self.ancestors(rows)
        found = np.zeros(len(rows), bool)
        found[owners[ancestors == of.take(owners)]] = True
        return found

    def is_subtype(self, row: int, of: int) -> bool:
        first = self._first[row]
        return of in self._ancestors[first : first + self._count[row]].tolist()

    def error_of(self, row: int) -> LoadError | None:
        return None if self.error[row] == LOADS else self.errors[self.error[row]]

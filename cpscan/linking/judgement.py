"""Whether a failure is sure enough to predict. docs/delegation.md gives the policy in words."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cpscan.linking.classes import MISSING
from cpscan.linking.entry_points import EntryPoints, locally_guarded
from cpscan.linking.failure import Failure, Status
from cpscan.linking.optional import Needs
from cpscan.linking.reach import BRANCHY, CONDITIONAL_ENTRY, SURE, TESTED, UNREACHED, Edge, Reach
from cpscan.scanner.index import INTROSPECTS, Guard, Use

_RUNTIME = ("ClassCastException", "SecurityException")
_NEARBY = 4  # calls


class Hop(NamedTuple):
    site: int
    distance: int  # calls from the failure


class Judge:
    def __init__(self, reach: Reach, entry_points: EntryPoints) -> None:
        self._reach, self._table, self._entry_points = reach, reach.table, entry_points

    @cached_property
    def needs(self) -> Needs:
        return Needs(self._reach.resolver)

    def status(self, failure: Failure) -> Status:
        origin, level = failure.origin, failure.level
        if origin == "absent":
            return "optional" if level > BRANCHY else self._of_absent(failure)
        if level == UNREACHED:
            return "unreached" if origin == "skew" and not self._is_locally_guarded(failure) else "optional"
        if level >= TESTED and any(self._guards(hop, failure) for hop in self._guarded_hops(failure)):
            return "optional"
        if origin == "internal" and failure.missing is False and level >= BRANCHY and failure.site >= 0:
            return "unreached"
        if (
            failure.missing
            and failure.place
            and level > SURE
            and self.needs.of(failure.place, failure.culprit) == "optional"
        ):
            return "optional"
        return "reached"

    def _of_absent(self, failure: Failure) -> Status:
        if failure.place is None:
            return "reached"
        methods = self._reach.chain(failure.site)
        need = self.needs.of(failure.place, failure.culprit)
        user = self._table.place_of(self._table.member_class[methods[-1]]) if methods else failure.place
        direct = all(self._reach.edge[method] == Edge.CALL for method in methods)
        if failure.level == SURE and (direct or need != "optional"):
            return "reached"
        if need == "optional":
            return "optional"
        if user in self._entry_points.places or (failure.level < BRANCHY and not self.needs.probes(failure.place)):
            return "reached"
        return "unreached" if need == "required" else "optional"

    def _guarded_hops(self, failure: Failure) -> Iterator[Hop]:
        """The sites on the way to a failure that lie behind a test or a handler."""
        reach, seen = self._reach, set()
        hops = [Hop(failure.site, 0)]
        if failure.member and failure.via and (receiver := self._receiver(failure)) is not None:
            hops.append(Hop(int(reach.instantiated.site[receiver]), 0))
        for hop in hops:
            if hop.site < 0:
                continue
            method = self._table.method_of(hop.site)
            if self._table.index.site_guard[hop.site] >= Guard.TESTED:
                yield hop
            if method not in seen and reach.methods.level[method] >= TESTED:
                seen.add(method)
                if reach.methods.site[method] == CONDITIONAL_ENTRY:
                    yield Hop(-1 - method, hop.distance)
                hops += [Hop(site, hop.distance + 1) for site in reach.parents(method)]

    def _receiver(self, failure: Failure) -> int | None:
        return (
            self._table.row_of(failure.holder, failure.culprit)
            if failure.holder and failure.throws == "AbstractMethodError"
            else None
        )

    def _guards(self, hop: Hop, failure: Failure) -> bool:
        table = self._table
        method = table.method_of(hop.site) if hop.site >= 0 else -1 - hop.site
        row, guard = (
            int(table.member_class[method]),
            Guard(int(table.index.site_guard[hop.site]) if hop.site >= 0 else Guard.TESTED),
        )
        if guard & handler_for(failure.throws):
            return True
        # Code guards against what it knows of. It does not know of a quarrel between two other libraries.
        aware = failure.origin != "skew" or table.place_of(row) in (failure.place, failure.holder)
        if guard & Guard.ANY_THROWABLE and (aware or hop.distance <= _NEARBY):
            return True
        if guard & Guard.PROBED and aware and not self._probes_pass(table.site_starts[method], hop.site, row, failure):
            return True
        sites = table.sites_in(row)
        return bool(guard & Guard.TESTED) and aware and not self._probes_pass(sites.start, sites.stop, row, failure)

    def _probes_pass(self, start: int, stop: int, row: int, failure: Failure) -> bool:
        """Whether these sites look for the faulty library, find it, and ask nothing more of it."""
        table, resolver = self._table, self._reach.resolver
        refs = table.index.site_ref[start:stop]
        found = resolver.owner[refs[resolver.use[refs] >= Use.NAME.value]]
        if failure.origin != "skew" or table.flags[row] & INTROSPECTS or (found == MISSING).any():
            return False
        return any(table.place_of(x) is failure.holder for x in found.tolist())

    @cached_property
    def _locally_guarded(self) -> tuple[np.ndarray, np.ndarray]:
        table, resolver = self._table, self._reach.resolver
        # Only what some guarded site uses can be guarded everywhere, which spares a pass over all sites.
        guarded = table.index.site_ref[table.index.site_guard >= Guard.TESTED.value]
        classes = np.zeros(len(table.names) + 1, bool)
        classes[table.member_class[table.methods_of(resolver.faulty_sites)]] = True
        classes[:-1] |= ~self._reach.hierarchy.loads
        wanted = np.zeros_like(classes)
        wanted[resolver.owner[guarded]] = True
        wanted[MISSING] = False
        return locally_guarded(
            resolver, np.flatnonzero((wanted & classes).take(resolver.owner).take(table.index.site_ref))
        )

    def _is_locally_guarded(self, failure: Failure) -> bool:
        table, (classes, methods) = self._table, self._locally_guarded
        row = table.row_of(failure.place, failure.referrer) if failure.place else None
        if failure.site >= 0 and (
            table.index.site_guard[failure.site] >= Guard.TESTED or methods[table.method_of(failure.site)]
        ):
            return True
        return row is not None and bool(classes[row])


def handler_for(throws: str) -> Guard:
    return Guard.RuntimeException if throws in _RUNTIME else Guard.__members__.get(throws, Guard.LinkageError)

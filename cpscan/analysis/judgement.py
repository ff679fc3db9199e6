"""Whether a failure is sure enough to predict. docs/delegation.md gives the policy in words."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cpscan.analysis.classes import MISSING
from cpscan.analysis.entry_points import locally_guarded
from cpscan.analysis.failure import Failure, Status
from cpscan.analysis.optional import Needs
from cpscan.analysis.reach import BRANCHY, CAUGHT, CONDITIONAL_ENTRY, SURE, TESTED, UNREACHED, Edge, Reach
from cpscan.formats.arrays import Array, selected
from cpscan.formats.classfile import RELEASE_TO_MAJOR
from cpscan.formats.names import package_of
from cpscan.loading.defining import TOO_NEW
from cpscan.loading.jdk.removals import has_left
from cpscan.loading.search_path import Place
from cpscan.store.index import INTROSPECTS, Guard, Use

# A catch-all or a flag that is more calls away than this was not written with the failure in mind.
NEARBY = 4
# Libraries outlive the JDKs that they were built for, and keep rare paths that no longer link. Past this many branches
# such a failure is not predicted. A callback or a reflective guess counts as two.
FEW_BRANCHES = 5


_FOR_ONE_RELEASE = re.compile(r"(?i)(java|jdk|jre|/v)_?\d")  # as in Java11Blas: an adapter that is chosen by name
_GUESSED = (Edge.CALLBACK, Edge.REFLECTION)


class Hop(NamedTuple):
    method: int
    guard: Guard
    site: int
    distance: int  # calls from the failure


class Judge:
    def __init__(self, reach: Reach) -> None:
        self._reach, self._table = reach, reach.table
        self._too_new: dict[Place, bool] = {}

    @cached_property
    def _needs(self) -> Needs:
        return Needs(self._reach.resolver)

    def status(self, failure: Failure) -> Status:
        origin, level = failure.origin, failure.level
        if origin == "absent":
            in_the_open = level == CAUGHT and self._has_only_other_handlers(failure)
            return self._of_absent(failure) if level <= BRANCHY or in_the_open else "optional"
        if failure.missing and level > SURE and self._is_optional(failure):
            return "optional"
        if level == UNREACHED:
            return "unreached" if self._is_worth_a_warning(failure) else "optional"
        if level >= TESTED and any(self._guards(hop, failure) for hop in self._guarded_hops(failure)):
            return "optional"
        if failure.receiver is not None and self._is_with_jdk(failure) and level > SURE:
            return "optional"  # so many objects go through the JDK's interfaces that few calls meet this one
        if self._is_with_jdk(failure) and self._branches(failure.site) > FEW_BRANCHES:
            return "unreached"
        # A package that is at odds with itself was released that way, so the code is likely dead.
        return "optional" if origin == "internal" and level > SURE and not self._is_own(failure) else "reached"

    def _has_only_other_handlers(self, failure: Failure) -> bool:
        """Whether all that stands on the way is handlers for other errors. Near the start only."""
        holds = Guard.TESTED | Guard.PROBED | Guard.ANY_THROWABLE | handler_for(failure.throws)
        return self._branches(failure.site, BRANCHY) < BRANCHY and not any(
            x.guard & holds for x in self._guarded_hops(failure)
        )

    def _is_with_jdk(self, failure: Failure) -> bool:
        """A jar that is too new as a whole is not one rare path."""
        if failure.throws == TOO_NEW:
            return not self._is_wholly_too_new(failure)
        return failure.origin == "jdk" or bool(failure.other and failure.other.jdk)

    def _branches(self, site: int, enough: int = FEW_BRANCHES + 1) -> int:
        """On the way to a site, or to the creation of a receiver on that way, whichever has more; up to `enough`."""
        reach, table, most = self._reach, self._table, dict[int, int]()
        pending = [(site, 0)]
        while pending:
            site, behind = pending.pop()
            if site >= 0:
                method = table.method_of(site)
                behind += bool(table.index.site_guard[site]) + 2 * (int(reach.edge[method]) in _GUESSED)
                if behind >= enough:
                    return enough
                if behind > most.get(method, -1):
                    most[method] = behind
                    pending += [(parent, behind) for parent in reach.parents(method)]
        return max(most.values(), default=0)

    def _is_optional(self, failure: Failure) -> bool:
        return failure.place is not None and self._needs.of(failure.place, failure.culprit) == "optional"

    def _is_own(self, failure: Failure) -> bool:
        return failure.site < 0 or self._table.place_of(self._table.class_of(failure.site)).element.own

    def _of_absent(self, failure: Failure) -> Status:
        if failure.place is None:
            return "reached"
        need, methods = self._needs.of(failure.place, failure.culprit), self._reach.chain(failure.site)
        if failure.level == SURE and (need != "optional" or all(self._reach.edge[x] == Edge.CALL for x in methods)):
            return "reached"
        if need == "optional":
            return "optional"
        if methods and self._is_own(failure):
            return "reached"
        if has_left(self._table.engine.jdk, package_of(failure.culprit)):
            return "reached" if self._branches(failure.site) <= FEW_BRANCHES else "unreached"
        if failure.level != BRANCHY and not self._needs.probes(failure.place):
            return "reached"
        return "unreached" if need == "required" else "optional"

    def _is_worth_a_warning(self, failure: Failure) -> bool:
        """Of a failure that no entry point is seen to reach."""
        place, holder = failure.place, failure.holder
        if failure.throws == "ClassFormatError":
            return True
        if failure.throws == TOO_NEW:
            return self._is_wholly_too_new(failure)
        if failure.origin == "jdk":
            meant = _FOR_ONE_RELEASE.search(failure.referrer)
            return failure.throws.startswith("NoSuch") and not meant and not self._is_locally_guarded(failure)
        return (holder is not place or failure.other is not None) and not self._is_locally_guarded(failure)

    def _is_wholly_too_new(self, failure: Failure) -> bool:
        """A few such classes in a jar are adapters for newer JDKs."""
        place, table = failure.holder, self._table
        if place and place not in self._too_new:
            majors = table.index.version[table.rows_in(place)] >> 16
            self._too_new[place] = (majors > table.engine.jdk.release + RELEASE_TO_MAJOR).mean() > 0.5
        return place is not None and self._too_new[place]

    def _guarded_hops(self, failure: Failure) -> Iterator[Hop]:
        """The sites on the way to a failure that lie behind a test or a handler."""
        reach, table, seen = self._reach, self._table, set()
        sites = [(failure.site, 0)]
        if failure.receiver is not None:
            sites.append((int(reach.instantiated.site[failure.receiver]), 0))
        for site, distance in sites:
            if site < 0:
                continue
            method, guard = table.method_of(site), Guard(int(table.index.site_guard[site]))
            if guard >= Guard.TESTED:
                yield Hop(method, guard, site, distance)
            if method not in seen and reach.methods.level[method] >= TESTED:
                seen.add(method)
                if reach.methods.site[method] == CONDITIONAL_ENTRY:
                    yield Hop(method, Guard.TESTED, site, distance)
                sites += [(parent, distance + 1) for parent in reach.parents(method)]

    def _guards(self, hop: Hop, failure: Failure) -> bool:
        table = self._table
        if hop.guard & handler_for(failure.throws):
            return True
        if hop.distance > NEARBY and not self._is_with_jdk(failure):
            return False
        if hop.guard & Guard.ANY_THROWABLE:
            return True
        # Code tests for what it knows of. It does not know of a quarrel between two other libraries.
        row = int(table.member_class[hop.method])
        if failure.origin == "skew" and table.place_of(row) not in (failure.place, failure.holder):
            return False
        before = slice(table.site_starts[hop.method], hop.site)
        if hop.guard & Guard.PROBED and not self._probes_pass(before, row, failure):
            return True
        return bool(hop.guard & Guard.TESTED) and not self._probes_pass(table.sites_in(row), row, failure)

    def _probes_pass(self, sites: slice, row: int, failure: Failure) -> bool:
        """Whether these sites look for the faulty library, find it, and ask nothing more of it."""
        table, resolver = self._table, self._reach.resolver
        refs = table.index.site_ref[sites]
        found = resolver.owner[refs[resolver.use[refs] >= Use.NAME.value]]
        if failure.origin != "skew" or table.flags[row] & INTROSPECTS or (found == MISSING).any():
            return False
        return any(table.place_of(x) is failure.holder for x in found.tolist())

    @cached_property
    def _locally_guarded(self) -> tuple[Array, Array]:
        table, resolver = self._table, self._reach.resolver
        failing = np.append(~self._reach.hierarchy.loads, False)
        failing[table.member_class[table.methods_of(resolver.faulty_sites)]] = True
        return locally_guarded(resolver, selected(failing[resolver.owner], table.index.site_ref))

    def _is_locally_guarded(self, failure: Failure) -> bool:
        """Whether the site is guarded, or every use of its method or of its class is."""
        table, site = self._table, failure.site
        if site >= 0 and table.index.site_guard[site] >= Guard.TESTED:
            return True
        classes, methods = self._locally_guarded
        row = table.row_of(failure.place, failure.referrer) if failure.place else None
        return bool((site >= 0 and methods[table.method_of(site)]) or (row is not None and classes[row]))


def handler_for(throws: str) -> Guard:
    if throws in ("ClassCastException", "SecurityException"):
        return Guard.RuntimeException
    return Guard.__members__.get(throws, Guard.LinkageError)

"""The references that link here and would not, if entries whose order nothing guarantees were listed otherwise."""

from collections.abc import Iterator, Sequence

import numpy as np

from cpscan.analysis.classes import ClassTable
from cpscan.analysis.failure import Failure
from cpscan.analysis.faults import Faults
from cpscan.analysis.reach import UNREACHED, Reach
from cpscan.analysis.resolution import ABSENT, Fault
from cpscan.formats.arrays import Array, rows_of, selected, where
from cpscan.loading.search_path import Place
from cpscan.store.index import METHOD

Contest = tuple[Place, Place, Sequence[str]]  # the winner, an entry that might have won, and the names that both hold


def failures_in_other_orders(reach: Reach, faults: Faults, contests: Sequence[Contest]) -> Iterator[Failure]:
    resolver, table, index = reach.resolver, reach.table, reach.table.index
    rivalries = [rows for contest in contests if len((rows := _differing(table, contest))[0])]
    contested = np.zeros(len(table.names) + 1, bool)
    for ours, _ in rivalries:
        contested[ours] = True
    refs = where(contested.take(resolver.owner) & (resolver.member != ABSENT) & (resolver.fault == 0))
    lost: list[tuple[Array, Array]] = []
    for ours, theirs in rivalries:
        instead = np.full(len(table.names), -1, np.int32)
        instead[ours] = theirs
        asked = refs[instead[resolver.owner[refs]] >= 0]
        owners, members = instead[resolver.owner[asked]], resolver.member[asked]
        found = resolver.resolve(owners, index.ref_signature[asked], resolver.member_flags[members] & METHOD == 0)
        if (gone := (found == ABSENT) & ~resolver.hierarchy.incomplete[owners]).any():
            lost.append((asked[gone], instead))
    wanted = np.zeros(len(resolver.use), bool)
    for broken, _ in lost:
        wanted[broken] = True
    sites = selected(wanted, index.site_ref) if lost else refs[:0]
    users = table.member_class[table.methods_of(sites)]
    for broken, instead in lost:
        # A user that is contested too would give way to its rival.
        chosen = sites[np.isin(index.site_ref[sites], broken) & resolver.hierarchy.loads[users] & (instead[users] < 0)]
        is_method = resolver.member_flags[resolver.member[index.site_ref[chosen]]] & METHOD > 0
        for failure in faults.of_sites(chosen, np.where(is_method, Fault.NO_METHOD, Fault.NO_FIELD)):
            owner = int(resolver.owner[index.site_ref[failure.site]])
            failure.holder, failure.instead_of, failure.via = table.place_of(instead[owner]), table.place_of(owner), ""
            # The way here may run through the copies that would be gone.
            if (instead[table.member_class[reach.chain(failure.site)]] >= 0).any():
                failure.level = UNREACHED
            yield failure


def _differing(table: ClassTable, contest: Contest) -> tuple[Array, Array]:
    """The rows of both sides' copies, unless the two declare all the same members."""
    names = contest[2]
    ours, theirs = (np.array([table.row_of(place, name) for name in names], np.intp) for place in contest[:2])
    one, other = (table.index.signature[rows_of(table.member_starts, rows)[0]] for rows in (ours, theirs))
    return (ours[:0], theirs[:0]) if len(one) == len(other) and one.sum() == other.sum() else (ours, theirs)

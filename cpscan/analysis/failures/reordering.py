"""The references that link here and would not, if entries whose order nothing guarantees were listed otherwise."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from cpscan.analysis.failures.sites import SiteFailures
from cpscan.analysis.failures.suspect import AtSite, Suspect
from cpscan.analysis.linking import Linking
from cpscan.core.columns import NONE
from cpscan.core.links import Fault
from cpscan.core.resolution import resolve_field, resolve_method
from cpscan.core.summary import Use
from cpscan.core.uses import sites_on
from cpscan.loading.search_path import PlacedEntry


class Contest(NamedTuple):
    winner: PlacedEntry
    rival: PlacedEntry  # it might have won
    names: Sequence[str]  # that both hold


def failures_in_other_orders(linking: Linking, sites: SiteFailures, contests: Sequence[Contest]) -> Iterator[Suspect]:
    summary = linking.summary
    rivalries = [(contest, _rivals(linking, contest)) for contest in contests]
    contested = {ours for _, rivals in rivalries for ours, theirs in rivals.items() if _differ(linking, ours, theirs)}
    contested = {x for _, rivals in rivalries if not contested.isdisjoint(rivals) for x in rivals}
    by_reference: dict[int, list[int]] = {}
    for site in sites_on(linking.links, contested):
        by_reference.setdefault(summary.site_reference[site], []).append(site)
    by_owner: dict[int, list[int]] = {}
    for reference in by_reference:
        if linking.links.member[reference] != NONE:
            by_owner.setdefault(linking.binding.owner(reference), []).append(reference)
    for contest, rivals in rivalries:
        for ours, theirs in rivals.items():
            for reference in by_owner.get(ours, ()):
                fault = _fault_on(linking, theirs, reference)
                for site in by_reference[reference] if fault != Fault.NONE else ():
                    method = summary.method_of(site)
                    user = summary.member_class[method]
                    # A user that is contested too would give way to its rival.
                    if user not in rivals and (suspect := sites.of_sites(user, fault, [AtSite(method, site)])):
                        failure = replace(
                            suspect.failure, holder=contest.rival.info, instead_of=contest.winner.info, via=""
                        )
                        yield Suspect(failure, suspect.triggers)


def _rivals(linking: Linking, contest: Contest) -> dict[int, int]:
    """The rival's copy of each of the winner's classes."""
    table = linking.table
    pairs = ((table.class_in(contest.winner, name), table.class_in(contest.rival, name)) for name in contest.names)
    return {ours: theirs for ours, theirs in pairs if ours is not None and theirs is not None}


def _differ(linking: Linking, ours: int, theirs: int) -> bool:
    return not linking.summary.declares_all_of(theirs, ours)


def _fault_on(linking: Linking, class_: int, reference: int) -> int:
    is_field = linking.summary.use_of(reference) <= Use.PUT_FIELD
    resolve = resolve_field if is_field else resolve_method
    member = resolve(linking.hierarchy, class_, linking.summary.reference_signature[reference])
    if member != NONE or linking.hierarchy.is_incomplete(class_):
        return Fault.NONE
    return Fault.NO_FIELD if is_field else Fault.NO_METHOD

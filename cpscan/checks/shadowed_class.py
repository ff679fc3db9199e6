"""shadowed-class: a copy that never loads."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from cpscan.checks.subject import Subject
from cpscan.checks.words import binary_names, names_of, paths, search_order, version_key
from cpscan.graph.overlaps import Shadowing
from cpscan.loading.search_path import Place
from cpscan.model.finding import Difference, Finding, Likeness, Remedy
from cpscan.model.words import count, some

RULE = "shadowed-class"
_LIKENESS: dict[Likeness, str] = {
    "other API": "with other API",
    "other code": "with other code",
    "equivalent": "equivalent",
    "identical": "identical",
}


def check(subject: Subject) -> Iterator[Finding]:
    for shadowing, differences in subject.shadowings:
        winner, guaranteed = shadowing.winner, shadowing.order_guaranteed
        differing = [difference for difference in differences if difference.likeness.startswith("other")]
        first, *others = names_of(shadowing.places)
        if not differing and not shadowing.unserved:
            kind, why = "same", "The copies behave alike, so nothing changes until one of them is upgraded."
        elif winner.jdk:
            kind, why = "overridden", "The JDK's classes always win, so code that expects these gets others, or none."
        else:
            kind = "overridden" if _is_deliberate(subject, shadowing) else "differs"
            why = f"Code that was built against {some(others)} runs the copies in {first}."
            if not guaranteed:
                why += " Nothing fixes their order, so another may win on the next machine."
        fix, remedies = _advice(subject, shadowing, differing)
        yield Finding(
            rule=RULE,
            kind=kind,
            message=_message(shadowing, differences),
            why=why,
            fix=fix,
            classes=binary_names(shadowing.names + shadowing.unserved),
            entries=paths(shadowing.places),
            order_guaranteed=guaranteed,
            details=search_order(subject.engine, shadowing.places),
            differences=tuple(sorted(differing, key=lambda x: x.likeness != "other API")),
            remedies=remedies,
        )


def _message(shadowing: Shadowing, differences: list[Difference]) -> str:
    winner, _, names, unserved = shadowing
    first, *others = names_of(shadowing.places)
    tally = Counter(difference.likeness for difference in differences)
    likeness = ", ".join(f"{tally[key]:,} {words}" for key, words in _LIKENESS.items() if tally[key])
    hides = f"{first} hides {count(len(names), 'class')} in {some(others)}"
    hides += "" if winner.entry.opaque else f" ({likeness})"
    if names and unserved:
        return f"{hides}, and owns the package of {len(unserved):,} more, which cannot load"
    return hides if names else f"{first} owns the package of {count(len(unserved), 'class')} in {some(others)}"


def _is_deliberate(subject: Subject, shadowing: Shadowing) -> bool:
    """The user's own override, a --patch-module, or libraries that are made to stand in for each other."""
    winner, hidden = shadowing.winner, shadowing.hidden
    if winner.element.own or (winner.module and winner.module is hidden[0].module):
        return True
    return all((known := subject.rivals(*pair)) and known[0].drop_in for pair in combinations(shadowing.places, 2))


def _remove(*places: Place) -> tuple[Remedy, ...]:
    return tuple(Remedy("remove", place.path) for place in places if not (place.jdk or place.element.own))


def _advice(subject: Subject, shadowing: Shadowing, differing: list[Difference]) -> tuple[str, tuple[Remedy, ...]]:
    winner, hidden = shadowing.winner, shadowing.hidden[0]
    name = dict(zip(shadowing.places, names_of(shadowing.places)))
    others = some([name[place] for place in shadowing.hidden])
    if winner.jdk:
        if subject.overlaps.is_redundant(hidden):
            return f"remove {others}: the JDK has taken its place", _remove(hidden)
        return f"use a release of {others} that leaves out the JDK's packages", _remove(hidden)
    if winner.element.own:
        return f"if the override is deliberate, keep it in step with {others}; if not, rename or delete your copy", ()
    if len(shadowing.hidden) > 1:
        return f"keep only one of {some(list(name.values()))}", ()
    shared = len(subject.overlaps.shared_by(winner, hidden))
    # A rival that is no drop-in may be a library of its own, which can go only if the other has a good part of it.
    known = subject.rivals(winner, hidden)
    if known and (known[0].drop_in or 5 * shared > known[1].entry.class_count):
        rivals, drop = known
        return f"remove {name[drop]}: {rivals.reason}", _remove(drop, hidden if drop is winner else winner)
    one, other = winner.coordinate, hidden.coordinate
    if one and other and (one.artifact, one.classifier) == (other.artifact, other.classifier):
        older, newer = (winner, hidden) if version_key(one.version) < version_key(other.version) else (hidden, winner)
        return f"keep one version: remove {name[older]}", _remove(older, newer)
    hidden_has_more = sum(len(x.only_in_hidden) - len(x.only_in_winner) for x in differing) > 0
    fuller, poorer = (hidden, winner) if hidden_has_more else (winner, hidden)
    for drop, keep in ((poorer, fuller), (fuller, poorer)):
        if 2 * shared > drop.entry.class_count and not drop.element.own:
            most = "all" if shared >= drop.entry.class_count else f"{shared:,}"
            return f"remove {name[drop]}: {name[keep]} has {most} of its {drop.entry.class_count:,} classes", _remove(
                drop, keep
            )
    fix = f"each has classes of its own, so use releases of {name[winner]} and {name[hidden]} that do not overlap"
    if any(x.only_in_winner for x in differing) != any(x.only_in_hidden for x in differing):
        fix += f"; until then, have {name[fuller]} come first, since its copies have all the members"
    return fix, _remove(poorer, fuller)

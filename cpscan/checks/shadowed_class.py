"""shadowed-class: a copy that never loads."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from cpscan.checks.entry_labels import binary_names, names_of, paths, search_order
from cpscan.checks.platform_jars import fix_on_a_platform, removals
from cpscan.model.entry import LoaderEntry
from cpscan.model.finding import Difference, Finding, Likeness, Remedy
from cpscan.model.knowledge import Knowledge
from cpscan.model.overlaps import Shadowing, Shadows
from cpscan.model.phrases import count, some
from cpscan.model.rivals import known_rivals, stand_in_for_each_other
from cpscan.model.version import maven_order

RULE = "shadowed-class"
_LIKENESS: dict[Likeness, str] = {
    "other API": "with other API",
    "other code": "with other code",
    "equivalent": "equivalent",
    "identical": "identical",
}
_Advice = tuple[str, tuple[Remedy, ...]]


def check(
    shadows: Shadows, differences: Mapping[Shadowing, Sequence[Difference]], knowledge: Knowledge
) -> Iterator[Finding]:
    for shadowing in shadows.shadowings:
        compared = differences[shadowing]
        differing = [x for x in compared if x.likeness == "other API"]
        differing += [x for x in compared if x.likeness == "other code"]
        kind, why = _consequence(shadowing, differing, knowledge)
        fix, remedies = _advice(shadowing, differing, shadows, knowledge)
        yield Finding(
            rule=RULE,
            kind=kind,
            message=_message(shadowing, compared),
            why=why,
            fix=fix,
            classes=binary_names(shadowing.names + shadowing.unserved),
            entries=paths(shadowing.entries),
            order_guaranteed=shadowing.order_guaranteed,
            details=search_order(shadowing.entries),
            differences=tuple(differing),
            remedies=remedies,
        )


def _message(shadowing: Shadowing, differences: Sequence[Difference]) -> str:
    first, *others = names_of(shadowing.entries)
    if not shadowing.names:
        return f"{first} owns the package of {count(len(shadowing.unserved), 'class')} in {some(others)}"
    message = f"{first} hides {count(len(shadowing.names), 'class')} in {some(others)}"
    if not shadowing.winner.opaque:
        tally = Counter(difference.likeness for difference in differences)
        likeness = ", ".join(f"{tally[key]:,} {words}" for key, words in _LIKENESS.items() if tally[key])
        message += f" ({likeness})"
    if shadowing.unserved:
        message += f", and owns the package of {len(shadowing.unserved):,} more, which cannot load"
    return message


def _consequence(shadowing: Shadowing, differing: list[Difference], knowledge: Knowledge) -> tuple[str, str]:
    """The finding's kind, and why it matters."""
    if not differing and not shadowing.unserved:
        return "same", "The copies behave alike, so nothing changes until one of them is upgraded."
    if shadowing.winner.jdk:
        return "overridden", "The JDK's classes always win, so code that expects these gets others, or none."
    first, *others = names_of(shadowing.entries)
    why = f"Code that was built against {some(others)} runs the copies in {first}."
    if not shadowing.order_guaranteed:
        why += " Nothing fixes their order, so another may win on the next machine."
    if _is_deliberate(shadowing):
        return "overridden", why
    if stand_in_for_each_other(knowledge, shadowing.entries):
        return "stand-in", "They are made to stand in for each other. A reference that fails is a finding of its own."
    return "differs", why


def _is_deliberate(shadowing: Shadowing) -> bool:
    """The user's own override, or a --patch-module."""
    winner = shadowing.winner
    return winner.own or bool(winner.module and winner.module == shadowing.hidden[0].module)


def _advice(shadowing: Shadowing, differing: list[Difference], shadows: Shadows, knowledge: Knowledge) -> _Advice:
    winner, hidden = shadowing.winner, shadowing.hidden[0]
    names = names_of(shadowing.entries)
    others = some(names[1:])
    if not winner.own and (fix := fix_on_a_platform(shadowing.entries)):
        remedies = removals(*shadowing.entries, stated=hidden)
        return (f"{fix}; to keep your own version, relocate it" if remedies else fix), remedies
    if winner.jdk and hidden in shadows.redundant:
        return f"remove {others}: the JDK has taken its place", removals(hidden, stated=hidden)
    if winner.jdk:
        return f"use a release of {others} that leaves out the JDK's packages", removals(hidden)
    if winner.own:
        return f"if the override is deliberate, keep it in step with {others}; if not, rename or delete your copy", ()
    if len(shadowing.hidden) > 1:
        return f"keep only one of {some(names)}", ()
    return _choice_between(winner, hidden, shadows.shared_by(winner, hidden), differing, knowledge)


def _choice_between(
    winner: LoaderEntry, hidden: LoaderEntry, shared: int, differing: list[Difference], knowledge: Knowledge
) -> _Advice:
    name = dict(zip((winner, hidden), names_of((winner, hidden))))
    if known := known_rivals(knowledge, winner, hidden):
        rivals, drop = known
        # A rival that is no drop-in may be a library of its own, which can go only if the other has a good part of it.
        if rivals.drop_in or shared > drop.class_count / 5:
            keep = hidden if drop == winner else winner
            return f"remove {name[drop]}: {rivals.reason}", removals(drop, keep, stated=drop)
    one, other = winner.coordinate, hidden.coordinate
    if one and other and (one.artifact, one.classifier) == (other.artifact, other.classifier):
        older, newer = (winner, hidden) if maven_order(one.version) < maven_order(other.version) else (hidden, winner)
        return f"keep one version: remove {name[older]}", removals(older, newer, stated=older)
    hidden_has_more = sum(len(x.only_in_hidden) - len(x.only_in_winner) for x in differing) > 0
    fuller, poorer = (hidden, winner) if hidden_has_more else (winner, hidden)
    for drop, keep in ((poorer, fuller), (fuller, poorer)):
        if shared > drop.class_count / 2 and not drop.own:
            most = "all" if shared >= drop.class_count else f"{shared:,}"
            fix = f"remove {name[drop]}: {name[keep]} has {most} of its {drop.class_count:,} classes"
            return fix, removals(drop, keep, stated=drop)
    fix = f"each has classes of its own, so use releases of {name[winner]} and {name[hidden]} that do not overlap"
    if any(x.only_in_winner for x in differing) != any(x.only_in_hidden for x in differing):
        fix += f"; until then, have {name[fuller]} come first, since its copies have all the members"
    return fix, removals(poorer, fuller)

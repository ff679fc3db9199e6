"""shadowed-class: a copy that never loads."""

from collections import Counter
from collections.abc import Iterator

from cpscan.checks.subject import Subject
from cpscan.checks.words import binary_names, count, names_of, paths, position, version_key
from cpscan.delegation.engine import order_is_guaranteed
from cpscan.graph.overlaps import Shadowing
from cpscan.model.finding import Difference, Finding, Remedy
from cpscan.scanner.search_path import Place

RULE = "shadowed-class"
_HARMLESS = ("identical", "equivalent")


def check(subject: Subject) -> Iterator[Finding]:
    for shadowing, differences in subject.shadowings:
        yield _finding(subject, shadowing, differences)


def _finding(subject: Subject, shadowing: Shadowing, differences: list[Difference]) -> Finding:
    winner, hidden, names, unserved = shadowing
    first, second = names_of([winner, hidden])
    tally = Counter(difference.likeness for difference in differences)
    differing = [difference for difference in differences if difference.likeness not in _HARMLESS]
    guaranteed, known = order_is_guaranteed(winner, hidden), subject.rivals(winner, hidden)
    deliberate = winner.jdk or winner.element.own or (winner.module and winner.module is hidden.module)
    deliberate = deliberate or (known and known[0].drop_in) or (hidden.element.own and not guaranteed)
    kind = "same" if not differing and not unserved else "overridden" if deliberate else "differs"

    likeness = ", ".join(
        f"{tally[x]:,} {'with ' * x.startswith('other')}{x}"
        for x in ("other API", "other code", *_HARMLESS)
        if tally[x]
    )
    parts = [
        f"hides {count(len(names), 'class')} in {second}" + ("" if winner.entry.opaque else f" ({likeness})")
    ] * bool(names)
    parts += [f"owns the package of {count(len(unserved), 'class')} in {second}, so they cannot load"] * bool(unserved)
    if kind == "same":
        why = "The copies behave alike, so nothing changes until one of the two is upgraded."
    elif winner.jdk:
        why = f"The JDK's classes always win, so code that expects those of {second} gets other ones, or none."
    else:
        why = f"Code that was built against {second} runs the copies in {first}."
    if not guaranteed and kind != "same":
        why += f" Nothing fixes the order of {winner.element.unordered}, so on another machine {second} may win."
    fix, remedies = _advice(subject, shadowing, differing)
    return Finding(
        rule=RULE,
        kind=kind,
        message=f"{first} {' and '.join(parts)}",
        why=why,
        fix=fix,
        classes=binary_names(names + unserved),
        entries=paths([winner, hidden]),
        order_guaranteed=guaranteed,
        details=(("loads", position(subject.engine, winner)), ("hides", position(subject.engine, hidden))),
        differences=tuple(sorted(differing, key=lambda x: x.likeness != "other API")),
        remedies=remedies,
    )


def _advice(subject: Subject, shadowing: Shadowing, differing: list[Difference]) -> tuple[str, tuple[Remedy, ...]]:
    winner, hidden, names, unserved = shadowing
    name = dict(zip((winner, hidden), names_of([winner, hidden])))

    def remove(*places: Place) -> tuple[Remedy, ...]:
        return tuple(Remedy("remove", place.path) for place in places if not (place.jdk or place.element.own))

    def covered(place: Place) -> bool:
        return len(names) + len(unserved) >= sum(not x.endswith("package-info") for x in place.entry.classes)

    if winner.jdk:
        if covered(hidden):
            return f"remove {name[hidden]}: the JDK has taken its place", remove(hidden)
        return f"use a release of {name[hidden]} that leaves out the JDK's packages", remove(hidden)
    if winner.element.own:
        return (
            f"if the override is deliberate, keep it in step with {name[hidden]}; if not, rename or delete your copy",
            (),
        )
    if known := subject.rivals(winner, hidden):
        return f"remove {name[known[1]]}: {known[0].reason}", remove(known[1], hidden if known[1] is winner else winner)
    one, other = winner.coordinate, hidden.coordinate
    if one and other and (one.artifact, one.classifier) == (other.artifact, other.classifier):
        older, newer = (winner, hidden) if version_key(one.version) < version_key(other.version) else (hidden, winner)
        return f"keep one version: remove {name[older]}", remove(older, newer)
    hidden_has_more = sum(len(x.only_in_hidden) - len(x.only_in_winner) for x in differing) > 0
    for drop, keep in ((winner, hidden), (hidden, winner))[:: 1 if hidden_has_more else -1]:
        if covered(drop) and not drop.element.own:
            return f"remove {name[drop]}: {name[keep]} has all of its classes", remove(drop, keep)
    fuller, poorer = (hidden, winner) if hidden_has_more else (winner, hidden)
    fix = f"each has classes of its own, so use releases of {name[winner]} and {name[hidden]} that do not overlap"
    if any(x.likeness == "other API" for x in differing):
        fix += f"; until then, put {name[fuller]} first, since its copies have more members"
    return fix, remove(poorer, fuller)

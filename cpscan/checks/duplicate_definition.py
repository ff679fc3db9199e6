"""duplicate-definition: one name that two loaders each define."""

from collections.abc import Iterator

from cpscan.checks.failures import describe, groups
from cpscan.checks.subject import Subject
from cpscan.checks.words import binary_names, names_of, paths, position
from cpscan.model.finding import Finding, Remedy
from cpscan.model.words import count

RULE = "duplicate-definition"
_RELATED = (
    "The copies are different types. Passing one for the other throws LinkageError or ClassCastException.",
    "if both sides should share them, remove {jar} from the loader {loader}",
)
_SIBLINGS = (
    "Neither loader sees the other's copy; they meet only if a common parent hands objects across.",
    "nothing, unless the two exchange these types: then move one copy to their common parent",
)


def check(subject: Subject) -> Iterator[Finding]:
    engine, crossed = subject.engine, set()
    if not subject.overlaps.duplicates:
        return
    crossings = [x for x in subject.linker.failures if x.crossing and x.status == "reached"]
    for group in groups(crossings, lambda x: (x.throws, frozenset([x.holder, x.other]))):
        one, other = group[0].holder, group[0].other
        assert one and other
        child = one if engine.loaders[other.loader] in engine.loaders[one.loader].lineage else other
        crossed.add(frozenset([one, other]))
        fix = f"remove {child.name} from the loader {child.loader}, or make that loader ask its parent first"
        yield describe(subject, group, RULE, "crosses", fix=fix, remedies=(Remedy("remove", child.path),))
    for (above, below), names in subject.overlaps.duplicates.items():
        if frozenset([above, below]) in crossed:
            continue
        related = engine.loaders[above.loader] in engine.loaders[below.loader].lineage
        first, second = names_of([below, above])
        why, fix = _RELATED if related else _SIBLINGS
        loaders = f"the loaders {below.loader} and {above.loader}"
        yield Finding(
            rule=RULE,
            kind="parent-child" if related else "siblings",
            message=f"{loaders} each define {count(len(names), 'class')}, from {first} and {second}",
            why=why,
            fix=fix.format(jar=first, loader=below.loader),
            classes=binary_names(names),
            entries=paths([below, above]),
            subject=" ".join(sorted([above.loader, below.loader])),
            details=(("defines", position(engine, below)), ("defines", position(engine, above))),
            remedies=(Remedy("remove", below.path),) if related and not below.element.own else (),
        )

"""duplicate-definition: one name that two loaders each define. `linkage` has the cases that crash."""

from collections.abc import Iterable, Iterator

from cpscan.checks.entry_labels import binary_names, names_of, paths, position
from cpscan.model.edit import StatedRemedy
from cpscan.model.finding import Finding
from cpscan.model.overlaps import DuplicateDefinition
from cpscan.model.phrases import count

RULE = "duplicate-definition"


def check(duplicates: Iterable[DuplicateDefinition]) -> Iterator[Finding]:
    return (_finding(duplicate) for duplicate in duplicates if not duplicate.crosses)


def _finding(duplicate: DuplicateDefinition) -> Finding:
    above, below = duplicate.above, duplicate.below
    first, second = names_of([below, above])
    if duplicate.related:
        why = "The copies are different types. Passing one for the other throws LinkageError or ClassCastException."
        fix = f"if both sides should share them, remove {first} from the loader {below.loader}"
    else:
        why = "Neither loader sees the other's copy; they meet only if a common parent hands objects across."
        fix = "nothing, unless the two exchange these types: then move one copy to their common parent"
    loaders = f"the loaders {below.loader} and {above.loader}"
    return Finding(
        rule=RULE,
        kind="parent-child" if duplicate.related else "siblings",
        message=f"{loaders} each define {count(len(duplicate.names), 'class')}, from {first} and {second}",
        why=why,
        fix=fix,
        classes=binary_names(duplicate.names),
        entries=paths([below, above]),
        subject=" ".join(sorted([above.loader, below.loader])),
        details=(("defines", position(below)), ("defines", position(above))),
        remedies=(StatedRemedy("remove", below.path),) if duplicate.related and not below.own else (),
    )

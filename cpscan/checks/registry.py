"""The checks, and running a choice of them."""

from collections.abc import Callable, Collection, Iterable

from cpscan.checks import (
    broken_entry,
    duplicate_definition,
    launch_refused,
    linkage,
    module_graph,
    service_provider,
    shadowed_class,
    shadowed_resource,
    split_package,
    unreachable_jar,
    version_conflict,
)
from cpscan.checks.subject import Subject
from cpscan.model.finding import Finding
from cpscan.model.verdict import is_unread

CHECKS: dict[str, Callable[[Subject], Iterable[Finding]]] = {
    duplicate_definition.RULE: duplicate_definition.check,
    unreachable_jar.RULE: unreachable_jar.check,
    version_conflict.RULE: version_conflict.check,
    split_package.RULE: split_package.check,
    shadowed_resource.RULE: shadowed_resource.check,
    service_provider.RULE: service_provider.check,
    shadowed_class.RULE: shadowed_class.check,
    launch_refused.RULE: lambda subject: launch_refused.check(subject.engine),
}


def reads_all_classes(rules: Collection[str]) -> bool:
    return broken_entry.RULE in rules or not set(rules).isdisjoint(linkage.RULES)


def run_checks(subject: Subject, rules: Collection[str]) -> list[Finding]:
    """An unreadable entry is reported whatever the rules are, or the gate would pass on less than its input."""
    if reads_all_classes(rules):
        subject.library.load(place.entry for place in subject.engine.places)
        if shadowed_class.RULE in rules:
            subject.start_comparing()
    findings = list(linkage.check(subject, rules)) if set(rules) & set(linkage.RULES) else []
    findings += [finding for rule, check in CHECKS.items() if rule in rules for finding in check(subject)]
    rest = [*module_graph.check(subject), *broken_entry.check(subject)]
    findings += [x for x in rest if x.rule in rules or is_unread(x)]
    # Jars that two loaders share can fail alike in both.
    return list({(x.rule, x.kind, x.message, x.entries): x for x in reversed(findings)}.values())[::-1]

"""Running a choice of the checks. Each is handed the values that it needs, and no other is worked out."""

from collections.abc import Collection, Iterator

from cpscan.analysis.analysis import Analysis
from cpscan.checks import (
    broken_entry,
    declared_release,
    duplicate_definition,
    launch_refused,
    linkage,
    merged_jar,
    module_graph,
    platform_faults,
    refusals,
    service_provider,
    shadowed_class,
    shadowed_resource,
    split_package,
    unreachable_jar,
    version_conflict,
)
from cpscan.model.finding import Finding
from cpscan.model.verdict import is_unread

Situation = tuple[str, str]  # a rule and one of its kinds


def reads_all_classes(rules: Collection[str]) -> bool:
    return not set(rules).isdisjoint([broken_entry.RULE, merged_jar.RULE, *linkage.RULES, *refusals.RULES])


def run_checks(analysis: Analysis, rules: Collection[str], needless: Collection[Situation] = ()) -> list[Finding]:
    """Findings of the `needless` kinds may be left out, where that saves work.

    An unreadable entry is reported whatever the rules are, or the gate would pass on less than its input.
    """
    if reads_all_classes(rules):
        analysis.entry_cache.read_classes([analysis.engine])
        if shadowed_class.RULE in rules:
            analysis.start_comparing()
    # Jars that two loaders share can fail alike in both.
    distinct: dict[object, Finding] = {}
    findings = _findings(analysis, rules, needless)
    for finding in platform_faults.excused(findings, analysis.entries) if analysis.launch.merge else findings:
        if finding.rule in rules or is_unread(finding):
            distinct.setdefault((finding.rule, finding.kind, finding.message, finding.entries), finding)
    return list(distinct.values())


def _findings(analysis: Analysis, rules: Collection[str], needless: Collection[Situation]) -> Iterator[Finding]:
    has_duplicates = duplicate_definition.RULE in rules and analysis.duplicate_definitions
    if has_duplicates or not set(rules).isdisjoint([*linkage.RULES, service_provider.RULE]):
        yield from linkage.check(analysis.failure_groups, analysis.knowledge)
    if declared_release.RULE in rules:
        yield from declared_release.check(analysis.newer_than_declared, analysis.launch.declared_release)
    if not set(rules).isdisjoint(refusals.RULES):
        yield from refusals.check(analysis.refusals)
    if has_duplicates:
        yield from duplicate_definition.check(analysis.duplicate_definitions)
    if unreachable_jar.RULE in rules:
        unreached = () if (unreachable_jar.RULE, "unreferenced") in needless else analysis.unreached_entries
        yield from unreachable_jar.check(analysis.misplaced_jars, analysis.shadows, unreached)
    if version_conflict.RULE in rules:
        yield from version_conflict.check(analysis.entries, analysis.shadows)
    if split_package.RULE in rules:
        yield from split_package.check(analysis.split_packages)
    if shadowed_resource.RULE in rules:
        yield from shadowed_resource.check(analysis.differing_resources)
    if service_provider.RULE in rules:
        yield from service_provider.check(analysis.providers, analysis.application_entries, analysis.knowledge)
    if shadowed_class.RULE in rules:
        yield from shadowed_class.check(analysis.shadows, analysis.differences, analysis.knowledge)
    if merged_jar.RULE in rules and (merge := analysis.merge):
        yield from merged_jar.check(merge, analysis.unreached_entries, analysis.providers, analysis.knowledge)
        yield from merged_jar.lost_to_platform(merge, analysis.differences)
    if launch_refused.RULE in rules:
        yield from launch_refused.check(analysis.start_refusals)
    yield from module_graph.check(analysis.module_refusals)
    yield from broken_entry.check(analysis.skipped_entries, analysis.flaws, analysis.launch.changed)

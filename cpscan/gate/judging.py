"""From what the checks found to a report."""

from collections.abc import Collection, Sequence

from msgspec import structs

from cpscan.gate.catalogue import described
from cpscan.gate.ignores import Ignores
from cpscan.gate.policy import Policy
from cpscan.model.artifact_names import without_version
from cpscan.model.comparison import compare, new_lesser_members
from cpscan.model.finding import Finding
from cpscan.model.gap import Gap
from cpscan.model.identity import JDK, Artifacts, Identity
from cpscan.model.phrases import some
from cpscan.model.report import Classpath
from cpscan.model.verdict import Fixed, Report, RuleInfo, Suppressed, entries_of, is_predicted, is_unread, urgency


def judge(classpaths: Sequence[Classpath], policy: Policy) -> Report:
    """Give each finding its severity and fingerprint, and set the ignored ones aside."""
    ignores = Ignores(policy)
    judged, suppressed = [], []
    for classpath in classpaths:
        artifacts = Artifacts(entries_of(classpath))
        findings = artifacts.fingerprinted(
            structs.replace(finding, severity=policy.grade(finding))
            for finding in classpath.findings
            if is_unread(finding) or (finding.rule in policy.rules and not policy.is_off(finding))
        )
        reasons = ignores.reasons(findings, artifacts)
        suppressed += [
            Suppressed(classpath.name, finding, "ignore", reasons[finding.fingerprint])
            for finding in findings
            if finding.fingerprint in reasons
        ]
        kept = tuple(finding for finding in findings if finding.fingerprint not in reasons)
        judged.append(structs.replace(classpath, findings=kept))
    reported = (finding.rule for classpath in judged for finding in classpath.findings)  # unread input, always
    return Report(
        classpaths=tuple(judged),
        fail_on=policy.fail_on,
        rules=tuple(described(rule, policy.levels) for rule in dict.fromkeys([*policy.rules, *reported])),
        suppressed=tuple(suppressed),
        notices=tuple(ignores.notices()),
        config=str(policy.config) if policy.config else None,
    )


def identities(classpath: Classpath) -> list[Identity]:
    return list(map(Artifacts(entries_of(classpath)).identify, classpath.findings))


def baseline_keys(report: Report, scope: str) -> list[str]:
    """Each classpath's name, with no version. A module's scopes are classpaths of their own."""
    names = numbered([cp.name if ":" in cp.name else without_version(cp.name) for cp in report.classpaths])
    return names if scope == "runtime" else [f"{name} ({scope})" for name in names]


def numbered(names: Sequence[str]) -> list[str]:
    """The second of two equal names is `name #2`."""
    return [f"{name} #{names[:at].count(name) + 1}" if name in names[:at] else name for at, name in enumerate(names)]


def only_new(report: Report, baseline: Sequence[Sequence[Identity]]) -> Report:
    """Set aside what the baseline holds for each classpath, and list what it holds in vain."""
    rules = {rule.id: rule for rule in report.rules}
    classpaths, suppressed, fixed = [], list(report.suppressed), []
    for classpath, accepted in zip(report.classpaths, baseline, strict=True):
        found = identities(classpath)
        new, gone = compare(found, accepted)
        kept, surfaced = [], []
        for position, (finding, lesser) in enumerate(zip(classpath.findings, new_lesser_members(found, accepted))):
            if position in new or is_unread(finding):
                kept.append(finding)
                continue
            suppressed.append(Suppressed(classpath.name, finding, "baseline"))
            if lesser and (hidden := _hidden_behind(finding, lesser, rules[finding.rule])):
                surfaced.append(hidden)
        kept += Artifacts(entries_of(classpath)).fingerprinted(surfaced)
        classpaths.append(structs.replace(classpath, findings=tuple(sorted(kept, key=urgency))))
        # A finding that is ignored, or whose code was not read, has not been fixed.
        candidates = [accepted[at] for at in sorted(gone) if was_examined(accepted[at], classpath, rules)]
        ignored = tuple(held.finding for held in report.suppressed if held.classpath == classpath.name)
        _, gone = compare(identities(structs.replace(classpath, findings=ignored)), candidates)
        fixed += [Fixed(classpath.name, candidates[at].known()) for at in sorted(gone)]
    return structs.replace(report, classpaths=tuple(classpaths), suppressed=tuple(suppressed), fixed=tuple(fixed))


def _hidden_behind(finding: Finding, members: tuple[str, ...], rule: RuleInfo) -> Finding | None:
    """Newly broken members get the finding that they would have had without the worse, accepted one."""
    kind = "unreached" if is_predicted(finding) else "optional"
    severity = next((known.severity for known in rule.kinds if known.kind == kind), finding.severity)
    if severity == "off":
        return None
    return Finding(
        rule=finding.rule,
        kind=kind,
        severity=severity,
        message=f"{some(members, 1)} no longer links, besides the known {finding.message}",
        why="It is less sure to fail than the known finding between the same jars, but it was not broken before.",
        fix=finding.fix,
        throws=finding.throws if kind == "unreached" else None,
        classes=finding.classes,
        entries=finding.entries,
        order_guaranteed=finding.order_guaranteed,
        subject=finding.subject,
        members=members,
        location=finding.location,
    )


def was_examined(accepted: Identity, classpath: Classpath, rules: Collection[str]) -> bool:
    """Whether the scan would have found it, were it still there."""
    if accepted.rule not in rules or any(map(is_unread, classpath.findings)):
        return False
    return not any(_may_hide(gap, accepted) for gap in classpath.gaps)


def _may_hide(gap: Gap, accepted: Identity) -> bool:
    if gap.kind == "estimated-order":  # every jar was read
        return False
    if gap.kind == "no-jdk":  # a class that the JDK lacks is found under the jars that use it
        return JDK in accepted.artifacts or accepted.rule == "missing-class"
    if gap.kind == "no-entry-point":
        if accepted.reached is None:  # version 1: a link that fails is an error only if it is reached
            return accepted.severity == "error" and bool(accepted.members)
        return accepted.reached or accepted.rule == "unreachable-jar"
    return True

"""From what the checks found to a report."""

from collections.abc import Sequence

from msgspec import structs

from cpscan.gate.baseline import Baseline, compare
from cpscan.gate.catalogue import described
from cpscan.gate.identity import Artifacts, without_version
from cpscan.gate.ignores import Ignores
from cpscan.gate.policy import Policy
from cpscan.model.report import Classpath
from cpscan.model.verdict import Fixed, Known, Report, Suppressed, entries_of, is_unread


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


def identities(classpath: Classpath) -> list[Known]:
    return list(map(Artifacts(entries_of(classpath)).identify, classpath.findings))


def baseline_keys(report: Report, scope: str) -> list[str]:
    """The name under which a baseline holds each classpath. A module's scopes are classpaths of their own."""
    names = [cp.name if ":" in cp.name else without_version(cp.name) for cp in report.classpaths]
    numbered = [
        f"{name} #{names[:at].count(name) + 1}" if name in names[:at] else name for at, name in enumerate(names)
    ]
    return numbered if scope == "runtime" else [f"{name} ({scope})" for name in numbered]


def only_new(report: Report, baseline: Baseline, keys: Sequence[str]) -> Report:
    """Set aside what the baseline holds, and list what it holds in vain."""
    ran = {rule.id for rule in report.rules}
    # Only a build's modules (`group:name`, `:name`) have lasting names. Others are named after how they were given.
    if len(keys) == len(baseline) == 1 and ":" not in "".join([*keys, *baseline]):
        keys = list(baseline)
    classpaths, suppressed, fixed = [], list(report.suppressed), []
    for classpath, key in zip(report.classpaths, keys):
        accepted = [known for known in baseline.get(key, ()) if known.rule in ran]
        new, gone = compare(identities(classpath), accepted)
        kept = []
        for position, finding in enumerate(classpath.findings):
            if position in new or is_unread(finding):
                kept.append(finding)
            else:
                suppressed.append(Suppressed(classpath.name, finding, "baseline"))
        classpaths.append(structs.replace(classpath, findings=tuple(kept)))
        # A finding that is ignored, or whose jar could not be read, has not been fixed.
        if not any(map(is_unread, kept)):
            ignored = tuple(held.finding for held in report.suppressed if held.classpath == classpath.name)
            candidates = [accepted[index] for index in sorted(gone)]
            _, gone = compare(identities(structs.replace(classpath, findings=ignored)), candidates)
            fixed += [Fixed(classpath.name, candidates[index]) for index in sorted(gone)]
    return structs.replace(report, classpaths=tuple(classpaths), suppressed=tuple(suppressed), fixed=tuple(fixed))

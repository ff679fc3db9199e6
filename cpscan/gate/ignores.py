"""Applying a policy's ignores."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from fnmatch import fnmatchcase

from cpscan.gate.config import Ignore, listed
from cpscan.gate.identity import JDK, Artifacts
from cpscan.gate.policy import Policy
from cpscan.model.finding import Finding
from cpscan.model.verdict import is_unread, rank


class Ignores:
    """Remembers, over all the classpaths of a scan, which ignores have served."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._today = date.today()
        self._live = [ignore for ignore, _ in policy.ignores if not self._expired(ignore)]
        self._used: set[Ignore] = set()

    def _expired(self, ignore: Ignore) -> bool:
        return ignore.expires is not None and ignore.expires < self._today

    def reasons(self, findings: Sequence[Finding], artifacts: Artifacts) -> dict[str, str]:
        """Why each of the ignored findings is ignored, by fingerprint."""
        concerned: dict[str, list[Ignore]] = {}
        for ignore in self._live:
            for finding in _concerned(ignore, findings, artifacts):
                concerned.setdefault(finding.fingerprint, []).append(ignore)
        reasons = {}
        for finding in findings:
            ignores = concerned.get(finding.fingerprint, [])
            self._used.update(ignores)
            if ignores and self._cover(ignores, finding):
                reasons[finding.fingerprint] = "; ".join(dict.fromkeys(ignore.reason for ignore in ignores))
        return reasons

    def _cover(self, ignores: list[Ignore], finding: Finding) -> bool:
        """Patterns hide a finding only if together they leave out nothing that makes it as bad as it is."""
        if any(not ignore.classes and not ignore.resources for ignore in ignores):
            return True
        named = {name for ignore in ignores for name in _named(ignore, finding)}
        return any(side and side <= named for side in self._sides(finding))

    def _sides(self, finding: Finding) -> list[set[str]]:
        classes = set(finding.classes)
        if finding.rule == "shadowed-class":
            same = self._policy.levels["shadowed-class", "same"]
            if same == "off" or rank(same) < rank(finding.severity):
                return [classes, {copy.name for copy in finding.differences}]
            return [classes]
        # A failure to link has two sides: the classes at fault, and those that meet the fault.
        at_fault = classes & {owner for member in finding.members for owner in _owners(member)}
        return [at_fault, classes - at_fault, set(finding.resources)]

    def notices(self) -> list[str]:
        notices = []
        for ignore, place in self._policy.ignores:
            rules = listed(ignore.rule)
            what = f"{place}: the ignore of {', '.join(rules)} ({ignore.reason})"
            if self._expired(ignore):
                notices.append(f"{what} expired on {ignore.expires}")
            elif ignore not in self._used and set(rules) <= set(self._policy.rules):
                unread = "; an entry that cannot be read is never ignored" if "broken-entry" in rules else ""
                notices.append(f"{what} matches nothing{unread}")
        return notices


def _owners(member: str) -> tuple[str, str]:
    """The class that `a.B`, `a.B.field` or `int a.B.method(int)` is, or else belongs to."""
    name = member.partition("(")[0].rpartition(" ")[2].partition(":")[0]
    return name, name.rpartition(".")[0]


def _named(ignore: Ignore, finding: Finding) -> list[str]:
    # The pattern of a class also stands for its nested classes.
    classes = [pattern + nested for pattern in listed(ignore.classes) for nested in ("", "$*")]
    pairs = (finding.classes, classes), (finding.resources, listed(ignore.resources))
    return [name for names, patterns in pairs for name in names if any(fnmatchcase(name, p) for p in patterns)]


def _concerned(ignore: Ignore, findings: Sequence[Finding], artifacts: Artifacts) -> list[Finding]:
    found = [finding for finding in findings if finding.rule in listed(ignore.rule) and not is_unread(finding)]
    if pattern := ignore.artifact:
        found = [finding for finding in found if any(artifacts.matches(path, pattern) for path in finding.entries)]
    if ignore.artifacts:
        found = [finding for finding in found if _pair_off(artifacts.involved(finding), ignore.artifacts, artifacts)]
        # A third version of an artifact fits the same patterns, and may come as a finding of its own.
        paths = {path for finding in found for path in finding.entries if artifacts.name(path) != JDK}
        copies = Counter(map(artifacts.name, paths))
        found = [finding for finding in found if _has_every_copy(finding, copies, artifacts)]
    if ignore.classes or ignore.resources:
        found = [finding for finding in found if _named(ignore, finding)]
    return found


def _has_every_copy(finding: Finding, copies: Counter[str], artifacts: Artifacts) -> bool:
    return all(count >= copies[name] for name, count in Counter(map(artifacts.name, finding.entries)).items())


def _pair_off(paths: Sequence[str], patterns: Sequence[str], artifacts: Artifacts) -> bool:
    """Whether each entry has a pattern of its own, with none left over."""
    if len(paths) != len(patterns):
        return False
    return not paths or any(
        _pair_off(paths[1:], [*patterns[:index], *patterns[index + 1 :]], artifacts)
        for index, pattern in enumerate(patterns)
        if artifacts.matches(paths[0], pattern) and pattern not in patterns[:index]
    )

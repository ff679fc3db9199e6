"""Applying a policy's ignores."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date

from cpscan.gate.config import Ignore, listed
from cpscan.gate.glob_index import GlobIndex
from cpscan.gate.policy import Policy
from cpscan.model.finding import Finding
from cpscan.model.identity import JDK, Artifacts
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
        if not (findings and self._live):
            return {}
        search = _Search(findings, artifacts)
        concerned: dict[int, dict[Ignore, set[str]]] = {}
        for ignore in self._live:
            for position, names in search.concerned(ignore).items():
                concerned.setdefault(position, {})[ignore] = names
                self._used.add(ignore)
        return {
            findings[position].fingerprint: "; ".join(dict.fromkeys(ignore.reason for ignore in ignores))
            for position, ignores in concerned.items()
            if self._cover(ignores, findings[position])
        }

    def _cover(self, ignores: Mapping[Ignore, set[str]], finding: Finding) -> bool:
        """Patterns hide a finding only if together they leave out nothing that makes it as bad as it is."""
        if any(not ignore.classes and not ignore.resources for ignore in ignores):
            return True
        named = set().union(*ignores.values())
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


class _Search:
    """Finds what an ignore concerns by looking up its patterns, not by trying it on every finding."""

    def __init__(self, findings: Sequence[Finding], artifacts: Artifacts) -> None:
        self._findings, self._artifacts = findings, artifacts
        self._by_class = GlobIndex(finding.classes for finding in findings)
        self._by_resource = GlobIndex(finding.resources for finding in findings)
        self._by_artifact = GlobIndex(
            [alias for path in finding.entries for alias in artifacts.aliases(path)] for finding in findings
        )

    def concerned(self, ignore: Ignore) -> dict[int, set[str]]:
        """The position of each finding, with those of its classes and resources that the ignore names."""
        by_name = bool(ignore.classes or ignore.resources)
        named = self._named(ignore)
        if ignore.artifacts:
            found = self._with_exactly(ignore)
        else:
            candidates = named if by_name else self._by_artifact.holders(ignore.artifact or "")
            found = [position for position in candidates if self._fits(ignore, self._findings[position])]
        return {position: named.get(position, set()) for position in found if position in named or not by_name}

    def _named(self, ignore: Ignore) -> dict[int, set[str]]:
        # The pattern of a class also stands for its nested classes.
        searches = [(self._by_class, pattern + nested) for pattern in listed(ignore.classes) for nested in ("", "$*")]
        searches += [(self._by_resource, pattern) for pattern in listed(ignore.resources)]
        named: dict[int, set[str]] = {}
        for index, pattern in searches:
            for name, positions in index.matches(pattern).items():
                for position in positions:
                    named.setdefault(position, set()).add(name)
        return named

    def _fits(self, ignore: Ignore, finding: Finding) -> bool:
        if finding.rule not in listed(ignore.rule) or is_unread(finding):
            return False
        return not ignore.artifact or any(self._artifacts.matches(path, ignore.artifact) for path in finding.entries)

    def _with_exactly(self, ignore: Ignore) -> list[int]:
        artifacts = self._artifacts
        rarest = min(ignore.artifacts, key=lambda pattern: sum(map(len, self._by_artifact.matches(pattern).values())))
        candidates = ((position, self._findings[position]) for position in self._by_artifact.holders(rarest))
        found = {
            position: finding
            for position, finding in candidates
            if self._fits(ignore, finding) and _pair_off(artifacts.involved(finding), ignore.artifacts, artifacts)
        }
        # A third version of an artifact fits the same patterns, and may come as a finding of its own.
        paths = {path for finding in found.values() for path in finding.entries if artifacts.name(path) != JDK}
        copies = Counter(map(artifacts.name, paths))
        return [position for position, finding in found.items() if _has_every_copy(finding, copies, artifacts)]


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

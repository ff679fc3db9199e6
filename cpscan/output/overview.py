"""A report as people read it: each finding once, those of one cause together, and the verdict."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from cpscan.model.finding import SEVERITIES, Finding, Severity
from cpscan.model.phrases import count
from cpscan.model.report import Classpath
from cpscan.model.verdict import Fixed, Report, entries_of, fails, is_predicted, is_unread, least_failing, rank, urgency
from cpscan.output.display import short_names
from cpscan.output.gaps import merged_gaps, not_checked
from cpscan.output.supersets import Supersets

SET_ASIDE = {"baseline": "in the baseline", "ignore": "ignored"}
_DOUBT = {"certain": 0, "likely": 1, None: 1, "possible": 2}
_LEAST_FOR_A_COMMON_FIX = 3


class CommonFix(NamedTuple):
    fix: str
    findings: int


@dataclass
class Item:
    """A finding, with every classpath that has it."""

    finding: Finding
    key: str  # the fingerprint, made unique where modules have the same trouble with different files
    classpaths: list[str] = field(default_factory=list)


def _precedence(item: Item) -> tuple[tuple[int, bool], int, int]:
    """The worst first. Of equally bad ones the surest, and then the one with the shortest chain of calls."""
    return urgency(item.finding), _DOUBT[item.finding.confidence], len(item.finding.chain)


def merged(findings: Iterable[tuple[str, Finding]]) -> list[Item]:
    items: dict[object, Item] = {}
    repeats: Counter[str] = Counter()
    for classpath, finding in findings:
        identity = finding.fingerprint, finding.severity, frozenset(finding.entries)
        if identity not in items:
            repeats[finding.fingerprint] += 1
            suffix = f"-{repeats[finding.fingerprint]}" if repeats[finding.fingerprint] > 1 else ""
            items[identity] = Item(finding, finding.fingerprint + suffix)
        items[identity].classpaths.append(classpath)
    return sorted(items.values(), key=_precedence)


class Overview:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.items = merged((cp.name, finding) for cp in report.classpaths for finding in cp.findings)
        self.entries = {path: entry for cp in report.classpaths for path, entry in entries_of(cp).items()}
        findings = [*report.findings, *(held.finding for held in report.suppressed)]
        self.names = short_names([*self.entries, *(path for finding in findings for path in finding.entries)])
        self.reasons = {held.finding.fingerprint: held.reason for held in report.suppressed if held.by == "ignore"}
        self.several = len(report.classpaths) > 1
        self.gaps = merged_gaps(report.classpaths)

    def fails(self, item: Item) -> bool:
        return fails(item.finding, self.report.fail_on)

    def notable(self) -> list[Item]:
        """All but `info`, unless that fails the scan."""
        return [item for item in self.items if item.finding.severity != "info" or self.fails(item)]

    def suppressed(self, by: str) -> list[Item]:
        return merged((held.classpath, held.finding) for held in self.report.suppressed if held.by == by)

    def jars(self, finding: Finding) -> list[str]:
        """Its entries, without the JDK's."""
        in_jdk = (path for path in finding.entries if path in self.entries and self.entries[path].jdk)
        skipped = {*in_jdk, *(path for path in finding.entries if path.startswith("jrt:"))}
        return [path for path in finding.entries if path not in skipped]

    def causes(self, items: Sequence[Item]) -> list[list[Item]]:
        """One cause: the jars of one include the other's, one library fails both, or one fix mends both."""
        jars = [frozenset(self.jars(item.finding)) for item in items]
        # An optional library's users, and the like, are many and have little in common.
        groups = Supersets(group for item, group in zip(items, jars) if item.finding.severity != "info")

        @cache
        def widest(group: frozenset[str]) -> frozenset[str]:
            wider = groups.wider_than(group)
            return widest(wider) if wider else group

        by_jars: dict[object, list[Item]] = {}
        for item, group in zip(items, jars):
            # A library that one jar lacks, or its failure with the JDK, has nothing to do with its other conflicts.
            finding = item.finding
            fails_with_the_jdk = finding.throws and len(finding.entries) > len(group)
            stands_apart = len(group) == 1 and (finding.rule == "missing-class" or fails_with_the_jdk)
            by_jars.setdefault(group if stands_apart else widest(group) or item.key, []).append(item)
        by_library = _joined(by_jars.values(), self._library_at_fault)
        return _joined(by_library, lambda finding: finding.recheck and finding.remedies)

    def _library_at_fault(self, finding: Finding) -> str | None:
        """One wrong version breaks each jar that uses it. Its jar comes first in all of those findings."""
        jars = self.jars(finding)
        return jars[0] if finding.throws and len(jars) > 1 and jars[0] == finding.entries[0] else None

    def common_fix(self) -> CommonFix | None:
        """The advice that many failing findings share."""
        fixes = Counter(item.finding.fix for item in self.items if self.fails(item) and item.finding.throws)
        common = (CommonFix(*pair) for pair in fixes.most_common(1))
        return next((x for x in common if x.findings >= _LEAST_FOR_A_COMMON_FIX), None)

    def fixed(self) -> list[str]:
        return list(dict.fromkeys(map(_fixed_line, self.report.fixed)))

    def tally(self, new: bool = False) -> str:
        """`2 errors, 1 warning, 12 info`. A baseline holds only what can fail, so only that is known to be `new`."""
        if not new:
            return ", ".join(self._counts(SEVERITIES)) or "no findings"
        least = rank(least_failing(self.report.fail_on))
        lesser = self._counts(SEVERITIES[:least])
        if lesser and not self._counts(SEVERITIES[least:]):
            return ", ".join([f"no new {' or '.join(f'{x}s' for x in reversed(SEVERITIES[least:]))}", *lesser])
        return ", ".join([self.tally_of_new(SEVERITIES[least:]), *lesser])

    def tally_of_new(self, severities: Sequence[Severity]) -> str:
        return ", ".join(part.replace(" ", " new ") for part in self._counts(severities)) or "no new findings"

    def _counts(self, severities: Sequence[Severity]) -> list[str]:
        counts = Counter(item.finding.severity for item in self.items)
        return [count(counts[severity], severity) for severity in reversed(severities) if counts[severity]]

    def summary(self) -> str:
        """The verdict's line, after its first word."""
        report = self.report
        text = self.tally(new=report.baseline is not None)
        if predicted := sum(is_predicted(item.finding) for item in self.items):
            text += f"; {count(predicted, 'failure')} predicted"
        if unread := sum(is_unread(item.finding) for item in self.items):
            text += f"; {count(unread, 'entry')} could not be read"
        aside = {label: len(self.suppressed(by)) for by, label in SET_ASIDE.items()}
        aside["fixed"] = len(self.fixed())
        if parts := [f"{number:,} {label}" for label, number in aside.items() if number]:
            text += f" ({', '.join(parts)})"
        scanned = count(sum(not entry.jdk for entry in self.entries.values()), "entry")
        if self.several:
            scanned += f" in {count(len(report.classpaths), 'classpath')}"
        return f"{text}. {scanned} on {jdks(report.classpaths)}{not_checked(self.gaps)}"

    def outcome(self) -> str:
        return "PASSED" if self.report.passed else "FAILED"


def _joined(causes: Iterable[list[Item]], common: Callable[[Finding], object]) -> list[list[Item]]:
    """Causes become one if their first findings have something in common."""
    joined: dict[object, list[Item]] = {}
    for cause in causes:
        joined.setdefault(common(cause[0].finding) or cause[0].key, []).extend(cause)
    return [sorted(cause, key=_precedence) for cause in joined.values()]


def jdks(classpaths: Iterable[Classpath]) -> str:
    named = (f"Java {cp.release} ({cp.java_home or 'no JDK read'})" for cp in classpaths)
    return " and ".join(dict.fromkeys(named))


def _fixed_line(fixed: Fixed) -> str:
    known = fixed.finding
    subject = f" ({known.subject})" if known.subject else ""
    return f"{known.severity}[{known.rule}]: {', '.join(known.artifacts)}{subject}"

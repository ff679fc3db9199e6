"""What makes a finding the same one on another machine, in another folder and after a version bump."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from msgspec import structs

from cpscan.model.artifact_names import without_version
from cpscan.model.finding import Finding
from cpscan.model.report import ReportedEntry
from cpscan.model.verdict import Known, file_name, is_predicted, urgency
from cpscan.model.version import maven_order

JDK = "jdk"
# The findings that are about which of several copies wins. Of identical copies, any may.
_CONTESTS = {
    "shadowed-class": ("differs", "overridden", "stand-in"),
    "version-conflict": ("versions",),
    "shadowed-resource": ("read", "intended", "other"),
    "service-provider": ("rivals",),
}


class Identity(Known, frozen=True, kw_only=True, omit_defaults=True):
    """A finding with all that can make it new. None stands for what a version 1 baseline did not record."""

    reached: bool | None = False
    winner: str = ""  # empty unless the order guarantees it
    lesser_members: tuple[str, ...] | None = ()

    def known(self) -> Known:
        return Known(**{name: getattr(self, name) for name in Known.__struct_fields__})


class Artifacts:
    """Names the entries of one classpath."""

    def __init__(self, entries: Mapping[str, ReportedEntry]) -> None:
        self._entries = entries

    def name(self, path: str) -> str:
        entry = self._entries.get(path)
        if path.startswith("jrt:") or (entry and entry.jdk):
            return JDK
        # A jar that no loader searches is named only by its finding.
        return entry.artifact if entry and entry.artifact else without_version(file_name(path))

    def involved(self, finding: Finding) -> list[str]:
        """Its entries, with the JDK as one: how that is cut into jars or modules depends on the machine."""
        return list({JDK if self.name(path) == JDK else path: path for path in finding.entries}.values())

    def aliases(self, path: str) -> list[str]:
        """What a user may call it: `group:artifact`, the whole coordinate, the artifact's name alone, or the file's."""
        entry = self._entries.get(path, ReportedEntry(path=path))
        artifact = self.name(path)
        parts = artifact.split(":")
        return [artifact, ":".join(parts[:2]), parts[:2][-1], entry.coordinate or artifact, file_name(path)]

    def matches(self, path: str, pattern: str) -> bool:
        return any(fnmatchcase(alias, pattern) for alias in self.aliases(path))

    def identify(self, finding: Finding) -> Identity:
        return Identity(
            rule=finding.rule,
            severity=finding.severity,
            artifacts=tuple(sorted(map(self.name, self.involved(finding)))),
            subject=finding.subject,
            members=tuple(sorted(set(finding.members))),
            reached=is_predicted(finding),
            winner=self._winner(finding),
            lesser_members=tuple(sorted(set(finding.lesser_members))),
        )

    def _winner(self, finding: Finding) -> str:
        if not (finding.order_guaranteed and finding.kind in _CONTESTS.get(finding.rule, ())):
            return ""
        winner, *losers = finding.entries
        name = self.name(winner)
        # A version's number would make every upgrade a new winner, so only its place among its rivals counts.
        rivals = (self._version(path) for path in losers if self.name(path) == name)
        newer = [version for version in rivals if maven_order(version) > maven_order(self._version(winner))]
        return f"{name} (ahead of {len(newer)} newer)" if newer else name

    def _version(self, path: str) -> str:
        entry = self._entries.get(path)
        return (entry.version if entry else None) or ""

    def fingerprinted(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings with their fingerprints, worst first."""
        identified = sorted(((self.identify(finding), finding) for finding in findings), key=_worst_first)
        repeats: Counter[str] = Counter()
        result = []
        for known, finding in identified:
            text = json.dumps([known.rule, known.subject, known.artifacts, known.members])
            repeats[text] += 1  # three versions of one artifact can make two findings that are alike
            digest = hashlib.sha256(f"{text}{repeats[text]}".encode()).hexdigest()[:16]
            result.append(structs.replace(finding, fingerprint=digest))
        return result


def _worst_first(pair: tuple[Identity, Finding]) -> tuple[object, ...]:
    known, finding = pair
    cause = known.artifacts, known.rule, known.subject, sorted(map(file_name, finding.entries))
    return *urgency(finding), *cause, finding.message

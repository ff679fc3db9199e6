"""What makes a finding the same one on another machine, in another folder and after a version bump."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from msgspec import structs

from cpscan.model.finding import Finding
from cpscan.model.report import EntryInfo
from cpscan.model.verdict import Known, file_name, urgency

JDK = "jdk"


def without_version(name: str) -> str:
    return re.sub(r"-\d[\w.+-]*$", "", re.sub(r"\.(jar|war|ear|zip)$", "", name))


class Artifacts:
    """Names the entries of one classpath."""

    def __init__(self, entries: Mapping[str, EntryInfo]) -> None:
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
        entry = self._entries.get(path, EntryInfo(path=path))
        artifact = self.name(path)
        parts = artifact.split(":")
        return [artifact, ":".join(parts[:2]), parts[:2][-1], entry.coordinate or artifact, file_name(path)]

    def matches(self, path: str, pattern: str) -> bool:
        return any(fnmatchcase(alias, pattern) for alias in self.aliases(path))

    def identify(self, finding: Finding) -> Known:
        return Known(
            rule=finding.rule,
            severity=finding.severity,
            artifacts=tuple(sorted(map(self.name, self.involved(finding)))),
            subject=finding.subject,
            members=tuple(sorted(set(finding.members))),
        )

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


def _worst_first(pair: tuple[Known, Finding]) -> tuple[object, ...]:
    known, finding = pair
    cause = known.artifacts, known.rule, known.subject, sorted(map(file_name, finding.entries))
    return *urgency(finding), *cause, finding.message

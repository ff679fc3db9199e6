"""The classpaths after some changes, and what those clear and add."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, get_args

from cpscan.fixes.libraries import Libraries, Library
from cpscan.inputs.builds.published import Published
from cpscan.model.comparison import compare
from cpscan.model.finding import Finding, Severity
from cpscan.model.identity import Artifacts, Identity
from cpscan.model.launch import Launch
from cpscan.model.plan import Change
from cpscan.model.releases import is_newer
from cpscan.model.report import Classpath
from cpscan.model.verdict import entries_of, rank


@dataclass(eq=False)
class Scanned:
    """One classpath. Its findings have their severities, and an ignored one is `info`."""

    launch: Launch
    classpath: Classpath
    published: Published

    @cached_property
    def libraries(self) -> Libraries:
        return Libraries(self.launch, self.classpath, self.published)

    @cached_property
    def _artifacts(self) -> Artifacts:
        return Artifacts(entries_of(self.classpath))

    def troubles(self, least: Severity = "warning") -> list["Trouble"]:
        return self._troubles[least]

    @cached_property
    def _troubles(self) -> dict[Severity, list["Trouble"]]:
        troubles = [Trouble(self, position, finding) for position, finding in enumerate(self.classpath.findings)]
        return {least: [x for x in troubles if rank(x.finding.severity) >= rank(least)] for least in get_args(Severity)}

    def identify(self, finding: Finding) -> Identity:
        return self._artifacts.identify(finding)


@dataclass(frozen=True)
class Trouble:
    """A finding, with the classpath that has it."""

    scanned: Scanned
    position: int
    finding: Finding = field(compare=False)

    @cached_property
    def identity(self) -> Identity:
        return self.scanned.identify(self.finding)

    @cached_property
    def library_paths(self) -> frozenset[str]:
        """Those of its entries that are published jars."""
        return frozenset(path for path in self.finding.entries if path in self.scanned.libraries.by_path)

    @property
    def is_error(self) -> bool:
        return self.finding.severity == "error"


class State(NamedTuple):
    """Every classpath of a scan, once these changes are made."""

    changes: tuple[Change, ...]
    scans: tuple[Scanned, ...]

    def troubles(self, least: Severity = "warning") -> list[Trouble]:
        """Errors first, and among them those that throw."""
        found = (trouble for scanned in self.scans for trouble in scanned.troubles(least))
        return sorted(found, key=lambda x: (not x.is_error, not x.finding.throws, x.finding.subject, x.finding.members))

    def strays(self, scanned: Scanned, keep: Iterable[str], versions: Mapping[str, str]) -> Iterator[Library]:
        """The kept libraries of a classpath that `versions` would move. One may rise to what another module has."""
        for kept in filter(None, map(scanned.libraries.by_module.get, keep)):
            in_build = {x.version for y in self.scans for x in y.libraries.by_path.values() if x.module == kept.module}
            version = versions.get(kept.module, "")
            if version not in in_build or is_newer(kept.version, version):
                yield kept


class Outcome(NamedTuple):
    cleared: list[Trouble]  # among the findings before
    added: list[Trouble]  # among those after


def outcome_of(before: State, after: State) -> Outcome:
    """Only errors and warnings count. An error that becomes a warning is cleared."""
    outcome = Outcome([], [])
    for old, new in _changed(before, after):
        added, gone = _compare(new.troubles(), old.troubles())
        _, errors_gone = _compare(new.troubles("error"), old.troubles("error"))
        outcome.added.extend(added)
        outcome.cleared.extend([*errors_gone, *(trouble for trouble in gone if not trouble.is_error)])
    return outcome


def lost_classes(before: State, after: State) -> Iterator[Trouble]:
    """To take away a class that some jar uses is harm, even where no entry point shows that it is needed."""
    for old, new in _changed(before, after):
        absent = {name for x in old.classpath.findings if x.rule == "missing-class" for name in x.classes}
        for trouble in new.troubles("info"):
            finding = trouble.finding
            if (finding.rule, finding.severity) == ("missing-class", "info") and not absent.issuperset(finding.classes):
                yield trouble


def messages(troubles: Sequence[Trouble]) -> tuple[str, ...]:
    """Once each, though many modules have the finding."""
    return tuple(dict.fromkeys(trouble.finding.message for trouble in troubles))


def _changed(before: State, after: State) -> Iterator[tuple[Scanned, Scanned]]:
    return ((old, new) for old, new in zip(before.scans, after.scans, strict=True) if old is not new)


def _compare(after: list[Trouble], before: list[Trouble]) -> tuple[list[Trouble], list[Trouble]]:
    new, gone = compare([x.identity for x in after], [x.identity for x in before])
    return [after[at] for at in sorted(new)], [before[at] for at in sorted(gone)]

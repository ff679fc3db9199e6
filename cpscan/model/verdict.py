"""What the gate makes of the findings."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct, structs

from cpscan.model.finding import SEVERITIES, Finding, Severity
from cpscan.model.report import Classpath, ReportedEntry

FailOn = Literal["error", "warning", "info", "never"]
Level = Literal["error", "warning", "info", "off"]

_FAILING_SERVICES = ("broken", "missing", "logging")
_PREDICTIONS = {"reached", "crosses", "fails"}


def rank(severity: Severity) -> int:
    return SEVERITIES.index(severity)


def is_predicted(finding: Finding) -> bool:
    """Whether an entry point is known to run into it."""
    return finding.kind in _PREDICTIONS or (finding.rule == "service-provider" and finding.kind in _FAILING_SERVICES)


def urgency(finding: Finding) -> tuple[int, bool]:
    """Sorts the worst first."""
    return -rank(finding.severity), not is_predicted(finding)


def is_unread(finding: Finding) -> bool:
    """Whether it stands for input that could not be read. No policy lets such a scan pass."""
    return (finding.rule, finding.kind) == ("broken-entry", "broken")


def fails(finding: Finding, fail_on: FailOn) -> bool:
    return is_unread(finding) or (fail_on != "never" and rank(finding.severity) >= rank(fail_on))


def least_failing(fail_on: FailOn) -> Severity:
    """`never` only keeps this run from failing. A baseline or a fix is for the runs that can."""
    return "error" if fail_on == "never" else fail_on


def entries_of(classpath: Classpath) -> dict[str, ReportedEntry]:
    return {entry.path: entry for loader in classpath.loaders for entry in loader.entries}


def file_name(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]


class Settings(Struct, frozen=True, kw_only=True):
    """The options that choose a policy. Each wins over `cpscan.toml`."""

    config: str | None = None  # instead of the nearest cpscan.toml
    no_config: bool = False
    packs: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()  # none: every rule that is not off
    fail_on: FailOn | None = None


DEFAULTS = Settings()


class KindInfo(Struct, frozen=True):
    kind: str
    severity: Level
    when: str


class RuleText(Struct, frozen=True, kw_only=True):
    id: str
    summary: str
    what: str
    why: str
    example: str
    fix: str


class RuleInfo(RuleText, frozen=True, kw_only=True):
    kinds: tuple[KindInfo, ...]


class Known(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A finding as a baseline holds it: with no folder, version or order."""

    rule: str
    severity: Severity
    artifacts: tuple[str, ...]
    subject: str = ""
    members: tuple[str, ...] = ()


class Fixed(Struct, frozen=True):
    classpath: str
    finding: Known


class Suppressed(Struct, frozen=True):
    classpath: str
    finding: Finding
    by: Literal["ignore", "baseline"]
    reason: str = ""


class Report(Struct, frozen=True, kw_only=True):
    """The outcome of a scan. The classpaths hold the findings that count, worst first."""

    classpaths: tuple[Classpath, ...]
    fail_on: FailOn = "error"
    rules: tuple[RuleInfo, ...] = ()  # those that ran
    suppressed: tuple[Suppressed, ...] = ()
    fixed: tuple[Fixed, ...] = ()  # in the baseline, and no longer found
    notices: tuple[str, ...] = ()  # about the policy: ignores that have expired or match nothing
    config: str | None = None
    baseline: str | None = None

    @property
    def findings(self) -> list[Finding]:
        return [finding for classpath in self.classpaths for finding in classpath.findings]

    @property
    def passed(self) -> bool:
        return not any(fails(finding, self.fail_on) for finding in self.findings)

    def __bool__(self) -> bool:
        """So that `assert cpscan.scan(...)` is a gate."""
        return self.passed


def without_findings(report: Report, is_dropped: Callable[[Finding], bool]) -> Report:
    def kept(classpath: Classpath) -> Classpath:
        return structs.replace(classpath, findings=tuple(x for x in classpath.findings if not is_dropped(x)))

    return structs.replace(report, classpaths=tuple(map(kept, report.classpaths)))


class JarChange(Struct, frozen=True):
    """A jar that came, went, or has another version."""

    classpath: str
    old: ReportedEntry | None
    new: ReportedEntry | None


class WinnerChange(Struct, frozen=True):
    """Classes that both sides have, and that now load from another artifact."""

    classpath: str
    old: str
    new: str
    classes: tuple[str, ...]


class Diff(Struct, frozen=True, kw_only=True):
    old: Report  # its findings are the fixed ones
    new: Report  # its findings are the new ones
    jars: tuple[JarChange, ...]
    winners: tuple[WinnerChange, ...]

    @property
    def passed(self) -> bool:
        return self.new.passed

    def __bool__(self) -> bool:
        return self.passed

"""Trying each suggested fix on the model, to say what it clears and what it would break."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from cpscan.analysis.analysis import Analysis
from cpscan.fixes.advice import Advisor
from cpscan.fixes.edits import edits_for
from cpscan.fixes.outcomes import Grade, Outcome, outcome_of
from cpscan.model.edit import Edit, StatedRemedy
from cpscan.model.entry import short_name
from cpscan.model.finding import Finding, Recheck, Remedy
from cpscan.model.launch import Launch
from cpscan.store.workers import run_jobs, start_method

Check = Callable[[Analysis], list[Finding]]
_WORTH_WORKERS = 5_000  # classes on a classpath


class Checked(NamedTuple):
    analysis: Analysis
    findings: Sequence[Finding]


class _Trial(NamedTuple):
    classpath: int
    edits: tuple[Edit, ...]


class Rechecker:
    """`check` must find at least the errors, the warnings and the missing classes."""

    def __init__(self, classpaths: Sequence[Checked], check: Check, grade: Grade) -> None:
        self._classpaths = classpaths
        self._check = check
        self._grade = grade
        self._advisors = [Advisor(analysis.launch) for analysis, _ in classpaths]
        self._stand_ins = _first_equals([analysis.launch for analysis, _ in classpaths])
        self._trials: dict[tuple[int, Remedy], _Trial] = {}
        self._outcomes: dict[_Trial, Outcome] = {}

    def advised_findings(self) -> list[tuple[Finding, ...]]:
        """Each classpath's findings. An error or warning has the remedy that does best, in the words of the build."""
        # A finding's next remedy is tried only if the earlier ones fell short, so the trials come in rounds.
        while trials := self._next_trials():
            self._run(trials)
        return [self._advised(classpath) for classpath in range(len(self._classpaths))]

    def _next_trials(self) -> list[_Trial]:
        wanted = (
            self._progress(classpath, at)[1]
            for classpath, (_, findings) in enumerate(self._classpaths)
            for at in range(len(findings))
        )
        return list(dict.fromkeys(trial for trial in wanted if trial))

    def _progress(self, classpath: int, at: int) -> tuple[dict[Remedy, Outcome], _Trial | None]:
        """The remedies of one finding that have been tried, and the trial that it still needs."""
        finding = self._classpaths[classpath].findings[at]
        tried: dict[Remedy, Outcome] = {}
        for remedy in finding.remedies if self._grade(finding) != "info" else ():
            trial = self._trial_of(classpath, remedy)
            if not trial.edits:
                break
            if trial not in self._outcomes:
                return tried, trial
            outcome = tried[remedy] = self._outcomes[trial]
            if at in outcome.cleared and not outcome.added:
                break
        return tried, None

    def _trial_of(self, classpath: int, remedy: Remedy) -> _Trial:
        if (classpath, remedy) not in self._trials:
            analysis, graph = self._classpaths[classpath].analysis, self._advisors[classpath].whole_graph
            edits = edits_for(remedy, analysis.launch, graph, analysis.named_by_manifests)
            self._trials[classpath, remedy] = _Trial(self._stand_ins[classpath], edits)
        return self._trials[classpath, remedy]

    def _run(self, trials: list[_Trial]) -> None:
        classes = max(sum(x.class_count for x in self._classpaths[n].analysis.entries) for n, _ in trials)
        # A forked worker inherits all that has been read; a spawned one would start from nothing.
        if classes > _WORTH_WORKERS and start_method() == "fork":
            outcomes = run_jobs(Rechecker._try, self, trials)
        else:
            outcomes = map(self._try, trials)
        self._outcomes.update(zip(trials, outcomes, strict=True))

    def _try(self, trial: _Trial) -> Outcome:
        analysis, before = self._classpaths[trial.classpath]
        return outcome_of(before, self._check(analysis.with_edits(trial.edits)), self._grade)

    def _advised(self, classpath: int) -> tuple[Finding, ...]:
        findings = self._classpaths[classpath].findings
        settled = (self._with_best_remedy(classpath, at) for at in range(len(findings)))
        urgent_first = sorted(settled, key=lambda x: (self._grade(x) != "error", not x.throws, x.message))
        return tuple(map(self._advisors[classpath].advise, urgent_first))

    def _with_best_remedy(self, classpath: int, at: int) -> Finding:
        findings = self._classpaths[classpath].findings
        tried, _ = self._progress(classpath, at)
        if not tried:
            return findings[at]
        best = min(tried, key=lambda remedy: (at not in tried[remedy].cleared, len(tried[remedy].added)))
        recheck = Recheck(tuple(findings[cleared].message for cleared in tried[best].cleared), tried[best].added)
        remedy = Remedy(best.action, best.entry, best.other)
        return replace(findings[at], fix=_in_words(best, findings[at]), remedies=(remedy,), recheck=recheck)


def _first_equals(launches: Sequence[Launch]) -> list[int]:
    """For each launch, the first that runs just the same. The two have the same findings, before and after an edit."""
    firsts: dict[Launch, int] = {}
    return [firsts.setdefault(replace(x, name="", build=None, gaps=()), at) for at, x in enumerate(launches)]


def _in_words(remedy: Remedy, finding: Finding) -> str:
    if isinstance(remedy, StatedRemedy) or remedy.action == "use-version":
        return finding.fix
    name = short_name(remedy.entry)
    return f"remove {name}" if remedy.action == "remove" else f"put {name} before {short_name(remedy.other)}"

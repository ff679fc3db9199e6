"""Running the checks on each classpath, and re-checking the fixes that they suggest."""

from collections.abc import Callable, Collection

from msgspec import structs

from cpscan.audit.listing import classpath_of
from cpscan.audit.session import Session
from cpscan.checks.registry import run_checks
from cpscan.delegation.engine import Engine
from cpscan.model.finding import Finding, Recheck, Remedy, Severity
from cpscan.model.knowledge import Knowledge
from cpscan.model.report import Classpath

Grade = Callable[[Finding], Severity]

# Re-checking a fix is a scan of its own. Unless asked for all, stop once those scans have covered this many classes.
RECHECK_BUDGET = 100_000
_NO_ENTRY_POINT = "There is no entry point, so no failure is predicted as an error. Name one with --main."


def analyse(
    session: Session, knowledge: Knowledge, rules: Collection[str], grade: Grade, *, check_fixes: bool = False
) -> list[Classpath]:
    if "broken-entry" in rules and len(session.engines) > 1:
        session.library.load(place.entry for engine in session.engines for place in engine.places)
    rechecker = _Rechecker(session, knowledge, rules, grade, None if check_fixes else RECHECK_BUDGET)
    classpaths = []
    for engine in session.engines:
        subject = session.subject(engine, knowledge)
        findings = run_checks(subject, rules)
        unentered = subject.is_linked and engine.places and not subject.linker.entry_points.exist
        del subject  # its arrays are large, and a re-check makes its own
        findings = rechecker.apply(engine, findings)
        classpaths.append(classpath_of(engine, tuple(findings), (_NO_ENTRY_POINT,) if unentered else ()))
    return classpaths


class _Rechecker:
    def __init__(
        self, session: Session, knowledge: Knowledge, rules: Collection[str], grade: Grade, budget: int | None
    ) -> None:
        self._session, self._knowledge, self._rules, self._grade, self._budget = (
            session,
            knowledge,
            rules,
            grade,
            budget,
        )

    def apply(self, engine: Engine, findings: list[Finding]) -> list[Finding]:
        """Give each error and warning the remedy that does best, in the words of the user's build."""
        before = self._serious(findings)
        outcomes: dict[Remedy, Recheck | None] = {}
        done = {}
        for number, finding in sorted(
            enumerate(findings), key=lambda x: (self._grade(x[1]) != "error", not x[1].throws)
        ):
            tried = []
            for remedy in finding.remedies if self._grade(finding) != "info" else ():
                if remedy not in outcomes:
                    outcomes[remedy] = self._recheck(engine, remedy, before)
                if (outcome := outcomes[remedy]) is None:
                    break
                tried.append((finding.message not in outcome.clears, len(outcome.adds), len(tried), remedy, outcome))
                if not outcome.adds and finding.message in outcome.clears:
                    break
            if tried:
                *_, remedy, outcome = min(tried)
                finding = _with_outcome(finding, remedy, outcome)
            done[number] = finding
        findings = [done[number] for number in sorted(done)]
        if engine.launch.build:
            from cpscan.audit.advice import advise

            return [advise(finding, engine.launch) for finding in findings]
        return findings

    def _serious(self, findings: list[Finding]) -> dict[object, str]:
        graded = ((finding, self._grade(finding)) for finding in findings)
        return {
            (x.rule, severity, x.subject, frozenset(x.entries)): x.message
            for x, severity in graded
            if severity != "info"
        }

    def _recheck(self, engine: Engine, remedy: Remedy, before: dict[object, str]) -> Recheck | None:
        from cpscan.audit.advice import apply_remedy

        if self._budget is not None:
            cost = max(2000, sum(len(place.entry.classes) for place in engine.places))
            if cost > self._budget:
                return None
            self._budget -= cost
        if (launch := apply_remedy(engine.launch, remedy)) is None:
            return None
        after = self._serious(
            run_checks(self._session.subject(self._session.engine(launch), self._knowledge), self._rules)
        )
        # A finding that only moves to another jar of the same cause reads the same, and is neither cleared nor added.
        clears, adds = (
            [text for key, text in x.items() if key not in y and text not in y.values()]
            for x, y in ((before, after), (after, before))
        )
        return Recheck(tuple(clears), tuple(adds))


def _with_outcome(finding: Finding, remedy: Remedy, outcome: Recheck) -> Finding:
    from cpscan.scanner.search_path import short_name

    fix = finding.fix
    if remedy != finding.remedies[0] or (not outcome.adds and not fix.startswith(("remove", "keep", "use"))):
        name = short_name(remedy.entry)
        fix = f"remove {name}" if remedy.action == "remove" else f"put {name} before {short_name(remedy.other)}"
    return structs.replace(finding, fix=fix, remedies=(remedy,), recheck=outcome)

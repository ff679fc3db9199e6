"""Trying each suggested fix on the model, to say what it clears and what it would break."""

import math
from collections.abc import Callable

from msgspec import structs

from cpscan.fixes.advice import advise, apply_remedy
from cpscan.loading.engine import Engine
from cpscan.loading.search_path import short_name
from cpscan.model.finding import Finding, Recheck, Remedy, Severity
from cpscan.model.launch import Launch

Grade = Callable[[Finding], Severity]

# Each try is a scan of its own. Unless all are asked for, they stop once they have covered this many classes; those
# for warnings stop at a quarter of it. However small the classpath, a try counts as LEAST_COST.
BUDGET, LEAST_COST = 100_000, 6_000


class Rechecker:
    def __init__(self, scan: Callable[[Launch], list[Finding]], grade: Grade, *, everything: bool) -> None:
        self._scan, self._grade = scan, grade
        self._budget, self._spent = math.inf if everything else BUDGET, 0
        self.left_out: set[Engine] = set()  # those with a fix that was not tried

    def apply(self, engine: Engine, findings: list[Finding]) -> tuple[Finding, ...]:
        """Give each error and warning the remedy that does best, in the words of the user's build."""
        outcomes: dict[Remedy, Recheck | None] = {}
        urgent_first = sorted(findings, key=lambda x: (self._grade(x) != "error", not x.throws, x.message))
        settled = [self._settle(engine, finding, findings, outcomes) for finding in urgent_first]
        return tuple(advise(finding, engine.launch) if engine.launch.build else finding for finding in settled)

    def _settle(
        self, engine: Engine, finding: Finding, before: list[Finding], outcomes: dict[Remedy, Recheck | None]
    ) -> Finding:
        severity, tried = self._grade(finding), dict[Remedy, Recheck]()
        for remedy in finding.remedies if severity != "info" else ():
            if remedy not in outcomes:
                outcomes[remedy] = self._try(engine, remedy, before, self._budget / (1 if severity == "error" else 4))
            if (outcome := outcomes[remedy]) is None:
                break
            tried[remedy] = outcome
            if finding.message in outcome.clears and not outcome.adds:
                break
        if not tried:
            return finding
        best = min(tried, key=lambda x: (finding.message not in tried[x].clears, len(tried[x].adds)))
        # The check's own words stand if they say this very thing, with a reason.
        words = _in_words(best)
        fix = finding.fix if best.action == "use-version" or words in finding.fix else words
        return structs.replace(finding, fix=fix, remedies=(best,), recheck=tried[best])

    def _try(self, engine: Engine, remedy: Remedy, before: list[Finding], budget: float) -> Recheck | None:
        cost = max(LEAST_COST, sum(len(place.entry.classes) for place in engine.places))
        launch = apply_remedy(engine.launch, remedy)
        if remedy.action == "remove" and any(x.named_by and x.path == remedy.entry for x in engine.places):
            launch = structs.replace(launch or engine.launch, removed=(remedy.entry,))
        if launch is None:
            return None
        if self._spent + cost > budget:
            self.left_out.add(engine)
            return None
        self._spent += cost
        after = self._scan(launch)
        clears, adds = self._only_in(before, after), self._only_in(after, before)
        # Classes that go missing are harm done, even where no entry point shows that they are needed.
        absent = {name for x in before if x.rule == "missing-class" for name in x.classes}
        lost = (x for x in after if x.rule == "missing-class" and not absent.issuperset(x.classes))
        return Recheck(clears, adds + tuple(x.message for x in lost if self._grade(x) == "info"))

    def _only_in(self, findings: list[Finding], others: list[Finding]) -> tuple[str, ...]:
        """The errors and warnings. One that only moves to another jar reads the same, and has not come or gone."""

        def keys(finding: Finding) -> set[object]:
            grade = self._grade(finding)
            return {(grade, finding.message), (grade, finding.rule, finding.subject, frozenset(finding.entries))}

        known = {key for finding in others for key in keys(finding)}
        return tuple(x.message for x in findings if self._grade(x) != "info" and known.isdisjoint(keys(x)))


def _in_words(remedy: Remedy) -> str:
    name = short_name(remedy.entry)
    return f"remove {name}" if remedy.action == "remove" else f"put {name} before {short_name(remedy.other)}"

"""A search's result as a plan, and each finding's fix as its part of that plan."""

from collections.abc import Collection

from msgspec.structs import replace

from cpscan.fixes.conflicts import conflicts_of, is_about_linking
from cpscan.fixes.libraries import Library
from cpscan.fixes.moves import Moves, Options
from cpscan.fixes.outcomes import Scanned, State, Trouble, messages, outcome_of
from cpscan.fixes.search import Search
from cpscan.fixes.steps import in_words
from cpscan.fixes.trials import ModelTrials
from cpscan.model.edit import StatedRemedy
from cpscan.model.finding import Finding, Recheck, Remedy
from cpscan.model.launch import Location
from cpscan.model.phrases import some
from cpscan.model.plan import Attempt, Change, Plan, Step

_ASK_FIX = "run `cpscan fix` to search for versions that link"


def plan_of(start: State, end: State, steps: tuple[Step, ...]) -> Plan | None:
    if not end.changes:
        return None
    cleared, added = outcome_of(start, end)
    remains = messages(end.troubles("error"))
    return Plan(steps=steps, changes=end.changes, clears=messages(cleared), adds=messages(added), remains=remains)


class ScanPlan:
    """The plan as far as the files on disk allow."""

    def __init__(self, model: ModelTrials, rules: Collection[str], most_trials: int) -> None:
        self._model = model
        options = Options(most_trials=most_trials)
        self._search = Search(model, model, options, lambda trouble: trouble.finding.rule in rules)
        end = self._search.run()
        self.plan = plan_of(model.start, end, model.steps.draft(end.changes)[1])
        self._cleared = set(outcome_of(model.start, end).cleared)

    def mends(self, scanned: Scanned) -> bool:
        return any(trouble.scanned is scanned for trouble in self._cleared)

    def advise(self, trouble: Trouble) -> Finding:
        finding = self._as_planned(trouble) if trouble in self._cleared else self._as_left(trouble)
        advised = self._model.steps.advisor(trouble.scanned).advise(_with_version_built_against(finding, trouble))
        return replace(advised, location=self._pin_behind(trouble, advised) or advised.location)

    def _pin_behind(self, trouble: Trouble, advised: Finding) -> Location | None:
        """Where a line overrides the version of a jar that fails to link, that line is the one that the user wrote."""
        if trouble.finding.severity == "info" or not is_about_linking(trouble):
            return None
        editor, by_path = self._model.steps.reader(trouble.scanned.launch.name), trouble.scanned.libraries.by_path
        jars = [*trouble.finding.entries, *(remedy.entry for remedy in advised.remedies)]
        modules = (by_path[path].coordinate.module for path in jars if path in by_path)
        return next(filter(None, map(editor.pin_of, modules)), None) if editor else None

    def _as_planned(self, trouble: Trouble) -> Finding:
        assert self.plan
        finding, changes = trouble.finding, self._changes_for(trouble)
        artifacts = {change.artifact for change in changes}
        steps = [step for step in self.plan.steps if not artifacts.isdisjoint(step.artifacts)] or list(self.plan.steps)
        remedies = tuple(filter(None, map(_remedy_of, changes)))
        fix = "; ".join(step.text for step in steps) if len(steps) <= 3 else f"follow the plan's {len(steps)} steps"
        if len(remedies) == 1 and not trouble.scanned.launch.build and _is_stated(remedies[0], finding):
            fix = finding.fix  # it gives the reason too
        return replace(
            finding,
            fix=fix,
            remedies=remedies,
            snippet="\n".join(dict.fromkeys(step.snippet for step in steps if step.snippet)) or None,
            recheck=Recheck(self.plan.clears, self.plan.adds),
        )

    def _changes_for(self, trouble: Trouble) -> list[Change]:
        """Those that touch its jars or their families. If none does, it is cleared by what they take with them."""
        assert self.plan
        libraries = trouble.scanned.libraries
        sides = (side for conflict in conflicts_of(trouble) for side in conflict[:2] if isinstance(side, Library))
        paths = {*trouble.finding.entries, *(member.path for side in sides for member in libraries.family(side))}
        return [change for change in self.plan.changes if change.entry in paths] or list(self.plan.changes)

    def _as_left(self, trouble: Trouble) -> Finding:
        """Its own fix has not passed a check, so it is not shown as one."""
        finding = trouble.finding
        moves = (
            Moves(self._model.start, trouble, self._model, Options(), follows_up=False) if finding.remedies else None
        )
        is_possible = bool(moves and next(moves.rearrangements(), None))
        if finding.severity == "info" and (is_possible or not finding.remedies):
            return finding
        return replace(finding, fix=self._advice_for(trouble, is_possible) or finding.fix, remedies=())

    def _advice_for(self, trouble: Trouble, is_possible: bool) -> str:
        """Why the jars were not rearranged, and what to do next."""
        next_step = _next_step(trouble)
        if all(remedy.action == "use-version" for remedy in trouble.finding.remedies):
            return next_step
        if not is_possible:
            why_not = "these jars cannot be removed or put in another order; use releases of them that agree"
        elif attempts := self._rearrangements_tried(trouble):
            nearest = min(attempts, key=lambda x: len(x.blocked_by))
            why_not = f"no safe removal or order was found: {_objection(nearest)}"
        elif self._search.has_trials_left:
            why_not = "no removal or change of order has passed the check"
        else:
            return next_step or _not_tried(trouble)
        return f"{why_not}; {next_step}" if next_step else why_not

    def _rearrangements_tried(self, trouble: Trouble) -> list[Attempt]:
        failures = (x for x in self._search.failures if x.trouble.identity == trouble.identity)
        return [x for failure in failures for x in failure.attempts if x.changes[0].action != "set-version"]


def _not_tried(trouble: Trouble) -> str:
    command = "cpscan fix" if trouble.is_error else "cpscan fix --fail-on warning"
    return f"on a classpath this large, only `{command}` checks a removal or a change of order"


def _objection(attempt: Attempt) -> str:
    return f"if you {some(list(map(in_words, attempt.changes)))}, the scan reports: {some(attempt.blocked_by, 1)}"


def _next_step(trouble: Trouble) -> str:
    """Versions can be searched for only where a jar has a coordinate."""
    if trouble.finding.severity == "info" or not is_about_linking(trouble):
        return ""
    conflicts = conflicts_of(trouble)
    if any(conflict.asked or (conflict.holder and conflict.user) for conflict in conflicts):
        return _ASK_FIX if trouble.is_error else "`cpscan fix --fail-on warning` searches for versions that link"
    if not (conflicts and trouble.is_error):
        return ""
    return _ASK_FIX if trouble.finding.remedies else f"{trouble.finding.fix}; or {_ASK_FIX}"


def _with_version_built_against(finding: Finding, trouble: Trouble) -> Finding:
    conflict = next(iter(conflicts_of(trouble)), None) if finding.severity != "info" else None
    if not (conflict and conflict.holder and conflict.user and conflict.asked):
        return finding
    if conflict.user.path not in finding.entries:
        return finding
    user, holder = conflict.user.coordinate, conflict.holder.coordinate
    text = f"{user.artifact} {user.version} was built against {holder.artifact} {conflict.asked}, not {holder.version}"
    return replace(finding, details=(*finding.details, ("versions", text)))


def _remedy_of(change: Change) -> Remedy | None:
    if change.action == "add":
        return None
    return Remedy("use-version" if change.action == "set-version" else change.action, change.entry, change.new)


def _is_stated(remedy: Remedy, finding: Finding) -> bool:
    return StatedRemedy(remedy.action, remedy.entry, remedy.other) in finding.remedies

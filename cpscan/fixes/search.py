"""The search for one plan. It mends one finding at a time, and keeps only what leaves nothing worse."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from cpscan.fixes.conflicts import is_about_linking, is_skew, modules_of
from cpscan.fixes.held_back import newly_held_back
from cpscan.fixes.moves import Move, Moves, Options
from cpscan.fixes.outcomes import State, Trouble, lost_classes, messages, outcome_of
from cpscan.fixes.trials import Blocked, BreaksOwnCode, ModelTrials, Trials
from cpscan.model.plan import Attempt, Change
from cpscan.model.releases import is_newer, same_publisher
from cpscan.model.verdict import Known

_MOST_MOVES = 5  # in a row, for one finding
_MOST_TRIALS = {True: 14, False: 5}  # for one finding, by whether the search is thorough


class Failure(NamedTuple):
    """What was tried for a finding that stays."""

    trouble: Trouble
    attempts: list[Attempt]


class _Branch(NamedTuple):
    """A state with findings still to mend, and the moves from it that have not been tried."""

    cost: int
    number: int  # the earlier of two equals goes first
    depth: int
    open_count: int
    state: State
    moves: Iterator[Move]


class Search:
    """`wanted` chooses the findings to mend. `trials` judges each move, and `model` helps to find them."""

    def __init__(self, trials: Trials, model: ModelTrials, options: Options, wanted: Callable[[Trouble], bool]) -> None:
        self._trials, self._model, self._options, self._wanted = trials, model, options, wanted
        self.state = model.start
        self.failures: list[Failure] = []
        self._tried: dict[frozenset[Change], State | Blocked] = {}
        self._too_old: dict[str, str] = {}  # by artifact, a version that lacks what own code needs

    @property
    def has_trials_left(self) -> bool:
        return self._options.most_trials is None or len(self._tried) < self._options.most_trials

    def run(self) -> State:
        if self.has_trials_left:
            self._rearrange_all_at_once()
        mends: list[set[Change]] = []
        while self.has_trials_left and (trouble := next(filter(self._is_pending, self.state.troubles()), None)):
            attempts: list[Attempt] = []
            if mended := self._mend(trouble, attempts):
                mends.append(set(mended.changes) - set(self.state.changes))
                self.state = mended
            else:
                self.failures.append(Failure(trouble, attempts))
        for mend in mends[:-1]:
            self._drop_if_needless(mend)
        return self.state

    def _drop_if_needless(self, mend: set[Change]) -> None:
        """A later upgrade can bring a library that was moved by itself to a version that serves as well."""
        if self._options.thorough and all(change.action == "set-version" for change in mend):
            state = self._attempt(tuple(change for change in self.state.changes if change not in mend))
            if isinstance(state, State) and not outcome_of(self.state, state).added:
                self.state = state

    def _is_pending(self, trouble: Trouble) -> bool:
        return self._wanted(trouble) and not any(_has_same_cause(trouble, x.trouble) for x in self.failures)

    def _rearrange_all_at_once(self) -> None:
        """Most removals have nothing to do with each other, and one trial does for them all."""
        changes: list[Change] = []
        troubles: list[Trouble] = []
        taken: set[str] = set()
        for trouble in filter(self._wanted, self.state.troubles()):
            if trouble.finding.remedies and taken.isdisjoint(trouble.finding.entries):
                taken.update(trouble.finding.entries)
                if move := next(self._moves(self.state, trouble).rearrangements(), None):
                    changes += move
                    troubles.append(trouble)
        if len(troubles) > 1 and isinstance(state := self._attempt(tuple(changes)), State):
            cleared = outcome_of(self.state, state).cleared
            if all(trouble in cleared for trouble in troubles) and not self._open(troubles[0], state):
                self.state = state

    def _mend(self, trouble: Trouble, attempts: list[Attempt]) -> State | None:
        """Best first: a move that mends one thing and breaks another is followed up when simpler ones fail."""
        numbers = count()
        open_count = len(self._open(trouble, self.state))
        branches = [_Branch(0, next(numbers), 0, open_count, self.state, iter(self._moves(self.state, trouble)))]
        seen = {frozenset(self.state.changes)}
        followed: set[frozenset[Known]] = set()
        while branches and self.has_trials_left and len(attempts) < _MOST_TRIALS[self._options.thorough]:
            branch = heapq.heappop(branches)
            if not (move := next(filter(self._may_suit_own_code, branch.moves), None)):
                continue
            earlier = branch.state.changes if self._options.thorough else _following(branch.state.changes, move)
            changes = _combined(earlier, move)
            is_new = frozenset(changes) not in seen and not _turns_back(branch.state.changes, move)
            seen.add(frozenset(changes))
            heapq.heappush(branches, branch._replace(cost=branch.cost + 1) if is_new else branch)
            if not is_new:
                continue
            own_changes = tuple(change for change in changes if change not in self.state.changes)
            state = self._attempt(changes)
            if breaks_own_code := _breaks_own_code(branch.state, state):
                self._rule_out_older(move[0])
            if isinstance(state, Blocked):
                attempts.append(Attempt(own_changes, (str(state),)))
                continue
            if not (still_open := self._open(trouble, state)):
                return state
            attempts.append(Attempt(own_changes, messages(still_open)))
            # Two releases that leave the same to mend would be followed by the same moves.
            left = frozenset(x.identity.known() for x in still_open)
            is_end = breaks_own_code or left in followed or branch.depth + 1 == _MOST_MOVES
            if not is_end and _is_worth_following(branch.state, move, state):
                followed.add(left)
                cost = branch.cost + (1 if len(still_open) < branch.open_count else 3)
                moves = iter(self._moves(state, _next_to_mend(still_open, trouble)))
                heapq.heappush(branches, _Branch(cost, next(numbers), branch.depth + 1, len(still_open), state, moves))
        return None

    def _may_suit_own_code(self, move: Move) -> bool:
        return all(
            is_newer(x.new, self._too_old[x.artifact]) for x in move if _is_downgrade(x) and x.artifact in self._too_old
        )

    def _rule_out_older(self, change: Change) -> None:
        if _is_downgrade(change):
            self._too_old[change.artifact] = change.new

    def _moves(self, state: State, trouble: Trouble) -> Moves:
        return Moves(state, trouble, self._model, self._options, follows_up=state is not self.state)

    def _attempt(self, changes: tuple[Change, ...]) -> State | Blocked:
        key = frozenset(changes)
        if key not in self._tried:
            try:
                self._tried[key] = state = self._trials.attempt(changes)
                self._refuse_what_is_ruled_out(state)
            except Blocked as blocked:
                self._tried[key] = blocked
        return self._tried[key]

    def _refuse_what_is_ruled_out(self, state: State) -> None:
        for old, new in zip(self._model.start.scans, state.scans, strict=True):
            if old is new:
                continue
            before, after = old.libraries.by_module, new.libraries.by_module
            versions = {module: library.version for module, library in after.items()}
            if kept := next(self._model.start.strays(old, self._options.keep, versions), None):
                raise Blocked(f"{kept.module} would not stay at {kept.version}, which --keep holds")
            for path, library in new.libraries.by_path.items():
                replaced = before[library.module].path if library.module in before else None
                if path not in old.libraries.by_path and self._model.needs_newer_java(old, path, replaced):
                    raise Blocked(f"{library.coordinate} needs a newer Java than the target")

    def _open(self, trouble: Trouble, state: State) -> list[Trouble]:
        """What keeps the state from being a fix for this finding: itself, new harm, and the rest of its conflict."""
        cleared = outcome_of(self.state, state).cleared
        moved = {x.artifact for x in state.changes if x not in self.state.changes and x.action == "set-version"}
        conflict = moved | modules_of(trouble) if moved or state is self.state else set()
        left = [x for x in state.troubles("error") if not conflict.isdisjoint(modules_of(x)) and is_skew(x)]
        # To remove the copy that has what a failing reference needs would only hide the cause.
        removed = {x.entry for x in state.changes if x not in self.state.changes and x.action == "remove"}
        crashes = (x for x in self.state.troubles("error") if x.finding.throws and x not in cleared)
        found = [*self._harm(state), *left, *(x for x in crashes if not removed.isdisjoint(x.finding.entries))]
        if trouble not in cleared:
            alike = (x for x in state.troubles() if _has_same_cause(x, trouble))
            found.insert(0, next(alike, trouble))
        return list(dict.fromkeys(found))

    def _harm(self, state: State) -> list[Trouble]:
        added = outcome_of(self.state, state).added
        if all(x.action != "set-version" for x in state.changes if x not in self.state.changes):
            return [*added, *lost_classes(self.state, state)]
        # Another release has warnings of its own, about optional libraries for instance. Its publisher ships it so.
        harmful = (x for x in added if x.is_error or is_skew(x) or _is_in_own_code(x))
        return [*sorted(harmful, key=lambda trouble: not trouble.is_error), *newly_held_back(self.state, state)]


def _next_to_mend(still_open: list[Trouble], wanted: Trouble) -> Trouble:
    """The conflict with the most errors. To mend it often mends the rest, or shows soonest that nothing will."""
    if _has_same_cause(still_open[0], wanted):
        return still_open[0]
    counts = Counter(module for trouble in still_open for module in modules_of(trouble))
    return max(still_open, key=lambda x: (x.is_error, min(map(counts.__getitem__, modules_of(x)), default=0)))


def _is_worth_following(before: State, move: Move, after: State) -> bool:
    return bool(outcome_of(before, after).cleared) and all(change.action != "remove" for change in move)


def _breaks_own_code(before: State, after: State | Blocked) -> bool:
    """Only going back would help with that."""
    if isinstance(after, Blocked):
        return isinstance(after, BreaksOwnCode)
    return any(x.is_error and _is_in_own_code(x) and not is_skew(x) for x in outcome_of(before, after).added)


def _is_downgrade(change: Change) -> bool:
    return change.action == "set-version" and is_newer(change.old, change.new)


def _combined(changes: tuple[Change, ...], move: Move) -> tuple[Change, ...]:
    """A version that is set twice is one change."""
    combined = list(changes)
    for change in move:
        earlier = next((x for x in combined if x.action in ("set-version", "add") and _leads_to(x, change)), None)
        if earlier:
            combined.remove(earlier)
            classpaths = tuple(dict.fromkeys(earlier.classpaths + change.classpaths))
            change = replace(earlier, new=change.new, classpaths=classpaths)
        if change.action != "set-version" or change.old != change.new:
            combined.append(change)
    return tuple(combined)


def _following(changes: tuple[Change, ...], move: Move) -> tuple[Change, ...]:
    """A part of a release that has been upgraded goes on with the rest, since one line mostly sets them all.

    Where a build tool resolves each trial, they have moved together from the start.
    """
    upgrades = [x for x in move if x.action == "set-version"]
    followed = []
    for change in changes:
        leaders = (x for x in upgrades if x.old == change.old and same_publisher(x.artifact, change.artifact))
        leader = next(leaders, None) if change.action == "set-version" else None
        followed.append(replace(change, new=leader.new) if leader and is_newer(leader.new, change.new) else change)
    return tuple(followed)


def _turns_back(changes: tuple[Change, ...], move: Move) -> bool:
    """Whether it undoes a change of order, or the direction of a version. The search would go round in circles."""
    orders = {(x.entry, x.new) for x in changes if x.action == "move-first"}
    if any((x.new, x.entry) in orders for x in move):
        return True
    pairs = ((x, y) for x in changes for y in move if x.action == "set-version" and _leads_to(x, y))
    return any(is_newer(x.new, x.old) != is_newer(y.new, y.old) for x, y in pairs)


def _leads_to(earlier: Change, later: Change) -> bool:
    return later.action == "set-version" and (earlier.artifact, earlier.new) == (later.artifact, later.old)


def _has_same_cause(one: Trouble, other: Trouble) -> bool:
    """Whether what has been tried for the other would be tried for this one too."""
    ours, theirs = one.identity, other.identity
    if (ours.rule, ours.subject, ours.artifacts) == (theirs.rule, theirs.subject, theirs.artifacts):
        return one.scanned.launch.name == other.scanned.launch.name or bool(one.scanned.launch.build)
    return other.is_error and is_skew(other) and not modules_of(one).isdisjoint(modules_of(other))


def _is_in_own_code(trouble: Trouble) -> bool:
    own = {x.path for loader in trouble.scanned.classpath.loaders for x in loader.entries if x.own}
    return is_about_linking(trouble) and not own.isdisjoint(trouble.finding.entries)

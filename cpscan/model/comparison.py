"""Which findings have come and which have gone, between any two scans: a baseline, a diff or a what-if."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cpscan.model.identity import Identity
from cpscan.model.verdict import rank


def compare(found: Sequence[Identity], accepted: Sequence[Identity]) -> tuple[set[int], set[int]]:
    """The positions of the new findings in `found`, and of the fixed ones in `accepted`.

    A finding that has only shrunk is not new, and one that has grown is not fixed.
    """
    earlier = _Earlier(accepted)
    new: set[int] = set()
    taken: set[int] = set()
    grown: set[int] = set()
    # Exact matches choose first, so that a finding which has shrunk cannot take another's entry.
    exact = {(old.rule, old.subject, old.artifacts) for old in accepted}
    for position, now in sorted(enumerate(found), key=lambda pair: _turn(pair[1], exact)):
        covering = {at: old for at, old in earlier.with_all_jars_of(now) if _is_no_worse(now, old)}
        if now.members:
            held = {at: set(now.members) & _members_held(old, now) for at, old in covering.items()}
            serving = [at for at, members in held.items() if members]
            is_held = set().union(*held.values()) == set(now.members)
            # An entry that holds only lesser members of its own has lost those that made it what it was.
            taken.update(at for at in serving if _overlap(covering[at], now))
        else:
            # One entry stands for one finding: a third version of an artifact can make a second that is just like it.
            free = covering.keys() - taken
            serving = sorted(free, key=lambda at: (len(covering[at].artifacts), rank(covering[at].severity), at))[:1]
            is_held = bool(serving)
            taken.update(serving)
        if not is_held:
            new.add(position)
            grown.update(at for at, old in earlier.with_only_jars_of(now) if _overlap(old, now))
    return new, set(range(len(accepted))) - taken - grown


def new_lesser_members(found: Sequence[Identity], accepted: Sequence[Identity]) -> list[tuple[str, ...]]:
    """For each finding, the members that have newly broken in a lesser way than the finding's own."""
    earlier = _Earlier(accepted)
    return [_not_among(now, (old for _, old in earlier.with_all_jars_of(now))) for now in found]


def _not_among(now: Identity, olds: Iterable[Identity]) -> tuple[str, ...]:
    members = set(now.lesser_members or ())
    for old in olds if members else ():
        if old.lesser_members is None:
            return ()
        members.difference_update(old.members, old.lesser_members)
    return tuple(sorted(members))


class _Earlier:
    """The accepted findings, each with its position, looked up by rule, subject and jars."""

    def __init__(self, accepted: Sequence[Identity]) -> None:
        self._accepted = accepted
        self._jars = [Counter(old.artifacts) for old in accepted]
        self._by_key: defaultdict[tuple[str, str, str], set[int]] = defaultdict(set)
        for at, old in enumerate(accepted):
            for key in _keys(old):
                self._by_key[key].add(at)

    def with_all_jars_of(self, now: Identity) -> Iterator[tuple[int, Identity]]:
        jars = Counter(now.artifacts)
        candidates = min((self._by_key[key] for key in _keys(now)), key=len)
        return ((at, self._accepted[at]) for at in candidates if jars <= self._jars[at])

    def with_only_jars_of(self, now: Identity) -> Iterator[tuple[int, Identity]]:
        jars = Counter(now.artifacts)
        candidates = set().union(*(self._by_key[key] for key in _keys(now)))
        return ((at, self._accepted[at]) for at in candidates if self._jars[at] <= jars)


def _keys(identity: Identity) -> list[tuple[str, str, str]]:
    return [(identity.rule, identity.subject, artifact) for artifact in identity.artifacts or [""]]


def _turn(now: Identity, exact: set[tuple[str, str, tuple[str, ...]]]) -> tuple[bool, int]:
    return (now.rule, now.subject, now.artifacts) not in exact, -rank(now.severity)


def _is_no_worse(now: Identity, old: Identity) -> bool:
    newly_reached = now.reached and old.reached is False
    other_winner = now.winner and old.winner and now.winner != old.winner
    return rank(now.severity) <= rank(old.severity) and not newly_reached and not other_winner


def _members_held(old: Identity, now: Identity) -> set[str]:
    """Once the worst members are mended, the lesser ones make a finding of their own, which is no news."""
    is_lesser = rank(now.severity) < rank(old.severity) or (old.reached and not now.reached)
    return {*old.members, *(old.lesser_members or ())} if is_lesser else set(old.members)


def _overlap(old: Identity, now: Identity) -> bool:
    return not old.members or not set(old.members).isdisjoint(now.members)

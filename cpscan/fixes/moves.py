"""The changes that might mend a finding, best first. Each is worked out only when those before it have failed."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from cpscan.fixes.conflicts import conflicts_of, is_about_linking
from cpscan.fixes.libraries import Library
from cpscan.fixes.outcomes import State, Trouble
from cpscan.fixes.releases import ReleaseFinder
from cpscan.fixes.trials import ModelTrials
from cpscan.model.entry import short_name
from cpscan.model.finding import Remedy
from cpscan.model.plan import Change
from cpscan.model.releases import counterpart, is_newer, is_plain, is_release, line_of
from cpscan.model.version import maven_order

Move = tuple[Change, ...]
_MOST_SIDES = 4  # libraries on each side of a finding


class Options(NamedTuple):
    keep: Collection[str] = ()
    # Whether all releases are known. If not, an upgrade may exist unseen, so no sweeping downgrade is proposed.
    thorough: bool = False
    warnings: bool = False  # search for a warning as for an error
    most_trials: int | None = None  # for all findings together


class _Target(NamedTuple):
    library: Library
    version: str
    is_published: bool  # a POM names this very library with it


class Moves:
    def __init__(
        self, state: State, trouble: Trouble, model: ModelTrials, options: Options, *, follows_up: bool
    ) -> None:
        """`follows_up`: the finding stands in the way of a move that mends another."""
        self._follows_up = follows_up
        self._state, self._trouble, self._model, self._options = state, trouble, model, options
        self._libraries = trouble.scanned.libraries
        self._conflicts = conflicts_of(trouble)
        self._build = model.steps.reader(trouble.scanned.launch.name)
        self._finder = ReleaseFinder(trouble, model)
        alike = (x for x in state.scans if any(_is_alike(other, trouble) for other in x.troubles()))
        self._classpaths = tuple(dict.fromkeys(x.launch.name for x in [trouble.scanned, *alike]))

    def __iter__(self) -> Iterator[Move]:
        if not is_about_linking(self._trouble):
            yield from filter(None, map(self._move, self._targets(self._sides())))
            yield from self.rearrangements()
        elif self._trouble.is_error or self._follows_up or self._options.warnings:
            yield from self.rearrangements()
            yield from filter(None, self._new_dependencies())
            yield from filter(None, self._versions())
        else:
            yield from self.rearrangements()
            # A link that nothing is seen to reach is worth no search, and no downgrade that was not asked for.
            targets = (x for x in self._targets(self._sides()) if self._is_own_doing(x.library))
            targets = (x for x in targets if is_newer(x.version, x.library.version) or self._is_kept(x.library))
            yield from filter(None, map(self._move, targets))

    def rearrangements(self) -> Iterator[Move]:
        """The removals and changes of order that the check suggests, where the user can carry them out."""
        finding = self._trouble.finding
        moves: list[Move] = [(self._change_for(x),) for x in finding.remedies if x.action != "use-version"]
        if finding.rule == "shadowed-class" and not moves and len(finding.entries) > 2:
            others = ([path for path in finding.entries if path != kept] for kept in finding.entries[:_MOST_SIDES])
            moves += (tuple(self._change_for(Remedy("remove", path)) for path in paths) for paths in others)
        return (move for move in moves if all(map(self._is_possible, move)))

    def _is_possible(self, change: Change) -> bool:
        kept = self._libraries.by_module.get(change.artifact) if change.artifact in self._options.keep else None
        removes_kept = change.action == "remove" and kept and kept.path == change.entry
        return not removes_kept and self._model.can_rearrange(self._trouble.scanned, change)

    def _change_for(self, remedy: Remedy) -> Change:
        assert remedy.action != "use-version"
        library = self._libraries.by_path.get(remedy.entry)
        artifact = library.module if library else short_name(remedy.entry)
        return Change(
            action=remedy.action, artifact=artifact, entry=remedy.entry, new=remedy.other, classpaths=self._classpaths
        )

    def _new_dependencies(self) -> Iterator[Move]:
        """Among bare jars, no build tool brings what a new release needs and the old one did not."""
        if self._build or self._trouble.finding.rule != "missing-class":
            return
        brought = {change.artifact for change in self._state.changes}
        for user in map(self._libraries.by_path.get, self._trouble.finding.entries):
            pom = self._trouble.scanned.published.pom(user.coordinate) if user and user.module in brought else None
            yield tuple(
                Change(action="add", artifact=module, new=version, classpaths=self._classpaths)
                for module, version in (pom.dependencies(passed_on=True) if pom else {}).items()
                if module not in self._libraries.by_module
            )

    def _versions(self) -> Iterator[Move]:
        targets = [*self._targets(self._sides()), *self._joining_kept()]
        # These need no list of versions, and nothing ranks above them.
        simple = [x for x in targets if x.is_published and not self._relatives_to_move(x)]
        yield from (self._move(x) for x in simple if is_newer(x.version, x.library.version))

        users, holders = self._users(), self._holders()
        concerned = [*users, *holders, *(target.library for target in targets)]
        self._model.repositories.versions(x.module for one in concerned for x in self._libraries.family(one))
        moves = sorted(((x, move) for x in targets if (move := self._move(x))), key=lambda pair: self._rank(*pair))
        yield from (move for target, move in moves if not self._is_retreat(target))
        if not any(map(self._is_declared, self._sides())):
            yield from map(self._move, self._targets(self._pinned())[:_MOST_SIDES])
        # Where the holder is too old for this release of its user, a later release will not do better.
        ahead = {x.user for x in self._conflicts if x.holder and x.asked and is_newer(x.asked, x.holder.version)}
        for user in users:
            if user not in ahead:
                yield from self._moves_to(user, self._finder.linking(user, newer=True))
        yield from (move for target, move in moves if self._is_retreat(target) and self._may_retreat(move))
        for holder in holders:
            yield from self._moves_to(holder, self._finder.linking(holder, newer=True))
        if self._options.thorough:
            yield from self._downgrades(users, holders)

    def _downgrades(self, users: Sequence[Library], holders: Sequence[Library]) -> Iterator[Move]:
        for holder, user, asked in self._conflicts:
            if holder and user in users and user and asked and is_newer(asked, holder.version):
                yield from self._moves_to(user, self._finder.made_for(user, holder))
        for library in dict.fromkeys([*holders, *users]):
            yield from self._moves_to(library, self._finder.linking(library, newer=False))

    def _sides(self) -> list[Library]:
        """Those whose version the build itself sets come first."""
        sides = dict.fromkeys(x for holder, user, _ in self._conflicts for x in (holder, user) if x)
        return sorted(sides, key=lambda library: not self._is_declared(library))[: 2 * _MOST_SIDES]

    def _users(self) -> list[Library]:
        return self._free(conflict.user for conflict in self._conflicts)

    def _holders(self) -> list[Library]:
        return self._free(conflict.holder for conflict in self._conflicts)

    def _free(self, libraries: Iterable[Library | None]) -> list[Library]:
        """One of each family, if nothing holds that family where it is."""
        found: dict[str, Library] = {}
        for library in filter(None, libraries):
            if not self._is_kept(library):
                found.setdefault(self._libraries.family(library)[0].module, library)
        return list(found.values())[:_MOST_SIDES]

    def _pinned(self) -> list[Library]:
        """A pin can do harm unseen, by taking away a dependency of the version that it replaces."""
        build = self._build
        overridden = filter(self._libraries.lost_versions, self._libraries.by_module.values())
        return [library for library in overridden if build and build.is_pinned(library.module)]

    def _targets(self, libraries: Iterable[Library]) -> list[_Target]:
        """The versions that something speaks for: a BOM, a POM that asked for one, or the rest of the family."""
        found: dict[tuple[Library, str], _Target] = {}
        for library in libraries:
            unpinned = self._build.unpinned_version(library.module) if self._build else None
            asked = {x.asked for x in self._conflicts if x.holder == library and x.asked}
            lost = set(self._libraries.lost_versions(library).values())
            highest = sorted(filter(is_release, asked | lost), key=maven_order, reverse=True)[:1]
            of_relatives = {member.version for member in self._libraries.family(library)}
            released = filter(is_release, [*sorted(asked, key=maven_order, reverse=True), *sorted(of_relatives)])
            for version in filter(None, [unpinned, *highest, *released]):
                if version != library.version and is_plain(version):
                    found.setdefault((library, version), _Target(library, version, version in {unpinned, *lost}))
        return list(found.values())

    def _joining_kept(self) -> Iterator[_Target]:
        """The family of a kept library goes to its version, though the finding may name none of the others."""
        for kept in (side for side in self._sides() if side.module in self._options.keep):
            relatives = self._relatives_to_move(_Target(kept, kept.version, False))
            yield from (_Target(relative, kept.version, False) for relative in relatives[:_MOST_SIDES])

    def _rank(self, target: _Target, move: Move) -> tuple[bool, int, bool, bool]:
        """First what joins a kept version. Then the fewest edits, then the same major version, then an upgrade."""
        steps = self._model.steps.draft(move)[1]
        leaps = len(move) > 1 and line_of(target.version)[0] != line_of(target.library.version)[0]
        return not self._is_kept(target.library), len(steps), leaps, is_newer(target.library.version, target.version)

    def _is_retreat(self, target: _Target) -> bool:
        """A downgrade, unless it only lifts a pin or brings a jar back into step with its family."""
        library = target.library
        if is_newer(target.version, library.version) or (self._build and self._build.is_pinned(library.module)):
            return False
        return len({line_of(member.version) for member in self._libraries.family(library)}) == 1

    def _may_retreat(self, move: Move) -> bool:
        return self._options.thorough or len(move) == 1

    def _is_kept(self, library: Library) -> bool:
        """It, or one of its family."""
        return any(member.module in self._options.keep for member in self._libraries.family(library))

    def _is_declared(self, library: Library) -> bool:
        return bool(self._build and self._build.declares(library.module))

    def _is_own_doing(self, library: Library) -> bool:
        """Whether the build has set it, or one of its family, to a version that was not asked for."""
        family = self._libraries.family(library)
        is_in_step = len({member.version for member in family}) == 1
        return any(self._is_declared(x) and (self._libraries.lost_versions(x) or not is_in_step) for x in family)

    def _moves_to(self, library: Library, versions: Iterable[str]) -> Iterator[Move]:
        return (self._move(_Target(library, version, True)) for version in versions)

    def _move(self, target: _Target) -> Move:
        """The library and its family at that version. Empty if a kept version stands in the way."""
        movers = [target.library, *self._relatives_to_move(target)]
        versions = {target.library: target.version} if target.is_published else {}
        lists = self._model.repositories.versions(x.module for x in movers if x not in versions)
        staying = (x.version for x in self._libraries.family(target.library) if x not in movers)
        family_version = max([target.version, *staying], key=maven_order)
        for library in movers:
            # A member with no such release did not exist yet, or has been merged into another.
            if library not in versions and (version := counterpart(family_version, lists[library.module])):
                versions[library] = version
        changes = tuple(
            Change(
                action="set-version",
                artifact=library.module,
                entry=library.path,
                old=library.version,
                new=version,
                classpaths=self._classpaths,
            )
            for library, version in versions.items()
            if version != library.version
        )
        is_held = any(change.artifact in self._options.keep for change in changes)
        return () if is_held or target.library not in versions else changes

    def _relatives_to_move(self, target: _Target) -> list[Library]:
        family = self._libraries.family(target.library)
        return [x for x in family if x.module != target.library.module and not _is_in_step(x.version, target.version)]


def _is_in_step(one: str, other: str) -> bool:
    """2.12.7 goes with 2.12.7.1, and both 2.12 and 2.12.0 with any 2.12."""
    shorter, longer = sorted((f"{one.removesuffix('.0')}.", f"{other.removesuffix('.0')}."), key=len)
    return longer.startswith(shorter) and line_of(one) == line_of(other)


def _is_alike(one: Trouble, other: Trouble) -> bool:
    """Whether two modules have the same trouble with the same libraries."""
    if one.scanned is other.scanned or not (one.scanned.launch.build and one.finding.rule == other.finding.rule):
        return False
    return bool(one.library_paths) and one.library_paths == other.library_paths

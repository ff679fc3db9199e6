"""Trying changes for real: the build tool resolves an edited copy of the build, and that is scanned."""

import logging
from collections.abc import Callable, Collection, Sequence

from cpscan.fixes.outcomes import State
from cpscan.fixes.trials import Blocked, ModelTrials
from cpscan.inputs.builds.editing import Draft
from cpscan.inputs.builds.mirror import Mirror
from cpscan.inputs.launches import loader_of
from cpscan.model.errors import InputError
from cpscan.model.launch import Launch
from cpscan.model.phrases import some
from cpscan.model.plan import Change, Step

log = logging.getLogger("cpscan")


class BuildTrials:
    """`resolve` runs the build tool in the mirror, and gives the same launches as at the start."""

    def __init__(
        self, model: ModelTrials, mirror: Mirror, resolve: Callable[[], list[Launch]], keep: Collection[str]
    ) -> None:
        self._model, self._mirror, self._resolve, self._keep = model, mirror, resolve, keep
        self._drafts: dict[frozenset[Change], tuple[Draft, tuple[Step, ...]]] = {}

    def draft_of(self, changes: Sequence[Change]) -> tuple[Draft, tuple[Step, ...]]:
        """The very edit that was tried for these changes."""
        return self._drafts[frozenset(changes)]

    def attempt(self, changes: tuple[Change, ...]) -> State:
        draft, steps = self._model.steps.draft(changes)
        log.info("trying: %s", some([step.text for step in steps]))
        try:
            launches = self._resolved(draft)
        except Blocked:
            # A family's BOM can be younger than the release that is wanted. Pins need no BOM.
            pinned, steps = self._model.steps.draft(changes, [change.artifact for change in changes])
            if _contents(pinned) == _contents(draft):
                raise
            draft, launches = pinned, self._resolved(pinned)
        wanted = [*changes, *self._holds(launches)]
        if stragglers := _stragglers(wanted, launches):
            draft, steps = self._model.steps.draft(wanted, stragglers)
            launches = self._resolved(draft)
            if stragglers := _stragglers(wanted, launches):
                raise Blocked(f"something that cpscan cannot edit decides the version of {some(stragglers)}")
        self._drafts[frozenset(changes)] = draft, steps
        pairs = zip(self._model.start.scans, launches, strict=True)
        scans = (
            old if _paths(old.launch) == _paths(new) else self._model.trial(self._model.analyse(new))
            for old, new in pairs
        )
        return State(changes, tuple(scans))

    def _resolved(self, draft: Draft) -> list[Launch]:
        if not draft.changed():
            raise Blocked(draft.by_hand or "no file of the build can be edited to that effect")
        self._mirror.show(draft.changed())
        try:
            launches = self._resolve()
        except InputError as error:
            raise Blocked(self._mirror.with_real_paths(str(error))) from None
        if [launch.name for launch in launches] != [scanned.launch.name for scanned in self._model.start.scans]:
            raise Blocked("the edit changes which modules the build has")
        if gap := next((gap for launch in launches for gap in launch.gaps if gap.is_blocking), None):
            raise Blocked(self._mirror.with_real_paths(gap.message))
        return launches

    def _holds(self, launches: Sequence[Launch]) -> list[Change]:
        """For the kept versions that the edit has moved along, with a BOM or a property."""
        return [
            Change(action="set-version", artifact=x.module, old=x.version, new=x.version, classpaths=(launch.name,))
            for scanned, launch in zip(self._model.start.scans, launches, strict=True)
            for x in self._model.start.strays(scanned, self._keep, _versions(launch))
            if x.module in _versions(launch)
        ]


def _stragglers(changes: Sequence[Change], launches: Sequence[Launch]) -> list[str]:
    """The artifacts that are still there, and not at the version that is wanted."""
    found = (
        change.artifact
        for launch, versions in ((launch, _versions(launch)) for launch in launches)
        for change in changes
        if change.action == "set-version" and launch.name in change.classpaths
        if versions.get(change.artifact, change.new) != change.new
    )
    return list(dict.fromkeys(found))


def _contents(draft: Draft) -> list[bytes]:
    return [file.edited() for file in draft.changed()]


def _versions(launch: Launch) -> dict[str, str]:
    return {x.coordinate.module: x.coordinate.version for x in loader_of(launch).path if x.coordinate}


def _paths(launch: Launch) -> list[str]:
    return [element.path for element in (*loader_of(launch).path, *launch.compile_only)]

"""From changes to jars to the steps that make them: edits to a build, or plain instructions."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, TypeAlias

from msgspec.structs import replace

from cpscan.fixes.advice import Advisor, BuildAdvisor
from cpscan.fixes.outcomes import Scanned, State
from cpscan.fixes.removals import Removal, removal_steps
from cpscan.inputs.builds.declarations import module_of
from cpscan.inputs.builds.editing import Draft, Wanted
from cpscan.model.entry import short_name
from cpscan.model.finding import Remedy
from cpscan.model.plan import Change, Step
from cpscan.model.releases import line_of
from cpscan.model.version import maven_order

if TYPE_CHECKING:
    from cpscan.inputs.builds.gradle_editor import GradleEditor
    from cpscan.inputs.builds.pom_editor import PomEditor

Editor: TypeAlias = "PomEditor | GradleEditor"


class Steps:
    """Each call starts from the build as it is on disk, which is that of `start`."""

    def __init__(self, start: State) -> None:
        self._start = start
        self._advisors: dict[Scanned, Advisor] = {}
        self._readers: dict[str, Editor | None] = {}

    def advisor(self, scanned: Scanned) -> Advisor:
        if scanned not in self._advisors:
            self._advisors[scanned] = Advisor(scanned.launch)
        return self._advisors[scanned]

    def reader(self, classpath: str) -> "Editor | None":
        """For asking what the build declares."""
        if classpath not in self._readers:
            scanned = next(x for x in self._start.scans if x.launch.name == classpath)
            build = self.advisor(scanned).build
            self._readers[classpath] = _editor(build, scanned, Draft()) if build else None
        return self._readers[classpath]

    def draft(self, changes: Sequence[Change], forced: Collection[str] = ()) -> tuple[Draft, tuple[Step, ...]]:
        """`forced`: the artifacts that the plain edit does not move."""
        draft = Draft()
        steps: list[Step] = []
        removals: list[Removal] = []
        for scanned in self._start.scans:
            own = [change for change in changes if scanned.launch.name in change.classpaths]
            build = self.advisor(scanned).build if own else None
            if build:
                own = [change for change in own if not _leaves_anyway(change, own, scanned)]
                editor = _editor(build, scanned, draft)
                versions = [change for change in own if change.action == "set-version"]
                steps += editor.set_versions([_wanted(change, versions, scanned, forced) for change in versions])
                for change in (change for change in own if change not in versions):
                    made = _rearrange(change, scanned, build, editor, draft)
                    if isinstance(made, Step):
                        steps.append(made)
                    else:
                        removals += made
            else:
                steps += (Step(in_words(change), (change.artifact,)) for change in own)
        return draft, _merged([*steps, *removal_steps(removals)])


def in_words(change: Change) -> str:
    if change.action == "remove":
        return f"remove {short_name(change.entry)}"
    if change.action == "move-first":
        return f"put {short_name(change.entry)} before {short_name(change.new)}"
    if change.action == "add":
        return f"add {change.coordinate}"
    return f"use {change.coordinate} in place of {change.old}"


def _leaves_anyway(removal: Change, changes: Sequence[Change], scanned: Scanned) -> bool:
    """Whether the jar is there only for versions that the changes replace. To exclude it would pin those again."""
    build = scanned.launch.build
    if removal.action != "remove" or build is None:
        return False
    poms = {x.artifact: scanned.published.pom(x.coordinate) for x in changes if x.action == "set-version"}
    if any(pom is None or removal.artifact in pom.dependencies(passed_on=True) for pom in poms.values()):
        return False
    dependents = {module_of(x.source) for x in build.dependencies if module_of(x.target) == removal.artifact}
    return bool(dependents) and dependents <= poms.keys()


def _editor(build: BuildAdvisor, scanned: Scanned, draft: Draft) -> Editor:
    from cpscan.inputs.builds.gradle_editor import GradleEditor
    from cpscan.inputs.builds.pom_editor import PomEditor

    if build.build.language == "maven":
        return PomEditor(build.files, scanned.published, draft)
    return GradleEditor(build.files, draft)


def _wanted(change: Change, all_changes: Sequence[Change], scanned: Scanned, forced: Collection[str]) -> Wanted:
    libraries, is_forced = scanned.libraries, change.artifact in forced
    if not (library := libraries.by_module.get(change.artifact)):  # an earlier change brought it in
        return Wanted(replace(change.coordinate, version=change.old), change.new, change.new, forced=is_forced)
    family = {member.module for member in libraries.family(library)}
    moved = {x.artifact: x.new for x in all_changes if x.artifact in family}
    assert scanned.launch.build
    dependents = {
        module_of(x.source) for x in scanned.launch.build.dependencies if module_of(x.target) == library.module
    }
    # Where a dependent moves, this one mostly moves with it. If it does not, it is forced in a second try.
    follows = bool(dependents) and dependents <= moved.keys()
    staying = (x.version for x in libraries.family(library) if x.module not in moved)
    in_line = (version for version in (*moved.values(), *staying) if line_of(version) == line_of(change.new))
    return Wanted(library.coordinate, change.new, max(in_line, key=maven_order), len(moved) == 1, follows, is_forced)


def _rearrange(
    change: Change, scanned: Scanned, build: BuildAdvisor, editor: Editor, draft: Draft
) -> Step | list[Removal]:
    """Removals become steps only once those of all modules are known."""
    library, node = scanned.libraries.by_path.get(change.entry), build.node_of(change.entry)
    if change.action == "add" or change.action == "set-version" or not (library and node):
        draft.by_hand = f"no dependency of the build names {change.artifact}"
        return Step(in_words(change), (change.artifact,))
    if change.action == "remove":
        is_edited = editor.remove(library.coordinate, build.declarations(node))
    else:
        is_edited = editor.move_first(library.coordinate)
    if not is_edited:
        draft.by_hand = f"cpscan cannot tell which line of the build decides the place of {change.artifact}"
    if change.action == "remove" and (removals := build.removals(library.coordinate, node)):
        return removals
    text, snippet = build.fix(Remedy(change.action, change.entry, change.new)) or (in_words(change), None)
    return Step(text, (change.artifact,), build.location(node), snippet)


def _merged(steps: Sequence[Step]) -> tuple[Step, ...]:
    """A property or a BOM serves many artifacts, and a parent's line many modules."""
    merged: dict[object, Step] = {}
    for step in steps:
        known = merged.setdefault((step.text, step.location), step)
        merged[step.text, step.location] = replace(
            known, artifacts=tuple(dict.fromkeys(known.artifacts + step.artifacts))
        )
    return tuple(merged.values())

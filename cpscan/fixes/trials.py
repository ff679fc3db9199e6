"""Trying changes on cpscan's model of a classpath, with jars that are on disk."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from msgspec.structs import replace

from cpscan.analysis.analysis import Analysis
from cpscan.analysis.edits import edited, loader_with
from cpscan.analysis.releases import release_needed
from cpscan.fixes.edits import rearrangement
from cpscan.fixes.libraries import Library
from cpscan.fixes.outcomes import Scanned, State
from cpscan.fixes.own_code import classes_taken_away
from cpscan.fixes.steps import Steps
from cpscan.formats.names import binary_name, internal_name
from cpscan.inputs.builds.repositories import Repositories
from cpscan.inputs.launches import loader_of
from cpscan.loading.engine import Engine
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.coordinate import Coordinate
from cpscan.model.edit import Add, Edit, Remove, Replace
from cpscan.model.launch import Launch, PathElement
from cpscan.model.phrases import some
from cpscan.model.plan import Change
from cpscan.model.report import Classpath

Check = Callable[[Analysis], Classpath]  # finds at least the errors, the warnings and the missing classes


class Blocked(Exception):
    """The changes cannot be tried. The message says why."""


class BreaksOwnCode(Blocked):
    pass


class Trials(Protocol):
    def attempt(self, changes: tuple[Change, ...]) -> State:
        """The classpaths with these changes, which are all that have been made since the start. Raises Blocked."""


class ModelTrials:
    """`analysis_of` gives the analysis of each classpath of `start`, by its position."""

    def __init__(
        self, start: State, analysis_of: Callable[[int], Analysis], check: Check, repositories: Repositories
    ) -> None:
        self.start, self.check, self.repositories = start, check, repositories
        self.analysis_of = analysis_of
        self.steps = Steps(start)
        self._checked: dict[Launch, Classpath] = {}

    def attempt(self, changes: tuple[Change, ...]) -> State:
        self.repositories.fetch_jars(self._jars_for(changes))
        return State(changes, tuple(self._edited(number, changes) for number in range(len(self.start.scans))))

    def probe(self, launch: Launch, swap: tuple[str, Coordinate] | None = None) -> Scanned:
        """One classpath, perhaps with an entry swapped for a jar that is on disk."""
        for edit in self._swap(launch, *swap) if swap else ():
            launch = edited(launch, edit, [edit.entry] if isinstance(edit, Remove) else ())
        return self._scan(self.analyse(launch))

    def analyse(self, launch: Launch) -> Analysis:
        """For a launch that no list of edits leads to, such as one that a build tool has resolved anew."""
        similar = self.analysis_of(self._number_of(launch))
        engine = similar.engine
        return similar.of_similar(Engine(launch, engine.jdk, similar.entry_cache.scanner, engine))

    def trial(self, analysis: Analysis) -> Scanned:
        """A scan of a changed classpath, unless own code would no longer compile against it."""
        start = self.analysis_of(self._number_of(analysis.launch))
        if lost := sorted(set(map(binary_name, classes_taken_away(start.engine, analysis.engine)))):
            raise BreaksOwnCode(f"no class {some(lost, 1)}, which your own code needs to compile")
        return self._scan(analysis)

    def _scan(self, analysis: Analysis) -> Scanned:
        """Modules that run just the same have the same findings."""
        launch = analysis.launch
        key = replace(launch, name="", build=None, gaps=())
        if key not in self._checked:
            self._checked[key] = self.check(analysis)
        return Scanned(launch, replace(self._checked[key], name=launch.name), self.repositories.published)

    def can_rearrange(self, scanned: Scanned, change: Change) -> bool:
        analysis = self.analysis_of(self._number_of(scanned.launch))
        if change.action == "remove" and change.entry in _applications(analysis):
            return False
        return bool(rearrangement(change, scanned.launch, None, analysis.named_by_manifests))

    def needs_newer_java(self, scanned: Scanned, jar: str, replaced: str | None) -> bool:
        """Newer than the JDK, or than the release that the project is built for."""
        target = min(scanned.classpath.release, scanned.launch.declared_release or scanned.classpath.release)
        if replaced:  # a project that says 8 and already uses a jar for 11 does not run on 8
            target = min(scanned.classpath.release, max(target, self._release_needed(replaced)))
        return self._release_needed(jar) > target

    def _release_needed(self, jar: str) -> int:
        """The Java release that a jar is compiled for, by a sample of its classes."""
        analysis = self.analysis_of(0)
        opened = analysis.entry_cache.scanner.open(PathElement(jar), analysis.engine.jdk.release, plain=True)
        return release_needed(opened.entry) if isinstance(opened, PlacedEntry) else 0

    def _number_of(self, launch: Launch) -> int:
        return [scanned.launch.name for scanned in self.start.scans].index(launch.name)

    def _jars_for(self, changes: Sequence[Change]) -> Iterator[Coordinate]:
        for change in changes:
            if change.action == "add":
                yield change.coordinate
            for scanned in self.start.scans if change.action == "set-version" else ():
                yield from (x.at(change.new) for x in _moved_by(change, scanned))

    def _edited(self, number: int, changes: Sequence[Change]) -> Scanned:
        scanned = self.start.scans[number]
        analysis, launch = self.analysis_of(number), scanned.launch
        edits: list[Edit] = []
        for change in changes:
            for edit in self._edits_for(change, number, launch):
                launch = edited(launch, edit, analysis.named_by_manifests)
                edits.append(edit)
        return self.trial(analysis.with_edits(edits)) if edits else scanned

    def _edits_for(self, change: Change, number: int, launch: Launch) -> Sequence[Edit]:
        scanned = self.start.scans[number]
        named = self.analysis_of(number).named_by_manifests
        if change.action == "set-version":
            moved = _moved_by(change, scanned)
            left = (x for x in moved if loader_with(launch, x.path) or x.path in named.difference(launch.removed))
            return [edit for x in left for edit in self._swap(launch, x.path, x.at(change.new))]
        if change.action == "add":
            return [self._addition(launch, change.coordinate)] if launch.name in change.classpaths else []
        if launch.name in change.classpaths or (change.action == "remove" and self._loses_it_too(scanned, change)):
            return rearrangement(change, launch, self.steps.advisor(scanned).whole_graph, named)
        return []

    def _loses_it_too(self, scanned: Scanned, removal: Change) -> bool:
        """A file is gone for every application. A dependency is gone for the modules that share its declaration."""

        def declarations(module: Scanned) -> set[str | None]:
            build = self.steps.advisor(module).build
            node = build.node_of(removal.entry) if build else None
            return {build.files.file_of(edge.source) for edge in build.declarations(node)} if build and node else set()

        edited_modules = (x for x in self.start.scans if x.launch.name in removal.classpaths)
        return not scanned.launch.build or any(declarations(x) & declarations(scanned) for x in edited_modules)

    def _swap(self, launch: Launch, entry: str, coordinate: Coordinate) -> list[Edit]:
        if not loader_with(launch, entry):  # only a manifest names it
            return [Remove(entry), self._addition(launch, coordinate)]
        pom = self.repositories.published.pom(coordinate)
        return [Replace(entry, self._jar(coordinate), coordinate, tuple(pom.dependencies().items()) if pom else ())]

    def _addition(self, launch: Launch, coordinate: Coordinate) -> Add:
        return Add(loader_of(launch).path[-1].path, self._jar(coordinate), coordinate)

    def _jar(self, coordinate: Coordinate) -> str:
        if jar := self.repositories.published.jar(coordinate):
            return jar
        raise Blocked(f"the jar of {coordinate} is not to be had")


def _moved_by(change: Change, scanned: Scanned) -> list[Library]:
    """A version is mostly declared once for a whole build, so it moves in every module that has it."""
    if not scanned.launch.build and scanned.launch.name not in change.classpaths:
        return []
    return [x for x in scanned.libraries.by_path.values() if (x.module, x.version) == (change.artifact, change.old)]


def _applications(analysis: Analysis) -> set[str]:
    """The entries that hold a main class."""
    engine = analysis.engine
    mains = ((loader, name) for loader in engine.loaders.values() for name in loader.spec.main)
    return {place.path for loader, name in mains if (place := engine.find(loader, internal_name(name)))}

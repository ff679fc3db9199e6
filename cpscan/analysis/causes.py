"""Why a failure has come about: a hidden copy, a class out of sight, a version that lost mediation, or the JDK."""

from cpscan.analysis.providers import Providers
from cpscan.analysis.skew import Skew
from cpscan.core.classfile import ClassFile
from cpscan.formats.names import java_member, package_of
from cpscan.graph.dependencies import lost_versions
from cpscan.loading.engine import Engine
from cpscan.loading.entries import Entry
from cpscan.loading.jdk.removals import has_left, module_left_out
from cpscan.loading.scanner import Scanner
from cpscan.loading.search_path import PlacedEntry
from cpscan.model.errors import FormatError
from cpscan.model.failure import (
    BuiltAgainst,
    Cause,
    Failure,
    FailureKind,
    HiddenCopy,
    LeftOutModule,
    LeftTheJdk,
    LostVersion,
    NoService,
    OutOfSight,
    SharedWithParent,
    UnresolvedModule,
)
from cpscan.model.launch import PathElement
from cpscan.model.overlaps import Shadows


class Causes:
    def __init__(self, providers: Providers, engine: Engine, shadows: Shadows, scanner: Scanner, skew: Skew) -> None:
        self._skew = skew
        self._context_of = providers.context_of
        self._engine = engine
        self._shadows = shadows
        self._scanner = scanner

    def of(self, failure: Failure) -> Cause | None:
        engine = self._engine
        holder, other = failure.holder, failure.other
        if failure.kind is FailureKind.TWO_DEFINITIONS and holder and other:
            return SharedWithParent(holder if engine.is_ancestor(other.loader, holder.loader) else other)
        if failure.service and other and not engine.find(self._context_of(engine.place_of(other)), failure.service):
            return NoService()
        return (
            self._hidden_copy(failure)
            or self._out_of_sight(failure)
            or self._lost_version(failure)
            or self._built_against(failure)
            or self._jdk(failure)
        )

    def _hidden_copy(self, failure: Failure) -> Cause | None:
        engine = self._engine
        holder = failure.holder
        if holder is None:
            return None
        if failure.instead_of:
            return HiddenCopy(failure.instead_of, self._shadows.shared_by(holder, failure.instead_of))
        loader = engine.loader(failure.user.loader if failure.user else None)
        for name in filter(None, (failure.culprit, failure.via)):
            for copy in engine.copies(loader, name):
                if (
                    copy is not engine.find(loader, name)
                    and not copy.jdk
                    and self._would_serve(copy.entry, failure, name)
                ):
                    return HiddenCopy(copy.info, self._shadows.shared_by(holder, copy.info))
        return None

    def _out_of_sight(self, failure: Failure) -> Cause | None:
        user = failure.user
        if not failure.is_missing or user is None:
            return None
        holders = (x for x in self._engine.places if x.loader != user.loader and x.entry.has_class(failure.culprit))
        return next((OutOfSight(place.info) for place in holders), None)

    def _lost_version(self, failure: Failure) -> Cause | None:
        build, holder = self._engine.launch.build, failure.holder
        if not (build and holder and holder.node and holder.coordinate):
            return None
        asker = failure.user.node if failure.user else None
        for edge in sorted(lost_versions(build, holder.node), key=lambda edge: edge.source != asker):
            opened = edge.requested_path and self._scanner.open(
                PathElement(edge.requested_path), self._engine.jdk.release
            )
            would_serve = isinstance(opened, PlacedEntry) and self._would_serve(opened.entry, failure, failure.culprit)
            if edge.requested and (would_serve or (edge.source == asker and not isinstance(opened, PlacedEntry))):
                return LostVersion(edge.source, edge.requested, would_serve)
        return None

    def _built_against(self, failure: Failure) -> Cause | None:
        user, holder = failure.user, failure.holder
        if failure.origin != "skew" or failure.other or not (user and holder):
            return None
        version = self._skew.expected_version(user, holder)
        if version is None or not self._skew.is_out_of_step(user, holder):
            return None
        return BuiltAgainst(version, self._skew.version_that_fits(user, holder))

    def _jdk(self, failure: Failure) -> Cause | None:
        jdk = self._engine.jdk
        package = package_of(failure.culprit)
        if failure.origin != "absent" or jdk.release == 8:
            return None
        if module := module_left_out(jdk, package):
            return LeftOutModule(module)
        if has_left(jdk, package):
            return LeftTheJdk()
        return next((UnresolvedModule(x.descriptor.name) for x in jdk.modules if package in x.packages), None)

    def _would_serve(self, entry: Entry, failure: Failure, name: str) -> bool:
        """Whether this entry's copy has what is wanted. Where no one member is, any other copy may."""
        try:
            file = ClassFile(entry.read_class(name)) if entry.has_class(name) else None
        except FormatError:
            return False
        if file is None:
            return False
        if failure.kind is not FailureKind.NO_MEMBER and failure.throws != "AbstractMethodError":
            holder = self._engine.place_of(failure.holder) if failure.holder and not failure.is_missing else None
            return holder is None or holder.entry.read_resource(f"{name}.class") != file.data
        if any(java_member(x.name, x.descriptor, failure.culprit) == failure.member for x in file.members):
            return True
        above = [x for x in (file.superclass, *file.interfaces) if x and x != name and "<init>" not in failure.member]
        return name == failure.culprit and any(self._would_serve(entry, failure, x) for x in above)

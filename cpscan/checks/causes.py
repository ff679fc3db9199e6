"""Why a reference fails: a hidden copy, a version that lost mediation, the JDK, or plain version skew."""

import re
from typing import TYPE_CHECKING, NamedTuple

from cpscan.analysis.analysis import Analysis
from cpscan.checks.entry_labels import position
from cpscan.checks.rivals import known_rivals
from cpscan.formats.classfile import RELEASE_TO_MAJOR, ClassFile
from cpscan.formats.names import binary_name, java_member, package_of
from cpscan.loading.entries import Entry
from cpscan.loading.jdk.removals import has_left
from cpscan.loading.search_path import Place
from cpscan.model.edit import StatedRemedy
from cpscan.model.entry import order_is_guaranteed
from cpscan.model.errors import FormatError
from cpscan.model.finding import Remedy
from cpscan.model.launch import Element

if TYPE_CHECKING:
    from cpscan.analysis.failure import Failure


class Cause(NamedTuple):
    fix: str
    details: tuple[tuple[str, str], ...] = ()
    places: tuple[Place, ...] = ()
    remedies: tuple[Remedy, ...] = ()
    order_guaranteed: bool = True


def find_cause(analysis: Analysis, failure: "Failure") -> Cause:
    causes = (look(analysis, failure) for look in (_hidden_copy, _out_of_sight, _lost_version, _jdk))
    return next(filter(None, causes), None) or _skew(analysis, failure)


def _would_serve(entry: Entry, failure: "Failure", name: str) -> bool:
    """Whether this entry's copy has what is wanted. Where no one member is, any other copy may."""
    try:
        file = ClassFile(entry.read_class(name)) if entry.has_class(name) else None
    except FormatError:
        return False
    if file is None or failure.throws not in ("NoSuchMethodError", "NoSuchFieldError", "AbstractMethodError"):
        return file is not None and (
            failure.missing or not failure.holder or _differs(failure.holder.entry, entry, name)
        )
    if any(java_member(x.name, x.descriptor, failure.culprit) == failure.member for x in file.fields + file.methods):
        return True
    above = [x for x in (file.superclass, *file.interfaces) if x and x != name and "<init>" not in failure.member]
    return name == failure.culprit and any(_would_serve(entry, failure, x) for x in above)


def _differs(one: Entry, other: Entry, name: str) -> bool:
    return one.read_resource(f"{name}.class") != other.read_resource(f"{name}.class")


def _hidden_copy(analysis: Analysis, failure: "Failure") -> Cause | None:
    engine, winner = analysis.engine, failure.holder
    if not (winner and failure.place) or failure.crossing:
        return None
    if other := failure.instead_of:
        text = f"{other.name} has it and wins here, but nothing stops {winner.name} from coming first"
        return _give_way(analysis, winner, other, ("cause", text))
    loader = engine.loaders[failure.place.loader]
    for name in filter(None, (failure.culprit, failure.via)):
        for hidden in engine.copies(loader, name):
            if hidden is not engine.find(loader, name) and not hidden.jdk and _would_serve(hidden.entry, failure, name):
                has_it = failure.throws.startswith("NoSuch") or failure.missing
                what = "the copy that has it" if has_it else "another copy"
                return _give_way(analysis, winner, hidden, ("hides", f"{what}, in {position(hidden.info)}"))
    return None


def _out_of_sight(analysis: Analysis, failure: "Failure") -> Cause | None:
    """A class that is there, under a loader that the one which needs it never asks."""
    engine, user = analysis.engine, failure.place
    holders = (x for x in engine.places if user and x.loader != user.loader and x.entry.has_class(failure.culprit))
    if not (failure.missing and user and (holder := next(holders, None))):
        return None
    cause = f"{position(holder.info)} has it, but the loader {user.loader} does not look there"
    return Cause(
        f"put {holder.name} in the loader {user.loader}, or {user.name} in {holder.loader}",
        (("cause", cause),),
        (holder,),
    )


def _give_way(analysis: Analysis, faulty: Place, sound: Place, detail: tuple[str, str]) -> Cause:
    if faulty.jdk:
        return Cause(f"use a release of {sound.name} that keeps out of the JDK's packages", (detail,), (sound,))
    remove, move = Remedy("remove", faulty.path), Remedy("move-first", sound.path, faulty.path)
    fix, remedies = f"put {sound.name} before {faulty.name}", (move, remove)[: 2 - faulty.element.own]
    if not faulty.element.own and analysis.shadows.shared_by(faulty.info, sound.info) > faulty.entry.class_count / 2:
        fix, remedies = f"remove {faulty.name}", (remove, move)
    known = known_rivals(analysis.knowledge, faulty.info, sound.info)
    if known and known[1] == sound.info:  # the rule pack knows better
        fix, remedies = f"remove {sound.name}: {known[0].reason}", (StatedRemedy("remove", sound.path), *remedies)
    return Cause(fix, (detail,), (sound,), remedies, order_is_guaranteed(faulty.info, sound.info))


def _lost_version(analysis: Analysis, failure: "Failure") -> Cause | None:
    build, holder = analysis.launch.build, failure.holder
    if not (build and holder and holder.element.node and holder.coordinate):
        return None
    asker = failure.place.element.node if failure.place else None
    lost = [x for x in build.dependencies if x.target == holder.element.node and x.requested]
    for dependency in sorted(lost, key=lambda x: x.source != asker):
        opened = dependency.requested_path and analysis.entry_cache.scanner.open(
            Element(dependency.requested_path), analysis.engine.jdk.release
        )
        has_it = isinstance(opened, Place) and _would_serve(opened.entry, failure, failure.culprit)
        if dependency.requested and (has_it or (dependency.source == asker and not isinstance(opened, Place))):
            module, version = holder.coordinate.module, dependency.requested
            text = f"{dependency.source} asks for {version}{', which has it' * has_it}"
            text += f", but the build chose {holder.coordinate.version}"
            return Cause(
                f"use {module}:{version}", (("cause", text),), remedies=(Remedy("use-version", holder.path, version),)
            )
    return None


def _jdk(analysis: Analysis, failure: "Failure") -> Cause | None:
    release, user = analysis.engine.jdk.release, failure.place.name if failure.place else "the application"
    package = package_of(failure.culprit)
    if failure.throws == "UnsupportedClassVersionError" or "class file version" in failure.message:
        version = re.search(r"class file version (\d+)", failure.message)
        needed, jar = (
            int(version[1]) - RELEASE_TO_MAJOR if version else release,
            failure.holder.name if failure.holder else user,
        )
        if "Preview" in failure.message:
            return Cause(
                f"run on Java {needed} with --enable-preview",
                (("cause", f"{jar} uses preview features of Java {needed}"),),
            )
        fix = f"run on Java {needed} or later, or use a release of {jar} that is built for Java {release}"
        return Cause(fix, (("cause", f"the JDK is too old: {jar} needs Java {needed}, and this is Java {release}"),))
    if failure.origin == "absent" and has_left(analysis.engine.jdk, package):
        cause = f"the JDK is too new: Java 8 had {binary_name(package)}, and Java {release} does not"
        return Cause(f"add the library that now has {binary_name(package)}, or upgrade {user}", (("cause", cause),))
    for module in analysis.engine.jdk.modules if failure.origin == "absent" and release > 8 else ():
        if package in module.packages:
            name = module.descriptor.name
            return Cause(f"launch with --add-modules {name}", (("cause", f"the module {name} is not resolved"),))
    if failure.origin != "jdk" or not failure.holder:
        return None
    if "does not export" in failure.message and failure.holder.module:
        reader = failure.place.module.name if failure.place and failure.place.module else "ALL-UNNAMED"
        option = f"--add-exports {failure.holder.module.name}/{binary_name(package)}={reader}"
        return Cause(
            f"upgrade {user}, or launch with {option}",
            (("cause", f"{user} uses a package that the JDK keeps to itself"),),
        )
    fix = f"use a release of {user} that is made for Java {release} (build it with --release {release}), or another JDK"
    return Cause(fix, (("cause", f"{user} was built against the class library of another Java than {release}"),))


def _skew(analysis: Analysis, failure: "Failure") -> Cause:
    user, holder, package = failure.place, failure.holder, binary_name(package_of(failure.culprit))
    if failure.crossing and failure.other:
        return Cause("", (("and", f"another definition from {position(failure.other.info)}"),))
    if holder is None:
        who = f", which {user.name} needs" if user else ""
        return Cause(f"add the library that has {package or binary_name(failure.culprit)}{who}")
    if failure.receiver is not None and failure.other:
        cause = f"{holder.name} was built against an older {failure.other.name}, which had no such method"
        return Cause(f"upgrade {holder.name} to a release that is made for {failure.other.name}", (("cause", cause),))
    if (
        user is None
        or holder is user
        or failure.throws in ("ClassFormatError", "SecurityException")
        or "wrong name" in failure.message
    ):
        if "signature file" in failure.message:
            return Cause(f"leave META-INF/*.SF, *.RSA and *.DSA out when merging jars into {holder.name}")
        return Cause(f"rebuild {holder.name}, or use another release of it")
    if "because module" in failure.message:
        return Cause(
            f"add the `requires` or `exports` that the message names to the module of {user.name} or {holder.name}"
        )
    if user.loader != holder.loader and package == binary_name(package_of(failure.referrer)):
        cause = f"a package is a name and a loader, and {package} is split between {user.loader} and {holder.loader}"
        return Cause(f"put {user.name} and {holder.name} in one loader", (("cause", cause),))
    cause = f"{user.name} was built against another version of {holder.name}"
    return Cause(
        f"use releases of {holder.name} and {user.name} that are made for each other",
        (("cause", cause),),
    )

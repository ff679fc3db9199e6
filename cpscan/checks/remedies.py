"""What to say of a failure's cause, and what to do about it."""

from typing import NamedTuple

from cpscan.checks.entry_labels import position
from cpscan.checks.platform_jars import is_provided
from cpscan.formats.names import binary_name, package_of
from cpscan.model.edit import StatedRemedy
from cpscan.model.entry import LoaderEntry, order_is_guaranteed
from cpscan.model.failure import (
    BuiltAgainst,
    Failure,
    FailureGroup,
    FailureKind,
    HiddenCopy,
    LeftOutModule,
    LeftTheJdk,
    LostVersion,
    OutOfSight,
    UnresolvedModule,
)
from cpscan.model.finding import Remedy
from cpscan.model.knowledge import Knowledge
from cpscan.model.rivals import known_rivals


class Advice(NamedTuple):
    fix: str
    details: tuple[tuple[str, str], ...] = ()
    entries: tuple[LoaderEntry, ...] = ()
    remedies: tuple[Remedy, ...] = ()
    order_guaranteed: bool = True


def _because(cause: str, fix: str) -> Advice:
    return Advice(fix, (("cause", cause),))


def advice_for(group: FailureGroup, knowledge: Knowledge) -> Advice:
    failure = group.worst[0]
    holder, user = failure.holder, failure.user
    package = binary_name(package_of(failure.culprit))
    match group.cause:
        case HiddenCopy() as copy if holder:
            return _give_way(failure, holder, copy, knowledge)
        case OutOfSight(entry) if user:
            cause = f"{position(entry)} has it, but the loader {user.loader} does not look there"
            fix = f"put {entry.name} in the loader {user.loader}, or {user.name} in {entry.loader}"
            return _because(cause, fix)._replace(entries=(entry,))
        case LostVersion(asker, version, would_serve) if holder and holder.coordinate:
            has_it = ", which has it" if would_serve else ""
            cause = f"{asker} asks for {version}{has_it}, but the build chose {holder.coordinate.version}"
            remedy = Remedy("use-version", holder.path, version)
            return _because(cause, f"use {holder.coordinate.module}:{version}")._replace(remedies=(remedy,))
        case BuiltAgainst(_, str(fitting)) if user and user.coordinate:
            cause = f"{user.name} is out of step: the other jars go with its version {fitting}"
            return _because(cause, f"use {user.coordinate.artifact} {fitting}")
        case BuiltAgainst(version) if user and holder and holder.coordinate:
            library = holder.coordinate
            fix = f"use {library.artifact} {version}, or a release of {user.name} that is made for {library.version}"
            return _because(f"{holder.name} is out of step: {user.name} goes with its version {version}", fix)
        case LeftTheJdk():
            cause = f"the JDK is too new: Java 8 had {package}, and Java {group.java_release} does not"
            return _because(cause, f"add the library that now has {package}, or upgrade {_name_of(user)}")
        case LeftOutModule(name):
            cause = f"this runtime was made without the module {name}"
            return _because(cause, f"add {name} to the --add-modules of jlink, or run on a whole JDK")
        case UnresolvedModule(name):
            return _because(f"the module {name} is not resolved", f"launch with --add-modules {name}")
    if holder and failure.origin == "jdk":
        return _against_the_jdk(group, holder)
    return _between_entries(failure)


def _name_of(user: LoaderEntry | None) -> str:
    return user.name if user else "the application"


def _give_way(failure: Failure, faulty: LoaderEntry, copy: HiddenCopy, knowledge: Knowledge) -> Advice:
    sound = copy.entry
    what = "the copy that has it" if failure.kind is FailureKind.NO_MEMBER or failure.is_missing else "another copy"
    detail = "hides", f"{what}, in {position(sound)}"
    if failure.instead_of:
        detail = "cause", f"{sound.name} has it and wins here, but nothing stops {faulty.name} from coming first"
    if faulty.jdk:
        return Advice(f"use a release of {sound.name} that keeps out of the JDK's packages", (detail,), (sound,))
    if is_provided(faulty) and not is_provided(sound):
        fix = f"the platform supplies {faulty.name}: build against that version, or relocate the copy in {sound.name}"
        return Advice(fix, (detail,), (sound,))
    if is_provided(faulty):
        fix = f"have the platform put {sound.name} before {faulty.name}, or bundle and relocate a copy of your own"
        return Advice(fix, (detail,), (sound,), order_guaranteed=order_is_guaranteed(faulty, sound))
    remove, move = Remedy("remove", faulty.path), Remedy("move-first", sound.path, faulty.path)
    fix = f"put {sound.name} before {faulty.name}"
    remedies: tuple[Remedy, ...] = (move,) if faulty.own else (move, remove)
    if not faulty.own and copy.shared_classes > faulty.class_count / 2:
        fix, remedies = f"remove {faulty.name}", (remove, move)
    known = known_rivals(knowledge, faulty, sound)
    if known and known[1] == sound and not is_provided(sound):  # the rule pack knows better
        fix, remedies = f"remove {sound.name}: {known[0].reason}", (StatedRemedy("remove", sound.path), *remedies)
    return Advice(fix, (detail,), (sound,), remedies, order_is_guaranteed(faulty, sound))


def _against_the_jdk(group: FailureGroup, holder: LoaderEntry) -> Advice:
    failure, release = group.worst[0], group.java_release
    user = _name_of(failure.user)
    needed = failure.needed_release
    if failure.kind is FailureKind.PREVIEW:
        cause = f"{holder.name} uses preview features of Java {needed}"
        return _because(cause, f"run on Java {needed} with --enable-preview")
    if failure.kind is FailureKind.TOO_NEW:
        cause = f"the JDK is too old: {holder.name} needs Java {needed}, and this is Java {release}"
        return _because(
            cause, f"run on Java {needed} or later, or use a release of {holder.name} that is built for Java {release}"
        )
    if failure.kind is FailureKind.MODULE_ACCESS and not (failure.user and failure.user.module and not holder.module):
        option = " ".join(sorted({_option_to_export(x) for x in group.worst if x.kind is FailureKind.MODULE_ACCESS}))
        return _because(
            f"{user} uses a package that the JDK keeps to itself", f"upgrade {user}, or launch with {option}"
        )
    fix = f"use a release of {user} that is made for Java {release} (build it with --release {release}), or another JDK"
    return _because(f"{user} was built against the class library of another Java than {release}", fix)


def _option_to_export(failure: Failure) -> str:
    assert failure.holder
    reader = (failure.user and failure.user.module) or "ALL-UNNAMED"
    return f"--add-exports {failure.holder.module}/{binary_name(package_of(failure.culprit))}={reader}"


def _between_entries(failure: Failure) -> Advice:
    user, holder = failure.user, failure.holder
    package = binary_name(package_of(failure.culprit))
    if failure.kind is FailureKind.TWO_DEFINITIONS and failure.other:
        return Advice("", (("and", f"another definition from {position(failure.other)}"),))
    if holder is None and user is None and failure.stage and failure.stage.action == "loading-named":
        return Advice(f"correct the name {binary_name(failure.culprit)}, or add the jar that has that class")
    if holder is None:
        needs_it = f", which {user.name} needs" if user else ""
        return Advice(f"add the library that has {package or binary_name(failure.culprit)}{needs_it}")
    if failure.kind is FailureKind.NO_IMPLEMENTATION and failure.other:
        cause = f"{holder.name} was built against an older {failure.other.name}, which had no such method"
        return _because(cause, f"upgrade {holder.name} to a release that is made for {failure.other.name}")
    if failure.kind is FailureKind.STALE_SIGNATURE:
        return Advice(f"leave META-INF/*.SF, *.RSA and *.DSA out when merging jars into {holder.name}")
    if user is None or holder == user or failure.kind is FailureKind.INVALID_CLASS:
        return Advice(f"rebuild {holder.name}, or use another release of it")
    if failure.kind is FailureKind.MODULE_ACCESS:
        return Advice(
            f"add the `requires` or `exports` that the message names to the module of {user.name} or {holder.name}"
        )
    if user.loader != holder.loader and package == binary_name(package_of(failure.referrer)):
        cause = f"a package is a name and a loader, and {package} is split between {user.loader} and {holder.loader}"
        return _because(cause, f"put {user.name} and {holder.name} in one loader")
    cause = f"{user.name} was built against another version of {holder.name}"
    return _because(cause, f"use releases of {holder.name} and {user.name} that are made for each other")

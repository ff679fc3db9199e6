"""The findings of linking. Six rules differ only in what the JVM throws; two more have failures of their own."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from cpscan.checks import duplicate_definition, service_provider
from cpscan.checks.entry_labels import binary_names, names_of, paths
from cpscan.checks.failures import describe
from cpscan.formats.names import binary_name
from cpscan.model.edit import StatedRemedy
from cpscan.model.failure import CONTAINER, Failure, FailureGroup, FailureKind, NoService, SharedWithParent
from cpscan.model.finding import Finding
from cpscan.model.knowledge import Knowledge
from cpscan.model.phrases import count, some

RULES = ("missing-class", "missing-member", "incompatible-change", "illegal-access", "class-version", "invalid-class")
_BY_THROWABLE = {
    "NoSuchMethodError": "missing-member",
    "NoSuchFieldError": "missing-member",
    "IncompatibleClassChangeError": "incompatible-change",
    "AbstractMethodError": "incompatible-change",
    "InstantiationError": "incompatible-change",
    "VerifyError": "incompatible-change",
    "IllegalAccessError": "illegal-access",
    "UnsupportedClassVersionError": "class-version",
}


def rule_of(failure: Failure) -> str:
    if failure.service:
        return service_provider.RULE
    if failure.kind is FailureKind.TWO_DEFINITIONS:
        return duplicate_definition.RULE
    return "missing-class" if failure.is_missing else _BY_THROWABLE.get(failure.throws, "invalid-class")


def check(groups: Iterable[FailureGroup], knowledge: Knowledge) -> Iterator[Finding]:
    for group in groups:
        first = group.worst[0]
        if first.service:
            yield _provider(group, knowledge)
        elif isinstance(group.cause, SharedWithParent):
            if first.status == "reached":  # otherwise the two definitions are a finding by themselves
                yield _crossing(group, group.cause, knowledge)
        elif group.library == CONTAINER:
            yield _container(group)
        elif group.library and first.status == "optional":
            yield _optional_library(group)
        else:
            yield describe(group, rule_of(first), first.status, knowledge)


def _optional_library(group: FailureGroup) -> Finding:
    library = binary_name(group.library)
    users = sorted({failure.user for failure in group.worst if failure.user}, key=lambda x: (x.name, x.loader, x.path))
    missing = binary_names(failure.culprit for failure in group.worst)
    return Finding(
        rule="missing-class",
        kind="optional",
        message=f"{library} is absent: {some(names_of(users))} can use {count(len(missing), 'class')} of it",
        why="It looks optional: no entry point is sure to reach it unguarded.",
        fix=f"nothing, unless you use the feature that needs {library}",
        classes=missing,
        entries=paths(users),
        subject=library,
    )


def _container(group: FailureGroup) -> Finding:
    packages = sorted({".".join(failure.culprit.split("/")[:2]) for failure in group.worst})
    return Finding(
        rule="missing-class",
        kind="container",
        message=f"{some(packages)} must come from the container, and no input says what it supplies",
        why="References to the container's classes were not checked.",
        fix="name the container's jars with --provided, as in --provided $CATALINA_HOME/lib",
        classes=binary_names(failure.culprit for failure in group.worst),
        subject="container",
    )


def _crossing(group: FailureGroup, cause: SharedWithParent, knowledge: Knowledge) -> Finding:
    child = cause.child
    return replace(
        describe(group, duplicate_definition.RULE, "crosses", knowledge),
        fix=f"remove {child.name} from the loader {child.loader}, or make that loader ask its parent first",
        remedies=(StatedRemedy("remove", child.path),),
    )


def _provider(group: FailureGroup, knowledge: Knowledge) -> Finding:
    first = group.worst[0]
    lister = first.other
    assert lister
    service = binary_name(first.service)
    if isinstance(group.cause, NoService):
        return Finding(
            rule=service_provider.RULE,
            kind="absent-service",
            message=f"{lister.name} provides {service}, which is not on the classpath",
            why="Nothing can look the service up, so its providers do no harm.",
            fix="nothing",
            classes=binary_names([first.service, *(failure.via for failure in group.worst)]),
            entries=(lister.path,),
            subject=service,
        )
    finding = describe(group, service_provider.RULE, _provider_kind(group), knowledge)
    if first.kind is not FailureKind.BAD_PROVIDER:
        return finding
    return replace(
        finding, fix=f"correct META-INF/services/{service} in {lister.name}, or add the jar that has the provider"
    )


def _provider_kind(group: FailureGroup) -> str:
    """A file that names no provider is a fault of packaging. One that lacks a library is an option left unused."""
    first = group.worst[0]
    if first.status == "reached":
        return "broken"
    return "latent" if first.kind is FailureKind.BAD_PROVIDER or not group.has_entry_point else "unused"

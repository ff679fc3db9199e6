"""The six rules of linking, which differ only in what the JVM throws."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from msgspec import structs

from cpscan.analysis.analysis import Analysis
from cpscan.checks.entry_labels import binary_names, names_of, paths
from cpscan.checks.failures import describe, groups
from cpscan.formats.names import binary_name, package_of
from cpscan.model.finding import Finding
from cpscan.model.words import count, some

if TYPE_CHECKING:
    from cpscan.analysis.failure import Failure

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
_STATUSES = ("reached", "unreached", "optional")


def rule_of(failure: "Failure") -> str:
    if failure.service or failure.crossing:
        return "service-provider" if failure.service else "duplicate-definition"
    return "missing-class" if failure.missing else _BY_THROWABLE.get(failure.throws, "invalid-class")


def check(analysis: Analysis, rules: Collection[str]) -> Iterator[Finding]:
    wanted = set(rules) & set(RULES)
    failures = [x for x in analysis.linker.failures if rule_of(x) in wanted]
    absent = [failure for failure in failures if failure.origin == "absent"]
    if analysis.launch.container_unknown:
        patterns = analysis.knowledge.container_packages
        packages = {
            x: any(fnmatchcase(f"{binary_name(x)}.", y) for y in patterns)
            for x in {package_of(y.culprit) for y in absent}
        }
        if supplied := [failure for failure in absent if packages[package_of(failure.culprit)]]:
            yield _container(supplied)
        absent = [failure for failure in absent if not packages[package_of(failure.culprit)]]
    libraries = _Libraries(analysis)
    for group in groups(absent, lambda x: libraries.of(x.culprit)):
        library, worst = binary_name(libraries.of(group[0].culprit)), _worst(group)
        if worst[0].status == "optional":
            yield _optional_library(library, group)
        for part in groups(worst, lambda x: x.throws) if worst[0].status != "optional" else ():
            yield _with_lesser(describe(analysis, part, "missing-class", part[0].status, about=library), part, group)
    others = (failure for failure in failures if failure.origin != "absent")
    for group in groups(others, lambda x: (rule_of(x), x.throws, x.holder, _blamed(x))):
        worst = _worst(group)
        first = worst[0]
        # What is left of a half-hidden jar rarely fits the winner. Until it is reached, shadowed-class says enough.
        if (
            first.status == "unreached"
            and first.holder
            and first.place
            and analysis.shadows.shared_by(first.holder.info, first.place.info)
        ):
            worst = [structs.replace(failure, status="optional") for failure in worst]
        yield _with_lesser(describe(analysis, worst, rule_of(first), worst[0].status), worst, group)


def _with_lesser(finding: Finding, worst: list["Failure"], group: list["Failure"]) -> Finding:
    users, level = {failure.place for failure in worst}, _STATUSES.index(worst[0].status)
    lesser = (x for x in group if x.place in users and _STATUSES.index(x.status) > level)
    members = {x.member or binary_name(x.culprit) for x in lesser} - set(finding.members)
    return structs.replace(finding, lesser_members=tuple(sorted(members)))


def _blamed(failure: "Failure") -> object:
    """The other party to the cause. A class that cannot be defined fails alike for all its users."""
    if rule_of(failure) in ("class-version", "invalid-class"):
        return None
    return failure.other if failure.throws == "AbstractMethodError" else failure.place


def _worst(group: list["Failure"]) -> list["Failure"]:
    status = min((failure.status for failure in group), key=_STATUSES.index)
    return [failure for failure in group if failure.status == status]


class _Libraries:
    """An absent library is known only by its packages: the shortest prefix under which nothing is present."""

    def __init__(self, analysis: Analysis) -> None:
        self._present: set[str] = set()
        self._libraries: dict[str, str] = {}
        for loader in analysis.engine.loaders.values():
            for package in {x for place in loader.modules + loader.path for x in place.entry.packages}:
                while package and package not in self._present:
                    self._present.add(package)
                    package = package_of(package)

    def of(self, name: str) -> str:
        package = package_of(name)
        if package not in self._libraries:
            parts = package.split("/")
            prefixes = (
                "/".join(parts[:length])
                for length in range(3 if parts[1:2] in (["apache"], ["google"]) else 2, len(parts))
            )
            self._libraries[package] = next((prefix for prefix in prefixes if prefix not in self._present), package)
        return self._libraries[package] or name


def _optional_library(library: str, group: list["Failure"]) -> Finding:
    users = sorted({failure.place.info for failure in group if failure.place}, key=lambda place: place.name)
    missing = binary_names(failure.culprit for failure in group)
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


def _container(group: list["Failure"]) -> Finding:
    packages = sorted({".".join(failure.culprit.split("/")[:2]) for failure in group})
    return Finding(
        rule="missing-class",
        kind="container",
        message=f"{some(packages)} must come from the container, and no input says what it supplies",
        why="References to the container's classes were not checked.",
        fix="name the container's jars with --provided, as in --provided $CATALINA_HOME/lib",
        classes=binary_names(failure.culprit for failure in group),
        subject="container",
    )

"""split-package: one package in several entries, and the module paths that the JVM refuses."""

from collections.abc import Iterator
from itertools import combinations

from cpscan.checks.subject import Subject
from cpscan.checks.words import binary_names, names_of, paths
from cpscan.formats.names import binary_name
from cpscan.loading.search_path import Place
from cpscan.model.finding import Finding, Remedy
from cpscan.model.words import count, some

RULE = "split-package"


def check(subject: Subject) -> Iterator[Finding]:
    for places, packages in subject.overlaps.split.items():
        refused: dict[tuple[Place, Place, str], list[str]] = {}
        for package in packages:
            for one, other in combinations(places, 2):
                if message := _refusal(subject, package, one, other):
                    refused.setdefault((one, other, message), []).append(package)
        for (one, other, message), failing in refused.items():
            yield _failing(subject, one, other, message, sorted(failing))
        if not refused and not any(place.module for place in places):
            names = binary_names(package or "(unnamed)" for package in packages)
            yield Finding(
                rule=RULE,
                kind="plain",
                message=f"{some(names_of(places))} share {count(len(names), 'package')}: {some(names)}",
                why="That is harmless on a class path, but the jars cannot both be modules.",
                fix="nothing, unless you move to the module path",
                entries=paths(places),
                details=(("packages", some(names, 20)),),
            )


def _refusal(subject: Subject, package: str, one: Place, other: Place) -> str | None:
    """The JVM's message, with `{}` for the package."""
    if not package or one.module or other.module or one.loader == "boot":
        return None
    if any(place.facts and place.facts.seals(package) for place in (one, other)):
        return "sealing violation: package {} is sealed"
    signers = []
    for place in (one, other):
        member = place.entry.member(f"{min(subject.overlaps.live(place, package))}.class")
        signers.append(place.facts.signers(member) if place.facts and member else frozenset())
    if signers[0] != signers[1]:
        return "signer information does not match signer information of other classes in the same package {}"
    return None


def _failing(subject: Subject, one: Place, other: Place, message: str, packages: list[str]) -> Finding:
    linker = subject.linker
    classes = {x: [sorted(subject.overlaps.live(place, x)) for place in (one, other)] for x in packages}
    loaded = {
        package: [
            [name for name in names if linker.is_loaded(place, name)] for place, names in zip((one, other), sides)
        ]
        for package, sides in classes.items()
    }
    certain = {package: sides for package, sides in loaded.items() if all(sides)}
    first, second = names_of([one, other])
    shown = certain or classes
    return Finding(
        rule=RULE,
        kind="fails" if certain else "latent",
        message=f"SecurityException: {message.format(binary_name(min(shown)))}, in {first} and {second}",
        why=("The entry points load" if certain else "If the program loads")
        + " classes of the package from both jars, and the second fails.",
        fix=f"take {some(binary_names(shown))} from one jar only: remove {first} or {second}",
        throws="SecurityException",
        classes=binary_names(name for sides in shown.values() for names in sides for name in names),
        entries=paths([one, other]),
        subject="SecurityException",
        members=binary_names(shown),
        remedies=tuple(Remedy("remove", place.path) for place in (one, other) if not place.element.own),
    )

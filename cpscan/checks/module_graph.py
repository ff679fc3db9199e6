"""A module path that will not resolve. Each refusal falls under the rule that names its cause."""

from collections.abc import Iterator

from cpscan.checks.subject import Subject
from cpscan.checks.words import binary_names
from cpscan.model.finding import Finding

# By a phrase of the JVM's message: the rule, its kind, and the fix.
_BY_PHRASE = {
    "in both module": ("split-package", "fails", "put one of the two on the class path, or remove it"),
    "Two versions": ("version-conflict", "versions", "keep one of the two"),
    "not found": ("missing-class", "reached", "add that module to --module-path"),
    "does not read": ("illegal-access", "reached", "use releases of these modules that are made for each other"),
    "Cycle": ("incompatible-change", "reached", "use releases of these modules that do not require each other"),
    "": ("broken-entry", "broken", "put that jar on the class path instead, or use another release of it"),
}


def check(subject: Subject) -> Iterator[Finding]:
    layer = subject.engine.layer
    for refusal in layer.refusals if layer else ():
        rule, kind, fix = next(row for phrase, row in _BY_PHRASE.items() if phrase in refusal.message)
        held = [x for x in subject.engine.places if x.path in refusal.entries]
        yield Finding(
            rule=rule,
            kind=kind,
            message=f"{refusal.throws}: {refusal.message}",
            why="The JVM refuses to start.",
            fix=fix,
            throws=refusal.throws,
            classes=binary_names(
                x for place in held for package in refusal.packages for x in place.entry.packages.get(package, ())
            ),
            entries=tuple(refusal.entries),
            subject=refusal.message if rule == "missing-class" else refusal.throws,
        )

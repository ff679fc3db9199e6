"""A module path that will not resolve. Each refusal falls under the rule that names its cause."""

from collections.abc import Iterable, Iterator

from cpscan.checks.entry_labels import binary_names
from cpscan.model.finding import Finding
from cpscan.model.flaws import ModuleRefusal, RefusalKind

_NO_MODULE = "put that jar on the class path instead, or use another release of it"
# The rule, its kind, and the fix.
_FINDINGS: dict[RefusalKind, tuple[str, str, str]] = {
    "split-package": ("split-package", "fails", "put one of the two on the class path, or remove it"),
    "two-versions": ("version-conflict", "versions", "keep one of the two"),
    "module-not-found": ("missing-class", "reached", "add that module to --module-path"),
    "service-not-read": ("illegal-access", "reached", "use releases of these modules that are made for each other"),
    "cycle": ("incompatible-change", "reached", "use releases of these modules that do not require each other"),
    "invalid-module": ("broken-entry", "broken", _NO_MODULE),
}


def check(refusals: Iterable[ModuleRefusal]) -> Iterator[Finding]:
    for refusal in refusals:
        rule, kind, fix = _FINDINGS[refusal.kind]
        yield Finding(
            rule=rule,
            kind=kind,
            message=f"{refusal.throws}: {refusal.message}",
            why="The JVM refuses to start.",
            fix=fix,
            throws=refusal.throws,
            classes=binary_names(refusal.classes),
            entries=refusal.entries,
            subject=refusal.message if refusal.kind == "module-not-found" else refusal.throws,
        )

"""split-package: one package in several entries of a loader."""

from collections.abc import Iterable, Iterator

from cpscan.checks.entry_labels import binary_names, names_of, paths
from cpscan.checks.platform_jars import fix_on_a_platform, removals
from cpscan.formats.names import binary_name
from cpscan.model.finding import Finding
from cpscan.model.overlaps import PackageClash, SplitPackages
from cpscan.model.phrases import count, some

RULE = "split-package"
_JVM_MESSAGES = {
    "sealed": "sealing violation: package {} is sealed",
    "signers": "signer information does not match signer information of other classes in the same package {}",
}


def check(splits: Iterable[SplitPackages]) -> Iterator[Finding]:
    for split in splits:
        if split.clashes:
            yield from map(describe_clash, split.clashes)
        elif not any(entry.module for entry in split.entries):  # module_graph speaks for modules
            yield _harmless(split)


def _harmless(split: SplitPackages) -> Finding:
    names = binary_names(package or "(unnamed)" for package in split.packages)
    return Finding(
        rule=RULE,
        kind="plain",
        message=f"{some(names_of(split.entries))} share {count(len(names), 'package')}: {some(names)}",
        why="That is harmless on a class path, but the jars cannot both be modules.",
        fix="nothing, unless you move to the module path",
        entries=paths(split.entries),
        details=(("packages", some(names, 20)),),
    )


def describe_clash(clash: PackageClash) -> Finding:
    loaded = {package.name: package.loaded for package in clash.packages if package.loaded}
    shown = loaded or {package.name: package.classes for package in clash.packages}
    first, second = names_of([clash.one, clash.other])
    refusal = _JVM_MESSAGES[clash.kind].format(binary_name(min(shown)))
    condition = "The entry points load" if loaded else "If the program loads"
    fix = f"take {some(binary_names(shown))} from one jar only: remove {first} or {second}"
    return Finding(
        rule=RULE,
        kind="fails" if loaded else "latent",
        message=f"SecurityException: {refusal}, in {first} and {second}",
        why=f"{condition} classes of the package from both jars, and the second fails.",
        fix=fix_on_a_platform([clash.one, clash.other]) or fix,
        throws="SecurityException",
        classes=binary_names(name for names in shown.values() for name in names),
        entries=paths([clash.one, clash.other]),
        subject="SecurityException",
        members=binary_names(shown),
        remedies=removals(clash.one, clash.other, stated=clash.one),
    )

"""merged-jar: what works on a class path, and is lost when a build merges that into one jar."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from cpscan.checks.entry_labels import binary_names, names_of, paths, search_order
from cpscan.formats.names import binary_name, package_of
from cpscan.model.entry import LoaderEntry, short_name
from cpscan.model.finding import Difference, Finding
from cpscan.model.globs import any_of
from cpscan.model.knowledge import Knowledge
from cpscan.model.merge import Language, Loss, Merge
from cpscan.model.overlaps import ListedProvider, Shadowing
from cpscan.model.phrases import count, some

RULE = "merged-jar"


def check(
    merge: Merge,
    unreached: Iterable[LoaderEntry],
    providers: Iterable[ListedProvider],
    knowledge: Knowledge,
) -> Iterator[Finding]:
    unused = set(paths(unreached))
    # The platform's own service files are not merged, so what they list is still found.
    supplied = {(x.service, x.name) for x in providers if x.entry.loader != "app"}
    takes_one_provider = any_of(knowledge.single_services).match
    for loss in merge.losses:
        if loss.kind in ("providers", "unlisted"):
            loss = replace(loss, providers=tuple(x for x in loss.providers if (loss.reader, x) not in supplied))
            if not loss.providers or takes_one_provider(binary_name(loss.reader)):
                continue
        is_needed = loss.is_met and not (loss.kind == "descriptor" and unused.issuperset(loss.entries))
        yield _finding(loss, merge, is_needed=is_needed)


def _finding(loss: Loss, merge: Merge, *, is_needed: bool) -> Finding:
    jar, reader = short_name(merge.jar), binary_name(loss.reader)
    holders = some([short_name(path) for path in loss.entries])
    providers = binary_names(loss.providers)
    kind = "reached" if is_needed else "unused"
    throws = None
    fix = _fix("join the copies", loss, merge.language)
    if loss.kind == "providers":
        message = f"{jar} loses {count(len(providers), 'provider')} of {reader}: {some(providers, 2)}"
        why = f"The merge keeps one {loss.resource}, so ServiceLoader does not find the providers of the others."
    elif loss.kind == "unlisted":
        message = f"{jar} does not list {some(providers, 2)} among the providers of {reader}"
        why = f"No code creates them either, so the merge may have lost the {loss.resource} that listed them."
        kind = "unlisted"
    elif loss.kind == "descriptor":
        whose = f"the {loss.resource} of {holders}" if loss.winner else f"all but the last {loss.resource}"
        message = f"{jar} loses {whose}"
        why = f"{reader} reads the copy of every jar, and the merge keeps only one."
    elif loss.kind == "relocated-service":
        message = f"{jar} has no provider of {reader}: its service file was not relocated"
        why = f"The file is still called {loss.resource}, so ServiceLoader does not find it."
        fix = _fix("relocate the service files too", loss, merge.language)
    elif loss.kind == "relocated-providers":
        message = f"{jar} lists providers of {reader} by their names from before the relocation"
        why = f"{loss.resource} names classes that the jar no longer has, so ServiceLoader throws."
        fix = _fix("relocate the service files too", loss, merge.language)
        throws = "ServiceConfigurationError" if is_needed else None
    elif loss.kind == "signature":
        message = f"{jar} keeps the signature of {holders}, which does not fit its manifest"
        why = "The JVM loads no class from a jar with an invalid signature file."
        fix = _fix("leave out the signature files", loss, merge.language)
        kind, throws = "fails", "SecurityException"
    else:
        whose = f" of {holders}" if merge.language else ""
        message = f"{jar} is no multi-release jar, so the versioned classes{whose} do not load"
        why = "The classes that were written for Java 8 run in their place, on any Java."
        fix = _fix("put `Multi-Release: true` in the manifest", loss, merge.language)
        kind = "multi-release"
    return Finding(
        rule=RULE,
        kind=kind,
        message=f"{throws}: {message}" if throws else message,
        why=why + (" No code that runs is seen to read it." if kind == "unused" else ""),
        fix=fix,
        throws=throws,
        confidence="likely" if throws else None,
        classes=binary_names([loss.reader, *loss.providers]),
        entries=tuple(filter(None, [loss.winner, *loss.entries])),
        subject=loss.kind if loss.kind in ("signature", "multi-release") else loss.resource,
        members=providers,
        resources=(loss.resource,),
        details=(("keeps", short_name(loss.winner)), ("loses", holders)) if loss.winner else (),
        snippet=loss.snippet,
    )


def _fix(aim: str, loss: Loss, language: Language | None) -> str:
    if language is None:
        return f"have the build that merges it {aim}; `cpscan scan` in that project shows how"
    if language != "maven":
        return f"{aim}: add this to the build script"
    return f"{aim}: add this to the <{'filters' if loss.kind == 'signature' else 'transformers'}> of maven-shade-plugin"


def lost_to_platform(merge: Merge, differences: Mapping[Shadowing, Sequence[Difference]]) -> Iterator[Finding]:
    """Bundled libraries that the platform has in another version. `shadowed-class` says how the copies differ."""
    for shadowing, compared in differences.items():
        winner = shadowing.winner
        bundled = [x for x in shadowing.hidden if x.loader == "app" and not x.own]
        differing = [x.name for x in compared if x.likeness in ("other API", "other code")]
        if winner.jdk or winner.loader == "app" or not bundled or not differing:
            continue
        platform, *others = names_of([winner, *bundled])
        package = _common_package(shadowing.names)
        yield Finding(
            rule=RULE,
            kind="not-relocated",
            message=f"{some(others)} is bundled and not relocated, so the platform's {platform} loads in its place",
            why="The platform's loader is asked first, whatever the merged jar holds.",
            fix=f"relocate {package or 'its packages'}, unless the platform's API has its types; else use that version",
            classes=binary_names(differing),
            entries=paths([winner, *bundled]),
            subject="not-relocated",
            details=search_order([winner, *bundled]),
            snippet=_relocation(package, merge.language) if package else None,
        )


def _common_package(classes: Sequence[str]) -> str:
    """Empty if it would be as wide as `org`."""
    package = posixpath.commonpath([package_of(name) for name in classes])
    is_too_wide = "/" not in package and any(name.count("/") > 2 for name in classes)
    return "" if is_too_wide else binary_name(package)


def _relocation(package: str, language: Language | None) -> str | None:
    if language == "maven":
        shaded = f"<shadedPattern>shaded.{package}</shadedPattern>"
        return f"<relocation>\n  <pattern>{package}</pattern>\n  {shaded}\n</relocation>"
    return f'tasks.shadowJar {{ relocate("{package}", "shaded.{package}") }}' if language else None

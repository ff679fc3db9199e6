"""service-provider: rivals where one is expected. `linkage` has the providers that will not load."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from cpscan.checks.entry_labels import binary_names, names_of, paths, search_order
from cpscan.checks.platform_jars import fix_on_a_platform, is_provided, removals
from cpscan.formats.names import binary_name
from cpscan.model.entry import LoaderEntry, order_is_guaranteed
from cpscan.model.finding import Finding
from cpscan.model.globs import any_of
from cpscan.model.knowledge import Knowledge
from cpscan.model.overlaps import ListedProvider
from cpscan.model.phrases import some
from cpscan.model.rivals import is_artifact

RULE = "service-provider"


def check(
    providers: Iterable[ListedProvider], entries: Sequence[LoaderEntry], knowledge: Knowledge
) -> Iterator[Finding]:
    """The providers and entries are those that the application's loader finds, in its order."""
    yield from _rival_providers(providers, knowledge)
    yield from _rival_libraries(entries, knowledge)


def _rival_providers(providers: Iterable[ListedProvider], knowledge: Knowledge) -> Iterator[Finding]:
    takes_one_provider = any_of(knowledge.single_services).match
    offers: dict[str, dict[LoaderEntry, str]] = {}  # for each service, the first provider of each library
    for provider in providers:
        if takes_one_provider(binary_name(provider.service)):
            earlier = offers.setdefault(provider.service, {})
            if provider.name not in earlier.values() and not any(map(provider.entry.is_released_with, earlier)):
                earlier[provider.entry] = provider.name
    contested: dict[tuple[LoaderEntry, ...], list[str]] = {}
    for service, offered in offers.items():
        entries = tuple(offered)
        # A service file in the application's own code is how users make the choice.
        if len(entries) > 1 and not entries[0].own:
            contested.setdefault(entries, []).append(service)
    for entries, services in contested.items():
        guaranteed = order_is_guaranteed(*entries)
        why = "The order of the jars decides which implementation runs"
        yield Finding(
            rule=RULE,
            kind="rivals",
            message=f"{some(names_of(entries))} each provide {some(binary_names(services), 2)}; one is used",
            why=f"{why}." if guaranteed else f"{why}, and nothing fixes that order.",
            fix=fix_on_a_platform(entries) or "keep the one that you want, or name it in a service file of your own",
            classes=binary_names([*services, *(name for service in services for name in offers[service].values())]),
            entries=paths(entries),
            order_guaranteed=guaranteed,
            details=search_order(entries),
            remedies=removals(*reversed(entries)),
        )


def _rival_libraries(entries: Sequence[LoaderEntry], knowledge: Knowledge) -> Iterator[Finding]:
    """Pairs that the rule pack knows to do harm together, such as two logging bridges that call each other."""
    seen: set[frozenset[LoaderEntry]] = set()
    for rivals in knowledge.rivals:
        if not rivals.clash:
            continue
        to_keep = [entry for entry in entries if is_artifact(entry, rivals.keep)]
        to_drop = [entry for entry in entries if is_artifact(entry, rivals.drop)] if to_keep else []
        for keep, drop in product(to_keep, to_drop):
            if keep == drop or frozenset([keep, drop]) in seen:
                continue
            seen.add(frozenset([keep, drop]))
            yield Finding(
                rule=RULE,
                kind="rivals",
                message=f"{keep.name} and {drop.name} should not be used together",
                why=rivals.reason,
                fix=fix_on_a_platform([keep, drop]) or f"remove {drop.name}",
                entries=paths([keep, drop]),
                subject="rivals",
                remedies=removals(keep if is_provided(drop) else drop),
            )

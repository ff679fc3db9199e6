"""service-provider: a provider that will not load, or rivals where one is expected."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from cpscan.checks.failures import describe, groups
from cpscan.checks.subject import Subject
from cpscan.checks.words import binary_names, names_of, paths, search_order
from cpscan.formats.names import binary_name
from cpscan.loading.engine import order_is_guaranteed
from cpscan.loading.search_path import Place
from cpscan.model.finding import Finding, Remedy
from cpscan.model.words import some

RULE = "service-provider"


def check(subject: Subject) -> Iterator[Finding]:
    yield from _broken(subject)
    yield from _rival_providers(subject)
    yield from _rival_libraries(subject)


def _broken(subject: Subject) -> Iterator[Finding]:
    linker = subject.linker
    for group in groups(
        (x for x in linker.failures if x.service), lambda x: (x.service, x.other, x.throws, x.status == "reached")
    ):
        first, lister = group[0], group[0].other
        assert lister
        service = binary_name(first.service)
        if linker.table.engine.find(linker.providers.context_of(lister), first.service) is None:
            yield Finding(
                rule=RULE,
                kind="absent-service",
                message=f"{lister.name} provides {service}, which is not on the classpath",
                why="Nothing can look the service up, so its providers do no harm.",
                fix="nothing",
                classes=binary_names([first.service, *(failure.via for failure in group)]),
                entries=(lister.path,),
                subject=service,
            )
            continue
        fix = (
            f"correct META-INF/services/{service} in {lister.name}, or add the jar that has the provider"
            if not first.referrer
            else ""
        )
        yield describe(
            subject, group, RULE, "broken" if first.status == "reached" else "latent", about=service, fix=fix
        )


def _rival_providers(subject: Subject) -> Iterator[Finding]:
    engine, providers = subject.engine, subject.linker.providers
    order = engine.resource_order(engine.loader(None))
    rivals: dict[tuple[Place, ...], dict[str, list[str]]] = {}
    for service, listed in providers.by_service.items():
        if any(fnmatchcase(binary_name(service), pattern) for pattern in subject.knowledge.single_services):
            firsts: dict[Place, str] = {}
            for provider in sorted((x for x in listed if x.place in order), key=lambda x: order.index(x.place)):
                if provider.name not in firsts.values() and not any(map(provider.place.is_released_with, firsts)):
                    firsts.setdefault(provider.place, provider.name)
            # A service file in the application's own code is how users make the choice.
            if len(firsts) > 1 and not next(iter(firsts)).element.own:
                rivals.setdefault(tuple(firsts), {})[service] = list(firsts.values())
    for places, services in rivals.items():
        first, *others = names_of(places)
        guaranteed = order_is_guaranteed(*places)
        yield Finding(
            rule=RULE,
            kind="rivals",
            message=f"{some([first, *others])} each provide {some(binary_names(services), 2)}; one is used",
            why="The order of the jars decides which implementation runs"
            + ("." if guaranteed else ", and nothing fixes that order."),
            fix="keep the one that you want, or name it in a service file of your own",
            classes=binary_names([*services, *(name for names in services.values() for name in names)]),
            entries=paths(places),
            order_guaranteed=guaranteed,
            details=search_order(engine, places),
            remedies=tuple(Remedy("remove", place.path) for place in places[::-1]),
        )


def _rival_libraries(subject: Subject) -> Iterator[Finding]:
    """Pairs that the rule pack knows to do harm together, such as two logging bridges that call each other."""
    visible = [x for x in subject.engine.resource_order(subject.engine.loader(None)) if not x.jdk and x.coordinate]

    def matching(pattern: str) -> list[Place]:
        return [place for place in visible if place.coordinate and fnmatchcase(place.coordinate.module, pattern)]

    seen: set[frozenset[Place]] = set()
    for rivals in (rivals for rivals in subject.knowledge.rivals if rivals.clash):
        for keep, drop in ((keep, drop) for keep in matching(rivals.keep) for drop in matching(rivals.drop)):
            if keep is not drop and frozenset([keep, drop]) not in seen:
                seen.add(frozenset([keep, drop]))
                yield Finding(
                    rule=RULE,
                    kind="rivals",
                    message=f"{keep.name} and {drop.name} should not be used together",
                    why=rivals.reason,
                    fix=f"remove {drop.name}",
                    entries=paths([keep, drop]),
                    subject="rivals",
                    remedies=(Remedy("remove", drop.path),),
                )

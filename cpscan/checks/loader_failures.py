"""The failures of linking that fall under duplicate-definition and service-provider."""

from collections.abc import Iterator

from cpscan.analysis.analysis import Analysis
from cpscan.checks import duplicate_definition, service_provider
from cpscan.checks.entry_labels import binary_names
from cpscan.checks.failures import describe, groups
from cpscan.formats.names import binary_name
from cpscan.model.edit import StatedRemedy
from cpscan.model.finding import Finding


def crossings(analysis: Analysis) -> Iterator[Finding]:
    """Two definitions of one name that meet."""
    if not analysis.duplicate_definitions:
        return
    failures = [x for x in analysis.linker.failures if x.crossing and x.status == "reached"]
    for group in groups(failures, lambda x: (x.throws, frozenset([x.holder, x.other]))):
        one, other = group[0].holder, group[0].other
        assert one and other
        child = one if analysis.engine.is_ancestor(other.loader, one.loader) else other
        fix = f"remove {child.name} from the loader {child.loader}, or make that loader ask its parent first"
        remedies = (StatedRemedy("remove", child.path),)
        yield describe(analysis, group, duplicate_definition.RULE, "crosses", fix=fix, remedies=remedies)


def broken_providers(analysis: Analysis) -> Iterator[Finding]:
    linker = analysis.linker
    failures = (x for x in linker.failures if x.service)
    for group in groups(failures, lambda x: (x.service, x.other, x.throws, x.status == "reached")):
        first, lister = group[0], group[0].other
        assert lister
        service = binary_name(first.service)
        if analysis.engine.find(linker.providers.context_of(lister), first.service) is None:
            yield Finding(
                rule=service_provider.RULE,
                kind="absent-service",
                message=f"{lister.name} provides {service}, which is not on the classpath",
                why="Nothing can look the service up, so its providers do no harm.",
                fix="nothing",
                classes=binary_names([first.service, *(failure.via for failure in group)]),
                entries=(lister.path,),
                subject=service,
            )
            continue
        fix = ""
        if not first.referrer:
            fix = f"correct META-INF/services/{service} in {lister.name}, or add the jar that has the provider"
        kind = "broken" if first.status == "reached" else "latent"
        yield describe(analysis, group, service_provider.RULE, kind, about=service, fix=fix)

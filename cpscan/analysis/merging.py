"""Which of a merge's losses the program meets, and the providers that an uber-jar has and does not list."""

from collections.abc import Iterator

from msgspec.structs import replace

from cpscan.analysis.prediction import Prediction
from cpscan.core.classfile import ABSTRACT, INTERFACE, PUBLIC
from cpscan.core.columns import NONE
from cpscan.core.exposure import RUNS
from cpscan.core.jdk_methods import CONSTRUCTOR, Role
from cpscan.core.steps import Event, Level
from cpscan.core.summary import Use
from cpscan.core.uses import sites_on
from cpscan.formats.names import SERVICES, binary_name, package_of
from cpscan.model.merge import Loss, Merge


def judged(merge: Merge, prediction: Prediction) -> Merge:
    """With `is_met` set on each loss."""
    if not prediction.entry_points.exist:
        return merge
    _ = prediction.failures  # it settles the search
    uses = _Uses(prediction)
    losses = [replace(loss, is_met=uses.meets(loss)) for loss in merge.losses]
    if merge.language is None:
        reported = {loss.reader for loss in losses}
        services = (x for x in prediction.providers.by_service if x not in reported and uses.looks_up(x))
        losses += (loss for service in services for loss in _unlisted(service, merge.jar, prediction))
    return replace(merge, losses=tuple(losses))


class _Uses:
    """What runs from the entry points, dead code aside. One provider often looks up the next service."""

    def __init__(self, prediction: Prediction) -> None:
        self._table = prediction.linking.table
        self._steps = prediction.search.steps
        summary = self._table.summary
        # A library often hands the service's class to a helper of its own, which calls ServiceLoader.
        lookups = (Use.SERVICE, Use.LITERAL) if self._happens(Event.USE_ROLE, Role.LOAD_SERVICE) else ()
        literals = (x for x in self._subjects(Event.NAME_CLASS) if summary.use_of(x) in lookups)
        self._services = {summary.type_name(summary.reference_type[x]) for x in literals}
        self._jdk_packages = {package_of(self._table.name(x)) for x in self._subjects(Event.USE_PLATFORM)}

    def _subjects(self, event: int) -> set[int]:
        return {self._steps.subject[x] for x in self._steps.all_of(event) if self._steps.level[x] < Level.DEAD}

    def _happens(self, event: int, subject: int) -> bool:
        step = self._steps.exposing(event, subject, RUNS)
        return step != NONE and self._steps.level[step] < Level.DEAD

    def meets(self, loss: Loss) -> bool:
        if loss.kind != "descriptor":
            return bool(loss.reader) and self.looks_up(loss.reader)
        reader = self._table.find(self._table.engine.loader(None), loss.reader)
        return reader is not None and reader >= 0 and self._happens(Event.INITIALISE, reader)

    def looks_up(self, service: str) -> bool:
        """The JDK looks up its own services, such as java.sql.Driver, once their package is used."""
        place = self._table.engine.find(self._table.engine.loader(None), service)
        by_the_jdk = place is not None and place.jdk and package_of(service).removesuffix("/spi") in self._jdk_packages
        return service in self._services or by_the_jdk


def _unlisted(service: str, jar: str, prediction: Prediction) -> Iterator[Loss]:
    """Classes that ServiceLoader could create, and that nothing else creates or extends."""
    linking = prediction.linking
    table, summary = linking.table, linking.summary
    service_class = table.find(table.engine.loader(None), service)
    if service_class is None or service_class < 0:
        return

    def could_provide(class_: int) -> bool:
        constructor = summary.declared(class_, CONSTRUCTOR)
        is_concrete = summary.class_flags[class_] & (PUBLIC | ABSTRACT | INTERFACE) == PUBLIC
        return is_concrete and constructor != NONE and bool(summary.member_flags[constructor] & PUBLIC)

    subtypes = (x for x in linking.hierarchy.subtypes_of({service_class}) if table.place_of(x).path == jar)
    candidates = set(filter(could_provide, subtypes)) - {x.class_ for x in prediction.providers.by_service[service]}
    for site in sites_on(linking.links, candidates):
        reference = summary.site_reference[site]
        owner = linking.binding.owner(reference)
        if summary.use_of(reference) in (Use.SPECIAL, Use.CONSTRUCT) and table.summary.class_of_site(site) != owner:
            candidates.discard(owner)
    if candidates:
        providers = tuple(sorted(map(table.name, candidates)))
        resource = SERVICES + binary_name(service)
        yield Loss(kind="unlisted", resource=resource, entries=(jar,), reader=service, providers=providers, is_met=True)

"""What ServiceLoader would throw for a provider that it cannot create."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from cpscan.analysis.conditions.guards import SiteGuards
from cpscan.analysis.failures.classes import ClassFailures
from cpscan.analysis.failures.introspection import IntrospectionFailures
from cpscan.analysis.failures.suspect import AtStep, Suspect
from cpscan.analysis.linking import Linking
from cpscan.analysis.providers import Provider, Providers
from cpscan.core.binding import MISSING
from cpscan.core.classfile import ABSTRACT, INTERFACE, PUBLIC
from cpscan.core.columns import NONE
from cpscan.core.exposure import Guard, bit_of
from cpscan.core.hashing import signature_of
from cpscan.core.jdk_methods import CONSTRUCTOR
from cpscan.core.steps import Edge, Event, Steps
from cpscan.core.summary import Use
from cpscan.core.uses import references_with
from cpscan.loading.defining import NOT_FOUND
from cpscan.model.failure import Failure, FailureKind

CONFIGURATION_ERROR = "ServiceConfigurationError"
_ITERATES = {
    signature_of(*x) for x in [("next", "()Ljava/lang/Object;"), ("hasNext", "()Z"), ("get", "()Ljava/lang/Object;")]
}
_FIRST_TO_PASS_ON_ERRORS = 24  # from a provider's constructors


class ServiceFailures:
    def __init__(
        self,
        linking: Linking,
        providers: Providers,
        guards: SiteGuards,
        classes: ClassFailures,
        introspection: IntrospectionFailures,
    ) -> None:
        self._linking = linking
        self._table = linking.table
        self._summary = linking.summary
        self._providers = providers
        self._guards = guards
        self._classes = classes
        self._introspection = introspection
        self._failures: dict[tuple[Provider, int | None], Failure | None] = {}

    def suspects(self, steps: Steps | None) -> Iterator[Suspect]:
        lookups: dict[Provider, list[int]] = {x: [] for listed in self._providers.by_service.values() for x in listed}
        for step in steps.all_of(Event.LOOK_UP) if steps else ():
            assert steps
            for provider in self._found_by(steps, step):
                lookups.setdefault(provider, []).append(step)
        for provider, looking in lookups.items():
            users = [self._summary.class_of_site(steps.site[step]) for step in looking] if steps else []
            key = provider, users[0] if users else None
            if key not in self._failures:
                self._failures[key] = self._failure(*key)
            if failure := self._failures[key]:
                exposed = (step for step, user in zip(looking, users) if not self._tolerates(user, failure.throws))
                yield Suspect(failure, tuple(map(AtStep, exposed)))

    def _found_by(self, steps: Steps, lookup: int) -> list[Provider]:
        service = self._summary.type_hash[self._summary.reference_type[steps.subject[lookup]]]
        return self._providers.seen_by(self._summary.class_of_site(steps.site[lookup]), service)

    def _failure(self, provider: Provider, user: int | None) -> Failure | None:
        """`user` is the class that is seen to look the service up."""
        class_ = provider.class_
        if class_ is None or (class_ != MISSING and self._linking.binding.is_platform(class_)):
            return None
        error = None if class_ == MISSING else self._linking.error_of(class_)
        failure: Failure | None
        if error:
            failure = self._classes.of_error(error)
            if error.throws == NOT_FOUND:
                failure = replace(failure, throws=CONFIGURATION_ERROR, message=f"{provider} not found")
        elif objection := "not found" if class_ == MISSING else self._objection(provider, class_, user):
            holder = provider.place.info if class_ == MISSING else self._table.entry_of(class_)
            failure = Failure(
                kind=FailureKind.BAD_PROVIDER,
                throws=CONFIGURATION_ERROR,
                message=f"{provider} {objection}",
                culprit=provider.name,
                holder=holder,
            )
        else:
            failure = None if user is None else self._of_constructors(provider, class_)
        if failure is None:
            return None
        return replace(failure, service=provider.service, via=provider.name, other=provider.place.info, stage=None)

    def _of_constructors(self, provider: Provider, class_: int) -> Failure | None:
        """Asking for one public constructor loads the types of all."""
        failure = next(self._introspection.of_listing(class_, "getConstructors"), None)
        if failure and self._linking.engine.jdk.release < _FIRST_TO_PASS_ON_ERRORS:
            message = f"{provider} Unable to get public no-arg constructor ({failure.message})"
            return replace(failure, throws=CONFIGURATION_ERROR, message=message)
        return failure

    @cached_property
    def _looked_up(self) -> set[str]:
        links = self._linking.links
        shards = self._linking.binding.shards
        literals = (x for shard in shards for x in references_with(links, shard, Use.SERVICE, Use.SERVICE))
        return {self._summary.type_name(self._summary.reference_type[x]) for x in literals}

    def _objection(self, provider: Provider, class_: int, user: int | None) -> str | None:
        hierarchy = self._linking.hierarchy
        module = provider.place.module
        if hierarchy.is_incomplete(class_) or (module and not module.automatic):
            return None  # a module's provider may have a factory method instead
        objection = None
        loader = self._providers.context_of(provider.place) if user is None else self._table.loader_of(user)
        service = self._table.find(loader, provider.service)
        constructor = self._summary.declared(class_, CONSTRUCTOR)
        is_public = constructor != NONE and self._summary.member_flags[constructor] & PUBLIC
        if service != MISSING and (service is None or not hierarchy.is_subtype(class_, service)):
            objection = "not a subtype"
        elif self._summary.class_flags[class_] & (PUBLIC | ABSTRACT | INTERFACE) != PUBLIC or not is_public:
            objection = "could not be instantiated: it needs a public constructor without parameters"
        # Frameworks read these files too, by rules of their own.
        return objection if objection and (user is not None or provider.service in self._looked_up) else None

    def _tolerates(self, user: int, throws: str) -> bool:
        """Providers are created as the loop over them runs, so a handler around any loop of the class counts."""
        summary = self._summary
        sites = (site for method in summary.members_of(user) for site in summary.sites_of(method))
        loops = (site for site in sites if summary.reference_signature[summary.site_reference[site]] in _ITERATES)
        return any(self._guards.at(site) & (bit_of(throws) | Guard.GENERAL) for site in loops)

    def wrapped(self, failure: Failure, steps: Steps, step: int) -> Failure | None:
        """ServiceLoader wraps whatever the creation of a provider throws, also where its look-up is only guessed."""
        created = [x for x in steps.chain(step) if steps.edge[x] in (Edge.PROVIDER, Edge.REFLECTION)]
        return next(filter(None, (self._wrapped_at(failure, steps, x) for x in reversed(created))), None)

    def _wrapped_at(self, failure: Failure, steps: Steps, step: int) -> Failure | None:
        site = steps.site[step]
        is_verified = steps.event[step] == Event.VERIFY and self._linking.engine.jdk.release < _FIRST_TO_PASS_ON_ERRORS
        if site == NONE or not (is_verified or steps.event[step] == Event.ENTER):
            return None
        class_ = steps.subject[step] if is_verified else self._summary.member_class[steps.subject[step]]
        user = self._summary.class_of_site(site)
        service = self._summary.type_hash[self._summary.reference_type[self._summary.site_reference[site]]]
        if service not in self._providers.services:
            return None  # reflection that is no look-up
        provider = next((x for x in self._providers.seen_by(user, service) if x.class_ == class_), None)
        if provider is None or self._tolerates(user, CONFIGURATION_ERROR):
            return None
        return replace(
            failure,
            throws=CONFIGURATION_ERROR,
            message=f"{provider} could not be instantiated ({failure.throws}: {failure.message})",
            member="",
            stage=None,
            via=provider.name,
            service=provider.service,
            other=provider.place.info,
        )

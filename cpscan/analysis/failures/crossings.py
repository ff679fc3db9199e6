"""Where two definitions of one name meet: loader constraints (JVMS 5.3.4) and casts."""

from collections.abc import Iterator
from functools import cached_property

from cpscan.analysis.failures.suspect import AtSite, Suspect, Trigger, on_verifying
from cpscan.analysis.search import Search
from cpscan.core.classfile import PRIVATE, STATIC
from cpscan.core.columns import NONE
from cpscan.core.exposure import RUNS
from cpscan.core.hashing import hash_text
from cpscan.core.steps import Event
from cpscan.core.summary import INITIALISER, METHOD, Use
from cpscan.core.uses import classes_mentioning, sites_across_loaders
from cpscan.formats.names import binary_name, classes_in
from cpscan.loading.loaders import Loader
from cpscan.model.failure import Failure, FailureKind


class Crossings:
    """`twice` holds the names that more than one loader defines."""

    def __init__(self, search: Search, twice: set[str]) -> None:
        self._search = search
        self._twice = twice
        self._named: dict[int, list[str]] = {}  # those of `twice` that each member's descriptor has
        self._loaded: dict[int, bool] = {}
        self._linking = search.linking
        self._table = search.linking.table
        self._summary = search.linking.summary
        self._binding = search.linking.binding
        self._engine = search.linking.engine

    def suspects(self) -> Iterator[Suspect]:
        for site in sites_across_loaders(self._linking.links, self._search.steps, self._declarers, self._copies):
            yield from self._of_site(AtSite(self._summary.method_of(site), site))
        heirs = set(self._linking.hierarchy.subtypes_of(self._declarers))
        for class_ in sorted(heirs.intersection(self._search.steps.subjects_of(Event.VERIFY)), key=self._table.name):
            yield from self._of_overriding(class_)

    @cached_property
    def _copies(self) -> set[int]:
        holders = {self._engine.loaders[place.loader] for place in self._engine.places}
        found = [self._table.find(loader, name) for name in self._twice for loader in holders]
        found += [self._binding.platform_class(hash_text(name)) for name in self._twice]
        return {class_ for class_ in found if class_ is not None and class_ >= 0}

    @cached_property
    def _declarers(self) -> set[int]:
        """The classes whose members may have one of the names in their descriptors."""
        named = classes_mentioning(self._linking.links, set(map(hash_text, self._twice)))
        jdk = self._engine.loader("platform")
        is_in_the_jdk = any((x := self._engine.find(jdk, name)) and x.jdk for name in self._twice)
        platform = (range(x.first_class, x.end_class) for x in self._binding.platform_shards if is_in_the_jdk)
        return {*named, *(x for classes in platform for x in classes if self._table.place_of(x).jdk)}

    def _of_site(self, at: AtSite) -> Iterator[Suspect]:
        reference = self._summary.site_reference[at.site]
        user = self._summary.member_class[at.method]
        member = self._linking.links.member[reference]
        if member != NONE:
            yield from self._constrain("resolving", member, user, at)
        else:
            yield from self._of_cast(at, user, self._binding.owner(reference))

    def _of_overriding(self, class_: int) -> Iterator[Suspect]:
        summary = self._summary
        for above in self._linking.hierarchy.ancestors_of(class_):
            for method in summary.members_of(above) if self._are_apart(class_, above) else ():
                own = summary.declared(class_, summary.member_signature[method])
                flags = summary.member_flags[method] | summary.member_flags[own] if own != NONE else 0
                if flags & (METHOD | INITIALISER | PRIVATE | STATIC) == METHOD:
                    yield from self._constrain("overriding", method, class_, on_verifying(class_))

    def _are_apart(self, user: int, declarer: int) -> bool:
        return declarer in self._declarers and self._binding.loader_of(user) != self._binding.loader_of(declarer)

    def _constrain(self, action: str, member: int, user: int, trigger: Trigger) -> Iterator[Suspect]:
        table = self._table
        declarer = self._summary.member_class[member]
        if not self._are_apart(user, declarer):
            return
        if member not in self._named:
            self._named[member] = sorted(self._twice.intersection(classes_in(table.member(member).descriptor)))
        for name in self._named[member]:
            ours, theirs = table.loader_of(user), table.loader_of(declarer)
            mine, foreign = self._engine.find(ours, name), self._engine.find(theirs, name)
            if (
                mine
                and foreign
                and mine is not foreign
                and self._is_loaded(ours, name)
                and self._is_loaded(theirs, name)
            ):
                message = (
                    f"loader constraint violation: when {action} {table.method_name(member)}, the loaders "
                    f"'{ours.name}' and '{theirs.name}' have different Class objects for the type {binary_name(name)}"
                )
                failure = Failure(
                    kind=FailureKind.TWO_DEFINITIONS,
                    throws="LinkageError",
                    message=message,
                    culprit=name,
                    holder=mine.info,
                    other=foreign.info,
                    referrer=table.name(user),
                    user=table.entry_of(user),
                )
                yield Suspect(failure, (trigger,))

    def _is_loaded(self, loader: Loader, name: str) -> bool:
        """A constraint fails only once both copies are loaded. A parent's may be, by code that no entry point shows."""
        class_ = self._table.find(loader, name)
        has_a_main = any(x.spec.main for x in self._engine.loaders.values())
        if (
            class_ is None
            or self._binding.is_platform(class_)
            or not (has_a_main or loader is self._engine.loader(None))
        ):
            return True
        if class_ not in self._loaded:
            is_verified = self._search.steps.last(Event.VERIFY, class_) != NONE
            self._loaded[class_] = is_verified or bool(
                self._search.arrival(self._search.loading({class_})[class_], RUNS)
            )
        return self._loaded[class_]

    def _of_cast(self, at: AtSite, user: int, target: int) -> Iterator[Suspect]:
        """A cast to a copy that has no instances, when the other copy has, and comes over the boundary."""
        table = self._table
        dispatch = self._search.reach.dispatch
        if dispatch.has_instance(target):
            return
        earlier = [self._summary.site_reference[x] for x in range(self._summary.first_site[at.method], at.site)]
        is_tested = any(
            self._summary.use_of(x) == Use.INSTANCE_OF and self._binding.owner(x) == target for x in earlier
        )
        if is_tested or not self._may_arrive(earlier, user):
            return
        name = table.name(target)
        for loader in self._engine.loaders.values():
            other = table.find(loader, name)
            is_related = loader in table.loader_of(user).lineage or table.loader_of(user) in loader.lineage
            if other is not None and other >= 0 and is_related and dispatch.has_instance(other):
                message = (
                    f"class {binary_name(name)} cannot be cast to class {binary_name(name)} (one is in loader "
                    f"'{table.place_of(other).loader}', the other in loader '{table.place_of(target).loader}')"
                )
                failure = Failure(
                    kind=FailureKind.TWO_DEFINITIONS,
                    throws="ClassCastException",
                    message=message,
                    culprit=name,
                    holder=table.entry_of(target),
                    other=table.entry_of(other),
                    referrer=table.name(user),
                    user=table.entry_of(user),
                )
                yield Suspect(failure, (at,))
                return

    def _may_arrive(self, earlier: list[int], user: int) -> bool:
        """Whether the method, before its cast, uses code of another loader, or takes its parameter from one."""
        owners = [owner for owner in map(self._binding.owner, earlier) if self._binding.is_linked(owner)]
        return not earlier or any(self._binding.loader_of(owner) != self._binding.loader_of(user) for owner in owners)

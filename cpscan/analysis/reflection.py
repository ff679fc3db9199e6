"""What reflection adds to the reach: service providers, classes named by constants, and injected components."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from cpscan.analysis.providers import Provider, Providers
from cpscan.analysis.reach import BRANCHY, UNREACHED, Edge, Reach
from cpscan.formats.arrays import Array, where
from cpscan.formats.classfile import ABSTRACT, ENUM, INTERFACE, PUBLIC, Tag
from cpscan.formats.names import package_of
from cpscan.store import reflective
from cpscan.store.index import INTROSPECTS, Guard, Use

_ABILITIES = {
    "loads": np.append(reflective.FOR_NAME, reflective.LOOKUPS),
    "initialises": reflective.FOR_NAME,
    "invokes": reflective.METHOD_INVOKE,
    "creates": np.append(reflective.CLASS_NEW_INSTANCE, reflective.CONSTRUCTOR_NEW_INSTANCE),
    "serves": reflective.SERVICE_LOADS,
}
_FEW_CANDIDATES = 2
_LISTS_ENUMS = ("java/util/EnumSet", "java/util/EnumMap", "java/lang/Enum")


class Reflection:
    """A name or literal counts only once the program is seen to use the reflection that would act on it."""

    def __init__(self, reach: Reach, providers: Providers) -> None:
        self._reach, self._providers, self._table, self._resolver = reach, providers, reach.table, reach.resolver
        self.lookups: list[tuple[Provider, int, int]] = []  # with the site and level of a ServiceLoader call
        self._waiting = np.empty(0, np.intp)
        self._examined = 0
        self._invoked: set[int] = set()
        on_platform = where(self._resolver.owner >= self._table.linked)
        found = self._table.index.ref_signature[on_platform]
        self._abilities = {name: on_platform[np.isin(found, calls)] for name, calls in _ABILITIES.items()}
        self._platform_services = dict(self._uses_of_services(on_platform))

    def _uses_of_services(self, refs: Array) -> Iterator[tuple[str, Array]]:
        """For each service of the JDK, the references to its package."""
        table, loader = self._table, self._table.engine.loader(None)
        packages = table.package[self._resolver.owner[refs]]
        numbers = {package_of(table.names[row]): table.package[row] for row in range(table.linked, len(table.names))}
        for service in sorted(self._providers.by_service):
            if (place := table.engine.find(loader, service)) and place.jdk:
                wanted = (numbers.get(x, -1) for x in (package_of(service), package_of(service).removesuffix("/spi")))
                yield service, refs[(packages == next(wanted)) | (packages == next(wanted))]

    def _can(self, ability: str) -> bool:
        return bool((self._reach.refs.level[self._abilities[ability]] != UNREACHED).any())

    def extend(self) -> None:
        reach, resolver = self._reach, self._resolver
        refs, reach.reflective = np.concatenate([self._waiting, *reach.reflective]), []
        use, done = resolver.use[refs], resolver.use[refs] == Use.SERVICE.value
        self._serve(refs[done], direct=True)
        literals = refs[(use == Use.LITERAL.value) & (resolver.owner[refs] < self._table.linked)]
        enums = literals[self._table.flags[resolver.owner[literals]] & ENUM > 0]
        self._list_enums(enums[reach.initialised.level[resolver.owner[enums]] == UNREACHED])
        named = refs[use >= Use.NAME.value]
        if self._can("invokes"):
            self._invoke_named(refs)
        if self._can("creates"):
            chosen = use >= (Use.NAME.value if reach.level >= BRANCHY and self._can("loads") else Use.FOR_NAME.value)
            reach.create(resolver.owner[refs[chosen]], reach.refs.site[refs[chosen]], Edge.REFLECTION)
            done |= chosen
        if reach.level >= BRANCHY:
            if self._can("initialises"):
                named = named[reach.hierarchy.loads[resolver.owner[named]]]
                reach.initialise(resolver.owner[named], reach.refs.site[named], Edge.REFLECTION)
            if self._can("serves"):
                self._serve(refs[use == Use.LITERAL.value], direct=False)
                done |= use == Use.LITERAL.value
            self._serve_platform()
            if self._can("creates"):
                self._inject()
        self._waiting = refs[~done]

    def _serve(self, refs: Array, *, direct: bool) -> None:
        table, reach = self._table, self._reach
        for type_, site in zip(table.index.ref_type[refs].tolist(), reach.refs.site[refs].tolist()):
            if (service := table.index.types[type_]) in self._providers.by_service:
                providers = self._providers.seen_from(table.places[table.type_place[type_]], service)
                certain = direct or self._goes_to_a_lookup(site)
                self.lookups += [(provider, site, reach.level) for provider in providers if certain]
                self._create(providers, site, Edge.PROVIDER if certain else Edge.REFLECTION)

    def _goes_to_a_lookup(self, site: int) -> bool:
        """Whether the next site calls a method that does nothing to guard its own call of ServiceLoader."""
        table = self._table
        callee = self._resolver.member[table.index.site_ref.take(site + 1, mode="clip")]
        refs = table.refs_in(callee)
        if callee < 0 or not np.isin(refs, self._abilities["serves"]).any():
            return False
        return bool(table.index.site_guard[table.sites_in(table.member_class[callee])].max() < Guard.ANY_THROWABLE)

    def _list_enums(self, refs: Array) -> None:
        """EnumSet, EnumMap and Enum.valueOf initialise the enum whose literal they are given."""
        table, sites = self._table, self._reach.refs.site[refs]
        takers = table.index.ref_type[table.index.site_ref.take(sites + 1, mode="clip")]
        listed = np.array([table.index.types[type_] in _LISTS_ENUMS for type_ in takers.tolist()], bool)
        self._reach.initialise(self._resolver.owner[refs[listed]], sites[listed], Edge.REFLECTION)

    def _create(self, providers: list[Provider], site: int, edge: Edge) -> None:
        rows = np.array([provider.row for provider in providers if provider.row is not None], np.intp)
        self._reach.create(rows, np.full(len(rows), site), edge)

    def _serve_platform(self) -> None:
        """The JDK looks its own services up, once the program uses their package."""
        for service, refs in list(self._platform_services.items()):
            sites = self._reach.refs.site[refs]
            if len(sites := sites[sites >= 0]):
                del self._platform_services[service]
                self._create(self._providers.by_service[service], int(sites.min()), Edge.REFLECTION)

    def _invoke_named(self, refs: Array) -> None:
        """A launcher names a class and its method in constants. Only near the entry points is that worth reading."""
        table, reach = self._table, self._reach
        near = refs[(reach.refs.level[refs] < BRANCHY) & (self._resolver.owner[refs] < table.linked)]
        for ref in [ref for ref in near.tolist() if ref not in self._invoked]:
            self._invoked.add(ref)
            site, row = int(reach.refs.site[ref]), int(self._resolver.owner[ref])
            user = table.class_of(site)
            if table.flags[user] & INTROSPECTS and reach.hierarchy.loads[row] and (file := table.file(user)):
                strings = {file.named(slot) for slot in file.slots() if file.tag(slot) == Tag.STRING}
                members = range(table.member_starts[row], table.member_starts[row + 1])
                named = [x for x in members if (member := table.member(x)).name in strings and member.flags & PUBLIC]
                if named and row != user:
                    reach.create(np.array([row]), np.array([site]), Edge.REFLECTION)
                    reach.enter(np.array(named), np.full(len(named), site), Edge.REFLECTION)

    @cached_property
    def _is_component(self) -> Array:
        """The concrete classes that no code creates, so that only reflection can."""
        table, resolver = self._table, self._resolver
        never = np.append(self._reach.hierarchy.loads & (table.flags & (ABSTRACT | INTERFACE) == 0), False)
        never[resolver.owner[(resolver.use == Use.NEW.value) | (resolver.use == Use.CONSTRUCT.value)]] = False
        never[table.linked :] = False
        # One that is named under a handler is created there, if at all.
        guarded = table.index.site_ref[table.index.site_guard >= Guard.ANY_THROWABLE.value]
        never[resolver.owner[guarded[resolver.use[guarded] >= Use.LITERAL.value]]] = False
        return never

    @cached_property
    def _implementations(self) -> tuple[Array, Array]:
        """The supertypes that have very few components, and those components."""
        classes = where(self._is_component)
        supertypes, owners = self._reach.hierarchy.ancestors(classes)
        few = (supertypes < self._table.linked) & (np.bincount(supertypes)[supertypes] <= _FEW_CANDIDATES)
        return supertypes[few], classes[owners[few]]

    def _inject(self) -> None:
        """What a container creates: the components that a class in use names, as in an annotation or a field, and
        those behind a type that is called but never created."""
        reach, table = self._reach, self._table
        users = np.concatenate([np.empty(0, np.intp), *reach.verifications[self._examined :]])
        self._examined = len(reach.verifications)
        types, owners = table.mentions(users)
        named = table.type_class[types]
        chosen = where(self._is_component[named] & (named != users[owners]))
        chosen = chosen[np.lexsort((named[chosen], owners[chosen]))]
        reach.create(named[chosen], reach.verified.site[users[owners[chosen]]], Edge.REFLECTION, any_constructor=True)
        if reach.is_idle:
            supertypes, classes = self._implementations
            sites = reach.dispatch.first_call[supertypes]
            chosen = where((sites >= 0) & ~reach.dispatch.has_instance[supertypes])
            reach.create(classes[chosen], sites[chosen], Edge.REFLECTION, any_constructor=True)

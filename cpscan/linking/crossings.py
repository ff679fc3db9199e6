"""Where two definitions of one name meet: loader constraints (JVMS 5.3.4) and casts."""

from collections.abc import Iterator

import numpy as np

from cpscan.binary.arrays import where
from cpscan.binary.classfile import PRIVATE, STATIC
from cpscan.binary.names import binary_name, classes_in
from cpscan.delegation.loaders import Loader
from cpscan.linking.failure import Failure
from cpscan.linking.faults import Faults
from cpscan.linking.reach import UNREACHED, Reach
from cpscan.scanner.index import INITIALIZER, METHOD, Use


class Crossings:
    """`twice` holds the names that more than one loader defines."""

    def __init__(self, reach: Reach, faults: Faults, twice: set[str]) -> None:
        self._reach, self._faults, self._twice = reach, faults, twice
        self._table, self._resolver = reach.table, reach.resolver
        table = self._table
        numbers = {name: number for number, name in enumerate(table.engine.loaders)}
        self._loader = np.array([-1 if x.assumed else numbers[x.loader] for x in table.places])[table.place]
        self._named = np.fromiter((name in twice for name in table.index.types), bool, len(table.index.types))
        self._mentions = table.mentioning(self._named)

    def failures(self) -> Iterator[Failure]:
        yield from self._references()
        yield from self._overrides()
        yield from self._casts()

    def _references(self) -> Iterator[Failure]:
        table, resolver, reach = self._table, self._resolver, self._reach
        refs = where((reach.refs.level < UNREACHED) & (resolver.member >= 0) & (resolver.fault == 0))
        users, declarers = (
            table.member_class[table.methods_of(reach.refs.site[refs])],
            table.member_class[resolver.member[refs]],
        )
        crosses = (
            self._mentions[users] & (self._loader[users] != self._loader[declarers]) & (self._loader[declarers] >= 0)
        )
        for ref, user, declarer in zip(*(column[crosses].tolist() for column in (refs, users, declarers))):
            name, descriptor = self._faults.member_of(ref, user)
            action = f"resolving {binary_name(table.names[declarer])}.{name}"
            yield from self._constrain(
                descriptor, user, declarer, action, int(reach.refs.site[ref]), int(reach.refs.level[ref])
            )

    def _overrides(self) -> Iterator[Failure]:
        table, resolver, reach = self._table, self._resolver, self._reach
        for row in where((reach.initialised.level < UNREACHED) & self._mentions).tolist():
            ancestors = reach.hierarchy.ancestors(np.array([row]))[0]
            members = np.arange(table.member_starts[row], table.member_starts[row + 1])
            members = members[resolver.member_flags[members] & (METHOD | INITIALIZER | PRIVATE | STATIC) == METHOD]
            for above in ancestors[
                (self._loader[ancestors] != self._loader[row]) & (self._loader[ancestors] >= 0)
            ].tolist():
                found = resolver.declared(np.full(len(members), above), table.index.signature[members])
                for member in members[(found >= 0) & (resolver.member_flags[found] & (PRIVATE | STATIC) == 0)].tolist():
                    method, arrival = table.member(member), reach.initialised
                    action = f"overriding {binary_name(table.names[above])}.{method.name}"
                    yield from self._constrain(
                        method.descriptor, row, above, action, int(arrival.site[row]), int(arrival.level[row])
                    )

    def _constrain(
        self, descriptor: str, user: int, other: int, action: str, site: int, level: int
    ) -> Iterator[Failure]:
        table, engine = self._table, self._table.engine
        ours, theirs = table.loader_of(user), table.loader_of(other)
        for name in sorted(self._twice.intersection(classes_in(descriptor))):
            mine, foreign = engine.find(ours, name), engine.find(theirs, name)
            if (
                mine
                and foreign
                and mine is not foreign
                and self._is_loaded(ours, name)
                and self._is_loaded(theirs, name)
            ):
                message = (
                    f"loader constraint violation: when {action}, the loaders '{ours.name}' and '{theirs.name}' "
                    f"have different Class objects for the type {binary_name(name)}"
                )
                yield Failure(
                    throws="LinkageError",
                    message=message,
                    culprit=name,
                    holder=mine,
                    other=foreign,
                    crossing=True,
                    referrer=table.names[user],
                    place=table.place_of(user),
                    site=site,
                    level=level,
                )

    def _is_loaded(self, loader: Loader, name: str) -> bool:
        """A constraint fails only once both copies are loaded. A parent's may be, by code that no entry point shows."""
        row = self._table.find(loader, name)
        unseen = loader is not self._table.engine.loader(None) and not any(
            x.spec.main for x in self._table.engine.loaders.values()
        )
        return row is None or row >= self._table.linked or unseen or self._reach.loaded[row] < UNREACHED

    def _casts(self) -> Iterator[Failure]:
        """A cast to a copy that has no instances, when the other copy has, and comes over the boundary."""
        table, resolver, reach = self._table, self._resolver, self._reach
        casts = (reach.refs.level < UNREACHED) & (resolver.use == Use.CAST.value) & (resolver.fault == 0)
        for ref in where(casts & self._named[table.index.ref_type]).tolist():
            target, site = int(resolver.owner[ref]), int(reach.refs.site[ref])
            method, name = table.method_of(site), table.names[target]
            user = int(table.member_class[method])
            refs = table.index.site_ref[table.site_starts[method] : site]
            if (
                reach.dispatch.has_instance[target]
                or ((resolver.use[refs] == Use.INSTANCE_OF) & (resolver.owner[refs] == target)).any()
            ):
                continue
            for loader in table.engine.loaders.values():
                other = table.find(loader, name)
                related = loader in table.loader_of(user).lineage or table.loader_of(user) in loader.lineage
                if (
                    other is not None
                    and other >= 0
                    and related
                    and reach.dispatch.has_instance[other]
                    and self._may_arrive(refs, user)
                ):
                    message = (
                        f"class {binary_name(name)} cannot be cast to class {binary_name(name)} (one is in loader "
                        f"'{table.place_of(other).loader}', the other in loader '{table.place_of(target).loader}')"
                    )
                    yield Failure(
                        throws="ClassCastException",
                        message=message,
                        culprit=name,
                        holder=table.place_of(target),
                        other=table.place_of(other),
                        crossing=True,
                        referrer=table.names[user],
                        place=table.place_of(user),
                        site=site,
                        level=int(reach.refs.level[ref]),
                    )
                    break

    def _may_arrive(self, earlier: np.ndarray, user: int) -> bool:
        """Whether the method, before its cast, uses code of another loader, or takes its parameter from one."""
        table = self._table
        owners = self._resolver.owner[earlier]
        owners = owners[(owners >= 0) & (owners < table.linked)]
        return not len(earlier) or bool((self._loader[owners] != self._loader[user]).any())

"""Where two definitions of one name meet: loader constraints (JVMS 5.3.4) and casts."""

from collections.abc import Iterator

import numpy as np

from cpscan.analysis.failure import Failure
from cpscan.analysis.reach import UNREACHED, Reach
from cpscan.formats.arrays import Array, rows_of, where
from cpscan.formats.classfile import PRIVATE, STATIC
from cpscan.formats.names import binary_name, classes_in
from cpscan.loading.loaders import Loader
from cpscan.store.index import INITIALIZER, METHOD, Use


class Crossings:
    """`twice` holds the names that more than one loader defines."""

    def __init__(self, reach: Reach, twice: set[str]) -> None:
        self._reach, self._twice = reach, twice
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

    def _cross(self, users: Array, declarers: Array) -> Array:
        """Both sides of a constraint name the class that it is on."""
        apart = (self._loader[users] != self._loader[declarers]) & (self._loader[declarers] >= 0)
        crossing: Array = apart & self._mentions[users] & self._mentions[declarers]
        return crossing

    def _references(self) -> Iterator[Failure]:
        table, resolver, arrival = self._table, self._resolver, self._reach.refs
        refs = where((arrival.level < UNREACHED) & (resolver.member >= 0) & (resolver.fault == 0))
        users = table.member_class[table.methods_of(arrival.site[refs])]
        crossing = self._cross(users, table.member_class[resolver.member[refs]])
        for ref, user in zip(refs[crossing].tolist(), users[crossing].tolist()):
            yield from self._constrain("resolving", resolver.member[ref], user, arrival.site[ref], arrival.level[ref])

    def _overrides(self) -> Iterator[Failure]:
        table, resolver, arrival = self._table, self._resolver, self._reach.verified
        rows = where((arrival.level < UNREACHED) & self._mentions)
        above, owners = self._reach.hierarchy.ancestors(rows)
        rows, above = (column[self._cross(rows[owners], above)] for column in (rows[owners], above))
        members, pairs = rows_of(table.member_starts, above)
        overriding = resolver.declared(rows[pairs], table.index.signature[members])
        flags = resolver.member_flags
        virtual = (flags[members] & flags[overriding] & METHOD > 0) & (
            (flags[members] | flags[overriding]) & (INITIALIZER | PRIVATE | STATIC) == 0
        )
        for member, row in zip(members[virtual].tolist(), rows[pairs[virtual]].tolist()):
            yield from self._constrain("overriding", member, row, arrival.site[row], arrival.level[row])

    def _constrain(self, action: str, member: int, user: int, site: int, level: int) -> Iterator[Failure]:
        table, engine = self._table, self._table.engine
        ours, theirs = table.loader_of(user), table.loader_of(table.member_class[member])
        for name in sorted(self._twice.intersection(classes_in(table.member(member).descriptor))):
            mine, foreign = engine.find(ours, name), engine.find(theirs, name)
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
                yield Failure(
                    throws="LinkageError",
                    message=message,
                    culprit=name,
                    holder=mine,
                    other=foreign,
                    crossing=True,
                    referrer=table.names[user],
                    place=table.place_of(user),
                    site=int(site),
                    level=int(level),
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

    def _may_arrive(self, earlier: Array, user: int) -> bool:
        """Whether the method, before its cast, uses code of another loader, or takes its parameter from one."""
        table = self._table
        owners = self._resolver.owner[earlier]
        owners = owners[(owners >= 0) & (owners < table.linked)]
        return not len(earlier) or bool((self._loader[owners] != self._loader[user]).any())

"""The virtual calls and the instances seen so far, and which pairs of them are new."""

import numpy as np

from cpscan.analysis.resolution import Resolver
from cpscan.formats.arrays import Array, RecentKeys, rows_of, starts_of, where
from cpscan.formats.classfile import FINAL, PRIVATE, STATIC
from cpscan.store.index import INITIALIZER, METHOD, member_key

CALLBACK = -3  # in place of a call's site
_CALLBACK_BIT = np.uint64(1 << 63)


class _Rows:
    """A table that grows, with a mark after the rows that have been seen."""

    def __init__(self, width: int) -> None:
        self._columns, self.size, self.seen = np.empty((width, 1024), np.int64), 0, 0

    def add(self, *columns: Array) -> None:
        end = self.size + len(columns[0])
        if end > self._columns.shape[1]:
            self._columns = np.pad(self._columns, ((0, 0), (0, end)), "empty")
        self._columns[:, self.size : end], self.size = columns, end

    def __getitem__(self, rows: slice) -> Array:
        return self._columns[:, : self.size][:, rows]


class Dispatch:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver, self._hierarchy, self._table = resolver, resolver.hierarchy, resolver.table
        classes = len(self._table.names)
        self.has_instance = np.zeros(classes, bool)  # it, or a subtype
        self.first_call = np.full(classes, -1, np.int64)  # the first site that calls it
        self._calls, self._instances = _Rows(3), _Rows(2)  # owner, signature and site; supertype and class
        self._known_calls, self._known_pairs = RecentKeys(2 * classes), RecentKeys(8 * classes)

    @property
    def is_idle(self) -> bool:
        return self._calls.seen == self._calls.size and self._instances.seen == self._instances.size

    def add_calls(self, owners: Array, signatures: Array, sites: Array) -> None:
        """A call that was made on a supertype already reaches all that this one would."""
        first = where(self.first_call[owners] < 0)[::-1]
        self.first_call[owners[first]] = sites[first]
        fresh = self._known_calls.add(member_key(owners, signatures))
        ancestors, rows = self._hierarchy.ancestors(owners[fresh])
        above = self._known_calls.holds(member_key(ancestors, signatures[fresh][rows])) & (
            ancestors != owners[fresh][rows]
        )
        fresh = fresh[np.bincount(rows[above], minlength=len(fresh)) == 0]
        self._calls.add(owners[fresh], signatures[fresh], sites[fresh])

    def add_instances(self, classes: Array) -> None:
        """The platform may call any method that it declares on an object that it is given."""
        table = self._table
        supertypes, rows = self._hierarchy.ancestors(classes)
        self._instances.add(supertypes, classes[rows])
        if len(platform := supertypes[(supertypes >= table.linked) & ~self.has_instance[supertypes]]):
            platform = np.array(sorted(set(platform.tolist())))
            members, rows = rows_of(table.member_starts, platform)
            chosen = self._resolver.member_flags[members] & (METHOD | INITIALIZER | PRIVATE | STATIC | FINAL) == METHOD
            self._calls.add(
                platform[rows[chosen]], table.index.signature[members[chosen]], np.full(chosen.sum(), CALLBACK)
            )
        self.has_instance[supertypes] = True

    def new_pairs(self) -> tuple[Array, Array, Array]:
        """Each call with each class that can receive it, as the class, the signature and the site."""
        calls, instances = self._calls, self._instances
        parts = [
            self._join(calls[: calls.seen], instances[instances.seen :]),
            self._join(calls[calls.seen :], instances[:]),
        ]
        calls.seen, instances.seen = calls.size, instances.size
        receivers, signatures, sites = (np.concatenate(column) for column in zip(*parts))
        signatures = signatures.view(np.uint64)
        fresh = self._known_pairs.add(member_key(receivers, signatures) | (sites == CALLBACK) * _CALLBACK_BIT)
        return receivers[fresh], signatures[fresh], sites[fresh]

    def _join(self, calls: Array, instances: Array) -> tuple[Array, Array, Array]:
        if not calls.size or not instances.size:
            return calls[0, :0], calls[0, :0], calls[0, :0]
        present = self.has_instance
        if instances.shape[1] < calls.shape[1]:
            present = np.zeros_like(present)
            present[instances[0]] = True
        owners, signatures, sites = calls[:, where(present.take(calls[0]))]
        if not len(owners):
            return owners, owners, owners
        number = np.full(len(present), -1, np.int32)
        number[owners] = np.arange(len(owners))
        # Group the instances by the supertype that is called, which one of its calls stands for.
        groups = number.take(instances[0])
        rows = where(groups >= 0)
        order = np.sort(groups[rows].astype(np.int64) << 32 | rows) & 0xFFFFFFFF
        items, call = rows_of(starts_of(np.bincount(groups[rows], minlength=len(owners))), number[owners])
        return instances[1].take(order).take(items), signatures.take(call), sites.take(call)

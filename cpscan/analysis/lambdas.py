"""Lambdas and method references: making one links it, but its body waits for a call on its interface."""

from functools import cached_property

import numpy as np

from cpscan.analysis.dispatch import Dispatch
from cpscan.analysis.resolution import Resolver
from cpscan.formats.arrays import Array, where
from cpscan.store.index import IN_LAMBDA, Use


class Lambdas:
    """A body's site comes right after the site that makes the lambda."""

    def __init__(self, resolver: Resolver, dispatch: Dispatch) -> None:
        self._resolver, self._dispatch, self._table = resolver, dispatch, resolver.table
        self._waiting = np.empty(0, np.intp)
        self.callers: dict[int, int] = {}  # for a body that had to wait, the site of the call

    def hold(self, sites: Array) -> Array:
        """The sites less the bodies among them, which `release` gives back."""
        index = self._table.index
        bodies = index.ref_use.take(index.site_ref[sites]) >= IN_LAMBDA
        if not bodies.any():
            return sites
        self._waiting = np.append(self._waiting, sites[bodies])
        others: Array = sites[~bodies]
        return others

    def release(self, *, all_the_platforms: bool = False) -> Array:
        """The platform calls its own interfaces unseen. That is assumed at once only where no code here calls them."""
        if not len(self._waiting):
            return self._waiting
        table, waiting = self._table, self._waiting
        interfaces = self._resolver.owner[table.index.site_ref[waiting - 1]]
        supertypes, rows = self._resolver.hierarchy.ancestors(np.maximum(interfaces, 0))
        with_methods = where(
            (supertypes != table.object) & ((table.index.member_count[supertypes] > 0) | table.opaque[supertypes])
        )
        supertypes, rows = supertypes[with_methods], rows[with_methods]
        callers = np.full(len(waiting), -1)
        np.maximum.at(callers, rows, self._dispatch.first_call[supertypes])
        due = callers >= 0
        self.callers.update(zip(waiting[due].tolist(), callers[due].tolist()))
        due[rows[(supertypes >= table.linked) & (all_the_platforms | ~self._is_called[supertypes])]] = True
        self._waiting = waiting[~due]
        released: Array = waiting[due]
        return released

    @cached_property
    def _is_called(self) -> Array:
        called = np.zeros(len(self._table.names) + 1, bool)
        called[self._resolver.owner[self._resolver.use == Use.INTERFACE.value]] = True
        return called

    @cached_property
    def _implemented(self) -> set[tuple[int, int]]:
        refs = where(self._resolver.use == Use.LAMBDA.value)
        return set(zip(self._resolver.owner[refs].tolist(), self._table.index.ref_signature[refs].tolist()))

    def implement(self, interface: int, signature: int) -> bool:
        """Whether the lambdas of an interface may have this method. One with bridges has the signature 0."""
        if not self._implemented.isdisjoint([(interface, signature), (interface, 0)]):
            return True
        return bool(self._resolver.declared(np.array([self._table.object]), np.array([signature], np.uint64))[0] >= 0)

"""The methods whose guards a launch needed last time. Knowing them at once spares searches, and changes no verdict."""

from collections.abc import Iterable

from cpscan.analysis.linking import Linking
from cpscan.core.columns import NONE
from cpscan.store.cache import Cache

_Method = tuple[str, str, int]  # its loader, its class and its signature


class Hints:
    def __init__(self, cache: Cache | None) -> None:
        self._cache = cache
        self.learnt: dict[int, None] = {}  # the methods that have cost some launch of this session a search

    def learn(self, methods: Iterable[int]) -> None:
        self.learnt.update(dict.fromkeys(methods))

    def load(self, linking: Linking) -> list[int]:
        stored = self._cache.load(_key(linking), list[_Method]) if self._cache else None
        methods = []
        for loader, name, signature in stored or ():
            class_ = linking.table.find(linking.engine.loader(loader), name)
            if class_ is not None and linking.binding.is_linked(class_):
                methods.append(linking.summary.declared(class_, signature))
        return [method for method in methods if method != NONE]

    def store(self, linking: Linking, methods: list[int]) -> None:
        if self._cache:
            table, summary = linking.table, linking.summary
            classes = [summary.member_class[method] for method in methods]
            named = [
                (table.place_of(x).loader, table.name(x), summary.member_signature[y]) for x, y in zip(classes, methods)
            ]
            self._cache.store(_key(linking), named)


def _key(linking: Linking) -> str:
    """By the names of the entries, since what is in them changes from build to build."""
    return f"hints {sorted((place.loader, place.name) for place in linking.engine.places)}"

"""Which artifact an absent package belongs to. Nothing links the two but the words that their names share."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from cpscan.analysis.declared import Dependency

_COMMON_WORDS = frozenset(
    ["org", "com", "net", "io", "java", "javax", "jakarta", "api", "core", "apache", "google", "commons"]
)


def best_match(package: str, dependencies: Iterable[Dependency]) -> Dependency | None:
    """Of equals, an optional one gives the excuse, unless the package spells out the name of one that is lacking."""

    def rank(dependency: Dependency) -> tuple[int, bool, bool, bool, str]:
        module, state = dependency
        is_spelt_out = state == "lacking" and _spells_out(package, module)
        return likeness(package, module), is_spelt_out, state == "optional", state == "lacking", module

    return max((x for x in dependencies if likeness(package, x.module)), key=rank, default=None)


def likeness(package: str, module: str) -> int:
    """Two common words count if they stand together in both, as in commons-io."""
    parts = package.split("/")
    words = _words_of(module)
    return len(words.intersection(parts)) or int(not words.isdisjoint(map("".join, pairwise(parts))))


def stem_of(package: str, module: str) -> str:
    """The package as far as its last word that the module has too."""
    parts = package.split("/")
    while parts and parts[-1] not in _words_of(module):
        parts.pop()
    return "/".join(parts)


def _spells_out(package: str, module: str) -> bool:
    """As `org/jboss/logging` does jboss-logging, and not jboss-logging-processor."""
    words = set(re.split(r"[.-]", module.partition(":")[2])) - _COMMON_WORDS
    return bool(words) and words.issubset(package.split("/"))


@lru_cache(1024)
def _words_of(module: str) -> frozenset[str]:
    """A package has no hyphen, so vertx-uri-template is `io/vertx/uritemplate`."""
    joined = map("".join, pairwise(module.partition(":")[2].split("-")))
    return frozenset([*re.split(r"[.:-]", module), *joined]) - _COMMON_WORDS

"""The pairs of libraries whose versions can explain a reference that does not link."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from cpscan.checks.linkage import RULES as LINKAGE_RULES
from cpscan.fixes.libraries import Libraries, Library
from cpscan.fixes.outcomes import Trouble
from cpscan.formats.names import internal_name
from cpscan.model.coordinate import Coordinate

_SAY_NOTHING = {"com", "org", "io", "net", "apache", "google", "eclipse", "core", "api", "java", "javax", "internal"}


class Conflict(NamedTuple):
    holder: Library | None  # the jar that lacks what is needed; None if no jar is known to have had it
    user: Library | None  # None: own code, or a jar with no coordinate
    asked: str | None = None  # the holder's version that the user was built against, if that is another


def is_about_linking(trouble: Trouble) -> bool:
    finding = trouble.finding
    return bool(finding.throws) and finding.rule in (*LINKAGE_RULES, "service-provider", "release-mismatch")


@lru_cache(maxsize=512)
def conflicts_of(trouble: Trouble) -> list[Conflict]:
    """Those in which a POM shows that the versions do not match come first."""
    if not (is_about_linking(trouble) or trouble.finding.rule == "shadowed-class"):
        return []
    libraries, entries = trouble.scanned.libraries, trouble.finding.entries
    parties = [libraries.by_path[path] for path in entries if path in libraries.by_path]
    pairs = (Conflict(x, y, libraries.built_against(y, x)) for x in parties for y in parties[:5] if x != y)
    found = [pair for pair in pairs if pair.holder and pair.asked not in (None, pair.holder.version)]
    if not is_about_linking(trouble):
        # Classes move between the jars of a family, so two of its releases can overlap.
        return [x for x in found if x.holder and x.user and _are_relatives(x.holder, x.user, libraries)]
    if trouble.finding.throws in ("NoClassDefFoundError", "ServiceConfigurationError", "ClassNotFoundException"):
        found += _former_holders(trouble, parties)
    if not found and parties and parties[0].path == entries[0]:
        found = [Conflict(parties[0], user) for user in parties[1:]]
    if not found:
        found = [Conflict(party, None) for party in parties[:1] if party.path == entries[0]]
        found += [Conflict(None, party) for party in parties]
    return list(dict.fromkeys(found))


def is_skew(trouble: Trouble) -> bool:
    """Whether it lies between versions that their publishers did not put together."""
    return any(conflict.asked for conflict in conflicts_of(trouble))


def modules_of(trouble: Trouble) -> set[str]:
    """The libraries on the two sides of its conflicts."""
    return {side.module for holder, user, _ in conflicts_of(trouble) for side in (holder, user) if side}


def _are_relatives(one: Library, other: Library, libraries: Libraries) -> bool:
    return one.module != other.module and other in libraries.family(one)


def _former_holders(trouble: Trouble, users: list[Library]) -> Iterator[Conflict]:
    """A whole package can leave a library, and then the finding cannot name the jar that had it."""
    libraries, finding = trouble.scanned.libraries, trouble.finding
    absent = (finding.members or finding.classes)[0]
    words = _words(absent.rpartition(".")[0])
    shared = {x: len(words & _words(x.module)) for x in libraries.by_module.values()}
    for holder in sorted(filter(shared.__getitem__, shared), key=lambda x: -shared[x]):
        lost = libraries.lost_versions(holder, below=users)
        asked: list[tuple[Library | None, str | None]]
        asked = [(user, libraries.built_against(user, holder)) for user in users if user != holder]
        asked += [(libraries.by_module.get(module), version) for module, version in lost.items()]
        for user, version in asked:
            if version and version != holder.version and _may_have(trouble, holder.at(version), absent):
                yield Conflict(holder, user, version)
                break


@lru_cache(maxsize=16)
def _names_in(jar: str) -> frozenset[str]:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(jar) as archive:
        return frozenset(archive.namelist())
    return frozenset()


def _may_have(trouble: Trouble, coordinate: Coordinate, name: str) -> bool:
    jar = trouble.scanned.published.jar(coordinate)
    return not jar or f"{internal_name(name)}.class" in _names_in(jar)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+", name.lower())) - _SAY_NOTHING

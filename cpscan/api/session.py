"""One request, read once: its launches, their JDKs, and the entries that they share."""

import logging
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import structs

from cpscan.formats.archive import Archives
from cpscan.inputs import describe
from cpscan.inputs.context import Context
from cpscan.loading.engine import Engine
from cpscan.loading.jdk.layout import Jdk, read_jdk
from cpscan.loading.jdk.symbols import symbol_jdk
from cpscan.loading.jdk.table import require_known, table_jdk
from cpscan.loading.scanner import Scanner
from cpscan.loading.search_path import PlacedEntry, Skipped
from cpscan.model.errors import InputError
from cpscan.model.knowledge import Knowledge
from cpscan.model.launch import Launch
from cpscan.model.request import Request
from cpscan.store.digests import StoredDigests

if TYPE_CHECKING:
    from cpscan.analysis.analysis import Analysis
    from cpscan.analysis.entry_cache import EntryCache
    from cpscan.store.summaries import Progress


class Session:
    def __init__(self, request: Request, progress: "Progress | None" = None) -> None:
        self.request, self._progress = request, progress
        self._archives = Archives()
        self._scanner = Scanner(self._archives, StoredDigests() if request.cache else None)
        self._jdks: dict[str, Jdk] = {}
        self._stand_ins: dict[int | None, Jdk] = {}
        self._latest_engine: Engine | None = None

    @cached_property
    def launches(self) -> list[Launch]:
        return describe(self.request, self._archives, self._release_of)

    @cached_property
    def unchecked_engines(self) -> list[Engine]:
        return [self.engine(launch) for launch in self.launches]

    @cached_property
    def engines(self) -> list[Engine]:
        self.require_an_entry()
        return self.unchecked_engines

    def require_an_entry(self) -> None:
        skipped = [x for x in self._listed() if isinstance(x, Skipped) and not x.element.build_output]
        found = any(engine.places for engine in self.unchecked_engines)
        if skipped and not found and all(x.kind == "absent" for x in skipped):
            raise InputError(f"no entry of the classpath exists, starting with {skipped[0].path}")

    def _listed(self) -> Iterator[PlacedEntry | Skipped]:
        return (x for engine in self.unchecked_engines for loader in engine.loaders.values() for x in loader.listing)

    def warn_of_skipped_entries(self) -> None:
        """A scan reports them as findings. For any other answer they may be the whole reason."""
        skipped = {x.path: x for x in self._listed() if isinstance(x, Skipped) and not x.element.build_output}
        for entry in skipped.values():
            if entry.listed or entry.kind != "absent":
                logging.getLogger("cpscan").warning("%s is skipped: %s", entry.name, entry.problem)

    def beside(self, request: Request) -> "Session":
        """A session for another request that reads no entry a second time."""
        other = Session(request, self._progress)
        other._archives, other._scanner = self._archives, self._scanner
        other._jdks = self._jdks
        other.entry_cache = self.entry_cache
        return other

    def on_jdk(self, java_home: str | None, release: int | None) -> "Session":
        """The same launches on another JDK, with no input read again."""
        other = self.beside(structs.replace(self.request, java_home=java_home, release=release))
        java_home, release = Context(other.request, self._archives, other._release_of).target()
        other.launches = [structs.replace(launch, java_home=java_home, release=release) for launch in self.launches]
        return other

    def _installed(self, home: str) -> Jdk:
        if home not in self._jdks:
            self._jdks[home] = read_jdk(home, self._archives)
        return self._jdks[home]

    def _release_of(self, home: str) -> int:
        return self._installed(home).release

    def _stand_in(self, release: int | None) -> Jdk:
        """For a release that is not installed. The search for it has by now read every JDK that is."""
        if release not in self._stand_ins:
            described = None
            if release is not None:
                require_known(release, self._jdks.values())
                described = symbol_jdk(release, self._jdks.values(), self._archives)
            self._stand_ins[release] = described or table_jdk(release)
        return self._stand_ins[release]

    def engine(self, launch: Launch) -> Engine:
        jdk = self._installed(launch.java_home) if launch.java_home else self._stand_in(launch.release)
        self._latest_engine = Engine(launch, jdk, self._scanner, self._latest_engine)
        return self._latest_engine

    @cached_property
    def entry_cache(self) -> "EntryCache":
        from cpscan.analysis.entry_cache import EntryCache

        return EntryCache(self._scanner, on_disk=self.request.cache, progress=self._progress)

    def analysis(self, engine: Engine, knowledge: Knowledge | None = None) -> "Analysis":
        from cpscan.analysis.analysis import Analysis

        return Analysis(engine, knowledge or Knowledge(), self.entry_cache)

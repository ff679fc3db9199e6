"""The summaries of entries: from memory, from the cache, or made on all cores."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cpscan.core.classfile import ClassFile
from cpscan.core.summariser import Summariser
from cpscan.core.summary import Shard, Summary
from cpscan.loading.entries import Entry
from cpscan.model.errors import FormatError
from cpscan.store.cache import Cache
from cpscan.store.workers import run_jobs

Progress = Callable[[int, int], None]
Packed = list[bytes]

_SHARD_BYTES = 8 << 20  # large enough to share types and references, small enough to share out among workers
_JOB_BYTES = 2 << 20
_FILES_KEPT = 256
_FILES_KEPT_FOR_FURTHER_LAUNCHES = 4096


class _Stretch(NamedTuple):
    """The classes of one shard, as rows of an entry's list."""

    entry: int
    start: int
    stop: int


class SummaryStore:
    """Each entry is summarised once, however many launches share it. All go into one `summary`, which only grows."""

    def __init__(self, cache: Cache | None, progress: Progress | None = None) -> None:
        self.summary = Summary()
        self._cache = cache
        self._progress = progress
        self._contents: dict[Entry, object] = {}  # equal for entries that serve the same bytes
        self._expected_classes = 0
        self._sizes: Counter[int] = Counter()
        self._copies: dict[object, list[list[Shard]]] = {}
        self.file = lru_cache(_FILES_KEPT)(_class_file)

    def expect_further_launches(self) -> None:
        """Each what-if and each module reads mostly the same class files, so they are worth their memory."""
        if self.file.cache_info().maxsize == _FILES_KEPT:
            self.file = lru_cache(_FILES_KEPT_FOR_FURTHER_LAUNCHES)(_class_file)

    def __contains__(self, entry: Entry) -> bool:
        return entry in self._contents

    def shards_of(self, entry: Entry) -> list[Shard]:
        copies = self._copies.get(self._contents[entry])
        return copies[0] if copies else []

    def load(self, launches: Iterable[Sequence[Entry]]) -> None:
        """A launch that has the same bytes twice needs two copies of their summary, since each is linked apart."""
        launches = list(launches)
        self._identify([entry for entries in launches for entry in entries])
        needed: Counter[object] = Counter()
        examples: dict[object, Entry] = {}
        for entries in launches:
            with_classes = [entry for entry in entries if entry.classes]
            needed |= Counter(self._contents[entry] for entry in with_classes)
            examples |= {self._contents[entry]: entry for entry in with_classes}
        lacking = [content for content, count in needed.items() if count > len(self._copies.get(content, ()))]
        self._expected_classes = len(self.summary.class_type) + sum(
            needed[x] * len(examples[x].classes) for x in lacking
        )
        unknown = []
        for content in lacking:
            if stored := self._stored(content):
                self._append(content, stored, needed[content])
            else:
                unknown.append(content)
        for content, shards in zip(unknown, self._summarise([examples[content] for content in unknown])):
            self._append(content, shards, needed[content])
            if self._cache and isinstance(content, str):
                self._cache.store(content, shards)
        if self._cache:
            self._cache.trim()

    def distinct_shards(self, entries: Sequence[Entry]) -> list[list[Shard]]:
        """The shards of each entry of one launch."""
        self.load([entries])
        unused = {content: iter(self._copies[content]) for content in map(self._contents.__getitem__, entries)}
        return [next(unused[self._contents[entry]]) for entry in entries]

    def _identify(self, entries: Iterable[Entry]) -> None:
        new = [entry for entry in dict.fromkeys(entries) if entry not in self._contents]
        self._sizes.update(entry.size for entry in new)
        for entry in new:
            # Without the cache, a digest pays only where it may show two jars to be one.
            is_worth_it = self._cache or (entry.size and self._sizes[entry.size] > 1)
            self._contents[entry] = (entry.digest() if is_worth_it and entry.classes else None) or entry

    def _stored(self, content: object) -> list[list[memoryview]] | None:
        return self._cache.load(content, list[list[memoryview]]) if self._cache and isinstance(content, str) else None

    def _append(self, content: object, shards: Sequence[Sequence[bytes | memoryview]], count: int) -> None:
        copies = self._copies.setdefault(content, [])
        while len(copies) < count:
            copies.append([self._append_shard(packed) for packed in shards])

    def _append_shard(self, packed: Sequence[bytes | memoryview]) -> Shard:
        growth = max(1.0, self._expected_classes / (len(self.summary.class_type) + 1))
        return self.summary.append([memoryview(part) for part in packed], growth)

    def _summarise(self, entries: Sequence[Entry]) -> Iterator[list[Packed]]:
        jobs = list(_jobs(entries))
        shards: list[Packed] = []
        for done, (results, job) in enumerate(zip(run_jobs(_summarise_job, entries, jobs), jobs), 1):
            if self._progress:
                self._progress(done, len(jobs))
            for stretch, packed in zip(job, results):
                shards.append(packed)
                if stretch.stop == len(entries[stretch.entry].classes):
                    yield shards
                    shards = []

    def add_platform_classes(self, entry: Entry, names: Sequence[str]) -> Shard:
        """Their members and supertypes alone."""
        return self._append_shard(_summarised(entry, names, bodies=False))


def _class_file(entry: Entry, name: str) -> ClassFile | None:
    """A class in full, for the few that lie on the way to a failure. None if it is not a class file."""
    try:
        return ClassFile(entry.read_class(name))
    except FormatError:
        return None


def _jobs(entries: Sequence[Entry]) -> Iterator[list[_Stretch]]:
    """Where an entry is cut into shards depends on that entry alone. Small entries share a job."""
    job: list[_Stretch] = []
    job_size = 0
    for number, entry in enumerate(entries):
        start = shard_size = 0
        for stop, size in enumerate(entry.class_sizes(), 1):
            shard_size += size
            if shard_size >= _SHARD_BYTES or stop == len(entry.classes):
                job.append(_Stretch(number, start, stop))
                job_size += shard_size
                start, shard_size = stop, 0
                if job_size >= _JOB_BYTES:
                    yield job
                    job, job_size = [], 0
    if job:
        yield job


def _summarise_job(entries: Sequence[Entry], job: list[_Stretch]) -> list[Packed]:
    return [_summarised(entries[entry], entries[entry].classes[start:stop], bodies=True) for entry, start, stop in job]


def _summarised(entry: Entry, names: Sequence[str], *, bodies: bool) -> Packed:
    summariser = Summariser(bodies)
    for name, data in zip(names, entry.read_classes(names, verify=bodies)):
        summariser.add(name, None if isinstance(data, FormatError) else data)
    return summariser.summary.pack()

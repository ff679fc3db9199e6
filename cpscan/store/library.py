"""The indexes of entries: from memory, from the cache, or built on all cores."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from cpscan.formats.classfile import ClassFile
from cpscan.loading.entries import Entry
from cpscan.model.errors import FormatError
from cpscan.store.cache import Cache
from cpscan.store.index import Index, Packed, join, pack, split, unpack
from cpscan.store.indexer import index_classes
from cpscan.store.workers import run_jobs, usable_cores

Progress = Callable[[int, int], None]

_BATCH_BYTES = 16 << 20  # larger batches waste fewer array steps; smaller ones stay in the processor's cache
_WORTH_A_WORKER = 4 << 20


class Shard(NamedTuple):
    entry: int
    start: int
    stop: int


class Library:
    """Indexes each entry once, however many classpaths share it."""

    def __init__(self, *, cache: bool, progress: Progress | None = None) -> None:
        self.cache = Cache() if cache else None
        self._progress = progress
        self._indexes: dict[Entry, Index] = {}
        self._files: dict[tuple[Entry, str], ClassFile | None] = {}

    def __getitem__(self, entry: Entry) -> Index:
        return self._indexes[entry]

    def __contains__(self, entry: Entry) -> bool:
        return entry in self._indexes

    def file(self, entry: Entry, name: str) -> ClassFile | None:
        """None if it is not a class file."""
        if (entry, name) not in self._files:
            try:
                self._files[entry, name] = ClassFile(entry.read_class(name))
            except FormatError:
                self._files[entry, name] = None
        return self._files[entry, name]

    def load(self, entries: Iterable[Entry]) -> None:
        """Entries without classes have no index."""
        new = [entry for entry in dict.fromkeys(entries) if entry not in self._indexes]
        sizes = Counter(entry.size for entry in new)
        with ThreadPoolExecutor(usable_cores()) as threads:
            # Without the cache, hashing pays only where it may show two jars to be one.
            hashing = {x: threads.submit(x.digest) for x in new if self.cache or sizes[x.size] > 1}
            wanted = [entry for entry in new if entry.packages]
            digests = {entry: digest.result() for entry, digest in hashing.items()}
        twins: dict[object, list[Entry]] = {}
        for entry in wanted:
            twins.setdefault(digests.get(entry) or entry, []).append(entry)
        missing = []
        for key, group in twins.items():
            if self.cache and isinstance(key, str) and (packed := self.cache.load(key, Packed)):
                self._indexes |= dict.fromkeys(group, unpack(packed))
            else:
                missing.append(key)
        for key, index in zip(missing, self._build([twins[key][0] for key in missing])):
            self._indexes |= dict.fromkeys(twins[key], index)
            if self.cache and isinstance(key, str):
                self.cache.store(key, pack(index))
        if self.cache:
            self.cache.trim()

    def _build(self, entries: Sequence[Entry]) -> list[Index]:
        batches = _batches(entries)
        parts: list[list[Index]] = [[] for _ in entries]
        for done, (indexes, batch) in enumerate(zip(run_jobs(_index_batch, entries, batches), batches), 1):
            for shard, index in zip(batch, indexes):
                parts[shard.entry].append(index)
            if self._progress:
                self._progress(done, len(batches))
        return [join(indexes) for indexes in parts]


def _batches(entries: Sequence[Entry]) -> list[list[Shard]]:
    """Cut the run of all classes into batches of equal size, the same number for each core."""
    sizes = [np.array(entry.class_sizes()) for entry in entries]
    total, cores = sum(int(x.sum()) for x in sizes) + 1, usable_cores()
    count = (
        cores * math.ceil(total / cores / _BATCH_BYTES)
        if total > cores * _WORTH_A_WORKER
        else math.ceil(total / _BATCH_BYTES)
    )
    batches: list[list[Shard]] = [[] for _ in range(count)]
    before = 0
    for entry, class_sizes in enumerate(sizes):
        batch = (before + class_sizes.cumsum() - class_sizes) * count // total
        cuts = [0, *(np.flatnonzero(np.diff(batch)) + 1).tolist(), len(batch)]
        for start, stop in pairwise(cuts):
            batches[batch[start]].append(Shard(entry, start, stop))
        before += int(class_sizes.sum())
    return [batch for batch in batches if batch]


def _index_batch(entries: Sequence[Entry], batch: list[Shard]) -> list[Index]:
    files = (
        entries[entry].read_classes(entries[entry].classes[start:stop], verify=True) for entry, start, stop in batch
    )
    return list(split(index_classes(chain.from_iterable(files)), [stop - start for _, start, stop in batch]))

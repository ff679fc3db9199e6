"""The few array idioms that bulk parsing and linking are made of."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

MIX = np.uint64(0x9E3779B97F4A7C15)
_CHUNK = 1 << 18  # items; larger temporaries cost more in fresh memory than they save in calls
_LONGEST_TEXT = 1 << 16
# Powers of one odd number: the same on every machine, as cached hashes need.
_WEIGHTS = np.cumprod(np.full(_LONGEST_TEXT // 8 + 1, 0xD6E8FEB86659FD93, np.uint64))
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(8)], np.uint64)


def where(mask: Array) -> Array:
    return mask.nonzero()[0]


def translate(octets: Array, table: Array) -> Array:
    """`table[octets]` for 256 one-byte values, which numpy would do by widening every index first."""
    return np.frombuffer(octets.tobytes().translate(table.tobytes()), table.dtype)


def selected(mask: Array, rows: Array) -> Array:
    """`where(mask[rows])`, for millions of rows."""
    parts = (where(mask.take(rows[at : at + _CHUNK])) + at for at in range(0, len(rows), _CHUNK))
    return np.concatenate([np.empty(0, np.intp), *parts])


def starts_of(counts: Array) -> Array:
    """Where each run begins when they are laid end to end, and then the total."""
    starts = np.zeros(len(counts) + 1, np.intp)
    np.cumsum(counts, out=starts[1:])
    return starts


def owners_of(counts: Array) -> Array:
    """For runs laid end to end, the run that each item is in."""
    return np.arange(len(counts)).repeat(counts)


def spans(starts: Array, counts: Array) -> Array:
    """Each `range(start, start + count)`, laid end to end."""
    ends = counts.cumsum(dtype=np.intp)
    items: Array = (starts - ends + counts).repeat(counts)
    items += np.arange(len(items))
    return items


def rows_of(starts: Array, chosen: Array) -> tuple[Array, Array]:
    """The items of the chosen runs, and for each item its run's place in `chosen`."""
    first = starts[chosen]
    counts = starts[chosen + 1] - first
    return spans(first, counts), owners_of(counts)


def unaligned(data: bytes | bytearray, dtype: str) -> Array:
    """A view with one element at every byte."""
    return np.ndarray(max(0, len(data) - np.dtype(dtype).itemsize + 1), dtype, data, strides=(1,))


def word_blocks(data: bytes, starts: Array, lengths: Array) -> tuple[Array, list[Array]]:
    """Copy spans into rows of 64-bit words, padded with zeros: their order, and a block for each width.

    `data` must go on for 8 bytes after the last span.
    """
    words = ((lengths >> 3) + 1).astype(np.uint16)
    order = words.argsort(kind="stable")
    counts = np.bincount(words)
    bounds, blocks = starts_of(counts).tolist(), []
    starts, tails = starts.take(order), _LOW_BYTES.take(lengths.take(order) & 7)
    for width in where(counts).tolist():
        group = slice(bounds[width], bounds[width + 1])
        blocks.append(unaligned(data, f"V{8 * width}")[starts[group]].view("<u8").reshape(-1, width))
        blocks[-1][:, -1] &= tails[group]
    return order, blocks


def hash_spans(data: bytes, starts: Array, lengths: Array) -> Array:
    """A 64-bit hash of each span."""
    order, blocks = word_blocks(data, starts, lengths)
    # Without the shift, a difference in a word's high bytes would reach only the high bits.
    hashed = np.concatenate([_WEIGHTS[:0], *((x ^ x >> 32) @ _WEIGHTS[: x.shape[1]] for x in blocks)])
    hashed ^= hashed >> 29
    result = np.empty_like(hashed)
    result[order] = hashed * MIX
    return result


def hash_texts(texts: list[str]) -> Array:
    """What `hash_spans` gives for these texts as a class file spells them."""
    raws = [_modified_utf8(text)[: _LONGEST_TEXT - 1] for text in texts]
    lengths = np.array([len(raw) for raw in raws], np.intp)
    return hash_spans(b"".join(raws) + bytes(8), starts_of(lengths)[:-1], lengths)


def _modified_utf8(text: str) -> bytes:
    if not text.isascii():
        text = "".join(map(chr, memoryview(text.encode("utf-16", "surrogatepass")[2:]).cast("H")))
    return text.encode(errors="surrogatepass").replace(b"\0", b"\xc0\x80")


class KeyTable:
    """A hash table over 64-bit keys. Keys that lose their slot go to a further, smaller table."""

    def __init__(self, keys: Array) -> None:
        self._keys, self._tables = keys, list[Array]()
        self.first = rows = np.arange(len(keys), dtype=np.int32)  # for each key, the first row that has it
        while len(rows):
            table, level = np.full(2 << len(rows).bit_length(), -1, np.int32), len(self._tables)
            parts = [slice(start, start + _CHUNK) for start in range(0, len(rows), _CHUNK)]
            for part in reversed(parts):  # the last write stays
                table[_slots(keys[part], table, level)[::-1]] = rows[part][::-1]
            holders = np.concatenate([table.take(_slots(keys[part], table, level)) for part in parts])
            if level:
                self.first[rows] = holders
            else:
                self.first = holders
            self._tables.append(table)
            lost = where(np.concatenate([self._keys.take(holders[part]) != keys[part] for part in parts]))
            rows, keys = rows[lost], keys[lost]

    def find(self, keys: Array, level: int = 0) -> Array:
        """The first row of each key, or -1."""
        if level == len(self._tables) or not len(keys):
            return np.full(len(keys), -1, np.int32)
        table = self._tables[level]
        rows = table.take(_slots(keys, table, level))
        taken = where((self._keys.take(rows) != keys) & (rows >= 0))
        rows[taken] = self.find(keys[taken], level + 1)
        return rows


class RecentKeys:
    """A set of 64-bit keys that may forget some. It serves to skip work that would only be done again."""

    def __init__(self, capacity: int) -> None:
        self._keys = np.zeros(2 << capacity.bit_length(), np.uint64)

    def _slots(self, keys: Array) -> Array:
        return _slots(keys, self._keys, 0)

    def holds(self, keys: Array) -> Array:
        held: Array = self._keys.take(self._slots(keys)) == keys
        return held

    def add(self, keys: Array) -> Array:
        """Returns the rows of the keys that it did not hold, the first of each."""
        rows = where(~self.holds(keys))
        rows = rows[distinct(keys[rows])[0]]
        self._keys[self._slots(keys[rows])] = keys[rows]
        return rows


def _slots(keys: Array, table: Array, level: int) -> Array:
    slots: Array = keys * _WEIGHTS[level]
    slots >>= 65 - len(table).bit_length()
    return slots.view(np.int64)


def distinct(keys: Array) -> tuple[Array, Array]:
    """The first row of each distinct key, in order, and for every row the place of its key among those."""
    first = KeyTable(keys.astype(np.uint64, copy=False)).first
    rows = where(first == np.arange(len(first), dtype=np.int32))
    number = np.empty(len(first), np.int32)
    number[rows] = np.arange(len(rows), dtype=np.int32)
    return rows, number.take(first)


def lockstep(
    starts: Array,
    counts: Array,
    step: Callable[[Array, Array], Array],
    walk: Callable[[int, int], list[int]],
    step_cost: int,
) -> tuple[Array, Array]:
    """Walk many runs of variable-length records: the offset of every record, and the end of each run.

    `step(here, before)` moves all runs on by one record, and costs about `step_cost` records of `walk(start, count)`,
    which gives one run's offsets and its end. The longest runs are walked alone, where that is cheaper.
    """
    bases = starts_of(counts)
    offsets, ends = np.empty(bases[-1], np.intp), starts.astype(np.intp)
    order = (~counts.astype(np.uint16)).argsort(kind="stable")
    longest = np.append(counts[order], 0).astype(np.intp)
    alone = int((starts_of(longest[:-1]) + step_cost * longest).argmin())
    for run in order[:alone].tolist():
        *offsets[bases[run] : bases[run + 1]], ends[run] = walk(int(starts[run]), int(counts[run]))
    order, longest = order[alone:], longest[alone:]
    here, slots = ends[order], bases[order]
    before = here - 1
    for active in (-longest).searchsorted(-np.arange(longest[0] + 1)).tolist():
        if active < len(here):
            ends[order[active : len(here)]] = here[active:]
            here, before, slots = here[:active], before[:active], slots[:active]
        offsets[slots] = here
        slots += 1
        here, before = step(here, before), here
    return offsets, ends

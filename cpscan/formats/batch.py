"""The layout of many class files at once: where their constants, members and instructions lie."""

import struct
from collections.abc import Sequence
from functools import cache

import numpy as np

from cpscan.formats import bytecode
from cpscan.formats.arrays import Array, lockstep, owners_of, spans, starts_of, translate, unaligned, where
from cpscan.formats.classfile import CONSTANT_SIZE, MAGIC, Tag, decode, walk_pool
from cpscan.model.errors import FormatError

_IS_TAG = np.frombuffer(CONSTANT_SIZE, np.uint8) > 0
_ATTRIBUTE_COUNT, _ATTRIBUTE_LENGTH = struct.Struct(">6xH").unpack_from, struct.Struct(">2xI").unpack_from
_LENGTH = np.frombuffer(bytecode.LENGTH, np.uint8).astype(np.intp)
# Room for the longest walk that a damaged constant pool can make past the last class.
_PADDING = bytes(6 << 16)
_FEW_METHODS = 40


class MalformedError(Exception):
    """These classes of the batch are not well formed."""

    def __init__(self, classes: list[int]) -> None:
        self.classes = classes


def require(holds: Array, classes: Array) -> None:
    if not holds.all():
        raise MalformedError(np.unique(classes[~holds]).tolist())


@cache
def _size_by_head() -> Array:
    """A constant's size by its first three bytes; 0 for a long or a double."""
    sizes = (np.frombuffer(CONSTANT_SIZE, np.uint8)[: Tag.PACKAGE + 2].astype(np.int32) % 9).repeat(1 << 16)
    sizes[Tag.UTF8 << 16 :][: 1 << 16] += np.arange(1 << 16, dtype=np.int32)
    return sizes


class ClassBatch:
    """Offsets are into `data`, the files laid end to end. A slot is a row of all their constant pools together."""

    def __init__(self, files: Sequence[bytes]) -> None:
        self.data = b"".join([*files, _PADDING])
        self.u1 = np.frombuffer(self.data, np.uint8)
        self._next, self._u4 = self.u1[1:], unaligned(self.data, "V4")
        bounds = starts_of(np.array([len(file) for file in files]))
        start, self._end, self._limit = bounds[:-1], bounds[1:], int(bounds[-1])
        self.classes = np.arange(len(files))
        require((self.u4(start) == MAGIC) & (self._end - start >= 24) & (self.u2(start + 8) > 0), self.classes)
        self.minor, self.major = self.u2(start + 4), self.u2(start + 6)
        self.header = self._read_pools(start)
        self.interface_counts = self.u2(self.header + 6)
        self._read_members(self.header + 8 + 2 * self.interface_counts)

    def u2(self, at: Array) -> Array:
        values = self.u1.take(at).astype(np.uint16)
        values <<= 8
        values |= self._next.take(at)
        return values.astype(np.intp)

    def u4(self, at: Array) -> Array:
        return self._u4[at].view(">u4").astype(np.intp)

    def s4(self, at: Array) -> Array:
        return self._u4[at].view(">i4").astype(np.intp)

    def slot(self, classes: Array, indexes: Array, *tags: int) -> Array:
        """The slots of constant-pool indexes. Each must be in range and have the tag, or one between the two."""
        slots: Array = self._pool_starts.take(classes) + indexes
        holds = (indexes > 0) & (slots < self._pool_ends.take(classes))
        if tags:
            holds &= self.tags.take(slots, mode="clip") - np.uint8(tags[0]) <= tags[-1] - tags[0]
        require(holds, classes)
        return slots

    def operand(self, slots: Array, at: int, *tags: int) -> Array:
        """The slots that these constants refer to by the index at their byte `at`."""
        return self.slot(self.slot_class.take(slots), self.u2(self.offsets.take(slots) + at), *tags)

    def text_spans(self, slots: Array) -> tuple[Array, Array]:
        at = self.offsets.take(slots)
        return at + 3, self.u2(at + 1)

    def raw_texts(self, starts: Array, lengths: Array) -> list[bytes]:
        data = self.data
        return [data[start:end] for start, end in zip(starts.tolist(), (starts + lengths).tolist())]

    def texts(self, starts: Array, lengths: Array) -> list[str]:
        raws = self.raw_texts(starts, lengths)
        texts = decode(b"\n".join(raws)).split("\n")
        return texts if len(texts) == len(raws) else [decode(raw) for raw in raws]

    def is_text(self, slots: Array, text: bytes) -> Array:
        starts, lengths = self.text_spans(slots)
        same: Array = lengths == len(text)
        rows = where(same)
        same[rows] = unaligned(self.data, f"S{len(text)}")[starts[rows]] == text
        return same

    def class_attribute(self, name: bytes) -> tuple[Array, Array]:
        """The classes that have the attribute, and where its body begins."""
        rows = where(self.is_text(self._attribute_names, name))
        return self._attribute_class[rows], self._attributes[rows] + 6

    def records(
        self, at: Array, counts: Array, classes: Array, header: int, width: int, unit: int
    ) -> tuple[Array, Array]:
        """Walk records whose `header` bytes end in the count, `width` bytes wide, of the `unit`s that follow."""
        read, data, limit = self.u2 if width == 2 else self.u4, self.data, self._limit

        def step(here: Array, _: Array) -> Array:
            after: Array = np.minimum(here + header + unit * read(here + (header - width)), limit + 1)
            return after

        def walk(here: int, count: int) -> list[int]:
            offsets = [here]
            for _ in range(count):
                here = min(
                    here + header + unit * int.from_bytes(data[here + header - width : here + header]), limit + 1
                )
                offsets.append(here)
            return offsets

        require(at + header * counts <= self._end[classes], classes)
        offsets, ends = lockstep(at, counts, step, walk, 40)
        require(ends <= self._end[classes], classes)
        return offsets, ends

    def attributes_of(self, members: Array, classes: Array) -> tuple[Array, Array, Array]:
        """Each attribute of these members: its offset, its member's row, and the slot of its name."""
        counts = self.u2(members + 6)
        attributes, rows = self.records(members + 8, counts, classes, 6, 4, 1)[0], owners_of(counts)
        return attributes, rows, self.slot(classes[rows], self.u2(attributes), Tag.UTF8)

    def _read_pools(self, start: Array) -> Array:
        sizes = _size_by_head()

        def step(here: Array, before: Array) -> Array:
            after: Array = sizes.take(self._u4[here].view(">u4") >> 8, mode="clip")
            np.putmask(after, here == before, 9)  # a long or double takes two slots, and the step on the second
            return here + after

        def walk(here: int, count: int) -> list[int]:
            try:
                return walk_pool(self.data, here, count)
            except FormatError:
                return [self._limit] * (count + 1)

        counts = self.u2(start + 8) - 1
        require(3 * counts < self._end - start, self.classes)
        self.offsets, header = lockstep(start + 10, counts, step, walk, 40)
        bounds = starts_of(counts)
        self._pool_starts, self._pool_ends = bounds[:-1] - 1, bounds[1:]
        self.tags, self.slot_class = self.u1.take(self.offsets), self.classes.astype(np.int32).repeat(counts)
        require(header + 14 <= self._end, self.classes)
        require(translate(self.tags, _IS_TAG), self.slot_class)
        return header

    def _member_table(self, at: Array) -> tuple[Array, Array, Array]:
        data, limit = self.data, self._limit
        attribute_counts, lengths = unaligned(data, "V2")[6:], self._u4[2:]

        def step(here: Array, _: Array) -> Array:
            counts, after = attribute_counts[here].view(">u2"), here + 8
            rows, done = where(counts), 0
            while len(rows):
                at = after[rows]
                after[rows] = at = at + lengths[at].view(">u4") + 6
                done += 1
                rows = rows[(counts[rows] > done) & (at <= limit)]
            np.minimum(after, limit + 1, out=after)
            return after

        def walk(here: int, count: int) -> list[int]:
            offsets = [here]
            for _ in range(count):
                (left,) = _ATTRIBUTE_COUNT(data, here)
                here += 8
                while left and here <= limit:
                    left, here = left - 1, here + 6 + _ATTRIBUTE_LENGTH(data, here)[0]
                offsets.append(here := here if here <= limit else limit + 1)
            return offsets

        require(at + 2 <= self._end, self.classes)
        counts = self.u2(at)
        require(at + 8 * counts <= self._end, self.classes)
        return counts, *lockstep(at + 2, counts, step, walk, 60)

    def _read_members(self, at: Array) -> None:
        field_counts, fields, at = self._member_table(at)
        method_counts, methods, at = self._member_table(at)
        require(at + 2 <= self._end, self.classes)
        counts = self.u2(at)
        self._attributes, end = self.records(at + 2, counts, self.classes, 6, 4, 1)
        require(end == self._end, self.classes)
        self._attribute_class = owners_of(counts)
        self._attribute_names = self.slot(self._attribute_class, self.u2(self._attributes), Tag.UTF8)

        with_attributes = where(self.u2(fields + 6))
        self.attributes_of(fields[with_attributes], owners_of(field_counts)[with_attributes])

        self.member_counts = field_counts + method_counts
        self.member_class, first = owners_of(self.member_counts), starts_of(self.member_counts)[:-1]
        self.methods = spans(first + field_counts, method_counts)
        self.members = np.empty(len(self.member_class), np.intp)
        self.members[spans(first, field_counts)], self.members[self.methods] = fields, methods


class Bodies:
    """The Code attributes of a batch, and every instruction in them, in order."""

    def __init__(self, batch: ClassBatch) -> None:
        self.batch = batch
        classes = batch.member_class[batch.methods]
        attributes, owners, names = batch.attributes_of(batch.members[batch.methods], classes)
        rows = where(batch.is_text(names, b"Code"))
        at, self.member, self.owner = attributes[rows], batch.methods[owners[rows]], classes[owners[rows]]
        self.start, limit = at + 14, at + 6 + batch.u4(at + 2)
        self.end = self.start + batch.u4(at + 10)
        require((self.end > self.start) & (self.end - self.start <= 0xFFFF) & (self.end + 4 <= limit), self.owner)
        self.handler_counts = batch.u2(self.end)
        require(self.end + 4 + 8 * self.handler_counts <= limit, self.owner)
        self.at = self._instructions()
        self.opcodes = batch.u1.take(self.at)

    def body_at(self, offsets: Array) -> Array:
        """The body that holds each of these offsets, which must be in order."""
        return owners_of(np.diff(offsets.searchsorted(self.start), append=len(offsets)))

    def _instructions(self) -> Array:
        data, octets = self.batch.data, self.batch.u1
        begins = []
        here, end = self.start, self.end
        while len(here) > _FEW_METHODS:
            begins.append(here)
            lengths = _LENGTH.take(octets.take(here))
            if len(odd := where(lengths == 0)):
                at, starts = here[odd], self.start[self.end.searchsorted(end[odd])]
                lengths[odd] = [bytecode.variable_length(data, *pair) for pair in zip(at.tolist(), starts.tolist())]
            here = here + lengths
            going = where(here < end)
            here, end = here.take(going), end.take(going)
        for rest in zip(here.tolist(), self.start[self.end.searchsorted(end)].tolist(), end.tolist()):
            begins.append(np.fromiter(bytecode.offsets(data, *rest), np.intp))
        found = np.concatenate([self.start[:0], *begins], dtype=np.int32)
        found.sort()
        return found.astype(np.intp)

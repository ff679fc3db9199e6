"""The constants of a batch of classes as symbols: types by number, members by signature."""

import re
from collections.abc import Callable

import numpy as np

from cpscan.formats.arrays import Array, distinct, hash_spans, owners_of, rows_of, spans, starts_of, where, word_blocks
from cpscan.formats.batch import ClassBatch
from cpscan.formats.classfile import Tag
from cpscan.store.index import signature_of

_CLASS_NAME = re.compile(r"[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*", re.ASCII)
_JAVA = int.from_bytes(b"java")


class Symbols:
    """Columns by slot. `type` is -1 where a constant names no class; an array class names its element,
    and a descriptor its last class.
    """

    def __init__(self, batch: ClassBatch) -> None:
        self.batch, tags = batch, batch.tags
        self.member_names = batch.slot(batch.member_class, batch.u2(batch.members + 2), Tag.UTF8)
        member_descriptors = batch.slot(batch.member_class, batch.u2(batch.members + 4), Tag.UTF8)
        pairs, classes, self.strings = (where(tags == tag.value) for tag in (Tag.NAME_AND_TYPE, Tag.CLASS, Tag.STRING))
        pair_names, pair_descriptors = (batch.operand(pairs, at, Tag.UTF8) for at in (1, 3))
        class_names, self._string_texts = (batch.operand(slots, 1, Tag.UTF8) for slots in (classes, self.strings))
        is_array = batch.u1.take(batch.offsets.take(class_names) + 3) == ord("[")
        method_types = batch.operand(where(tags == Tag.METHOD_TYPE.value), 1, Tag.UTF8)
        self._is_linked = np.zeros(len(tags), bool)
        for slots in (member_descriptors, pair_descriptors, method_types, class_names[is_array]):
            self._is_linked[slots] = True
        descriptors = self._marked(where(self._is_linked), self._field_types())

        self.hash = np.zeros(len(tags), np.uint64)
        texts = self._marked(descriptors, self.member_names, pair_names, class_names, self._string_texts)
        self.hash[texts] = hash_spans(batch.data, *batch.text_spans(texts))
        self.hash[classes], self.hash[self.strings] = self.hash[class_names], self.hash[self._string_texts]
        self.member_signatures = signature_of(self.hash[self.member_names], self.hash[member_descriptors])
        self.hash[pairs] = signature_of(self.hash[pair_names], self.hash[pair_descriptors])

        self.type = np.full(len(tags), -1, np.int32)
        self._name_types(classes[~is_array], class_names[~is_array], descriptors)
        self.type[classes[is_array]] = self.type[class_names[is_array]]
        self.is_array = np.zeros(len(tags), bool)
        self.is_array[classes[is_array]] = True

        # A member reference takes its owner's type and, as its hash, its signature.
        self.refs = where((tags >= Tag.FIELDREF.value) & (tags <= Tag.INTERFACE_METHODREF.value))
        owners, self.ref_pairs = batch.operand(self.refs, 1, Tag.CLASS), batch.operand(self.refs, 3, Tag.NAME_AND_TYPE)
        self.type[self.refs], self.is_array[self.refs] = self.type[owners], self.is_array[owners]
        self.hash[self.refs] = self.hash[self.ref_pairs]

    def _marked(self, *groups: Array) -> Array:
        marks = np.zeros(len(self.batch.tags), bool)
        for slots in groups:
            marks[slots] = True
        return where(marks)

    def _field_types(self) -> Array:
        """Texts of the form `Lname;`. They cover annotations and their class values, with no attribute parsed."""
        batch = self.batch
        slots = where((batch.u1[3:].take(batch.offsets) == ord("L")) & (batch.tags == Tag.UTF8.value))
        starts, lengths = batch.text_spans(slots)
        ends = starts + lengths
        plain: Array = slots[(batch.u1.take(ends - 1) == ord(";")) & (batch.u1.take(ends - 2) != ord(">"))]
        return plain

    def _name_types(self, classes: Array, class_names: Array, descriptors: Array) -> None:
        batch = self.batch
        first, number = distinct(self.hash[descriptors])
        starts, lengths, counts = _classes_in(batch, *batch.text_spans(descriptors[first]))
        hashes = np.concatenate([hash_spans(batch.data, starts, lengths), self.hash[class_names]])
        rows, types = distinct(hashes)
        in_java = (batch.u4(starts) == _JAVA) & (batch.u1.take(starts + 4) == ord("/"))
        in_descriptors, self.type[classes] = types[: len(starts)], types[len(starts) :]
        self.names = batch.texts(
            *(np.concatenate(pair)[rows] for pair in zip((starts, lengths), batch.text_spans(class_names)))
        )
        some = where(counts[number])
        self.type[descriptors[some]] = in_descriptors[counts.cumsum()[number[some]] - 1]
        # Nearly every descriptor names classes under java/, and no rule needs to hear of those.
        outside = where(~in_java)
        bounds = starts_of(np.bincount(owners_of(counts)[outside], minlength=len(counts)))
        rows, owners = rows_of(bounds, number)
        # The class, the type, and whether it is named only in passing. Of two mentions the first counts.
        linked = self._is_linked[descriptors][owners]
        users, named = batch.slot_class[descriptors][owners], in_descriptors[outside][rows]
        self.mentions = [(batch.slot_class[classes], self.type[classes], False)]
        self.mentions += [(users[linked], named[linked], False), (users[~linked], named[~linked], True)]

    def name_classes_in_strings(self, looked_up: Array) -> None:
        """Give a type to each string like `a.b.Name`, and to any legal name among the slots `looked_up`."""
        batch = self.batch
        sure = np.isin(self.strings, looked_up)
        starts, lengths = batch.text_spans(self._string_texts)
        rows = where(
            sure
            | (
                (lengths > 2)
                & (lengths < 256)
                & ((batch.u1.take(starts) >= ord("a")) | (batch.u1.take(starts) == ord("/")))
            )
        )
        first, number = distinct(self.hash[self.strings[rows]] + sure[rows])
        types = np.full(len(first), -1, np.int32)
        texts = batch.texts(starts[rows[first]], lengths[rows[first]])
        for row, (text, certain) in enumerate(zip(texts, sure[rows[first]].tolist())):
            if text.endswith(".class"):  # a probe may look for the file
                text = text[:-6].lstrip("/").replace("/", ".")
            if (certain or text[text.rfind(".") + 1 :][:1].isupper()) and _CLASS_NAME.fullmatch(text):
                types[row] = len(self.names)
                self.names.append(text.replace(".", "/"))
        slots = self.strings[rows]
        self.type[slots] = types[number]
        slots = slots[self.type[slots] >= 0]
        self.mentions.append((batch.slot_class[slots], self.type[slots], True))

    def ref_texts(self, slots: Array) -> tuple[Array, Array]:
        """The slots of the names and descriptors of member references."""
        pairs = self.batch.operand(slots, 3)
        return self.batch.operand(pairs, 1), self.batch.operand(pairs, 3)

    def matches(self, slots: Array, test: Callable[[bytes], object]) -> Array:
        """Whether each text passes the test, which runs once for each distinct one."""
        first, number = distinct(self.hash[slots])
        return np.array([bool(test(raw)) for raw in self.batch.raw_texts(*self.batch.text_spans(slots[first]))], bool)[
            number
        ]


def _classes_in(batch: ClassBatch, starts: Array, lengths: Array) -> tuple[Array, Array, Array]:
    """The spans of the class names in descriptors, and how many each descriptor has."""
    order, blocks = word_blocks(batch.data, starts, lengths)
    text = np.frombuffer(b"".join([*(block.data for block in blocks), b"L"]), np.uint8)
    bounds = starts_of((lengths[order] | 7) + 1)
    ends, letters = where(text == ord(";")), where(text == ord("L"))
    rows = owners_of(np.diff(ends.searchsorted(bounds)))
    # A name begins after the first L that follows the last semicolon.
    after = np.maximum(bounds[rows], np.append(0, ends[:-1])[: len(ends)])
    begins = letters[letters.searchsorted(after)] + 1
    owners = order[rows]
    sound = where(begins < ends)
    sound = sound[np.sort(owners[sound] << 32 | np.arange(len(sound))) & 0xFFFFFFFF]
    counts = np.bincount(owners[sound], minlength=len(starts))
    return (starts[owners] + begins - bounds[rows])[sound], (ends - begins)[sound], counts


def table_slots(batch: ClassBatch, at: Array, counts: Array, classes: Array, *tags: int) -> Array:
    """The slots named by tables of constant-pool indexes."""
    offsets = at.repeat(counts) + 2 * spans(np.zeros_like(at), counts)
    return batch.slot(classes.repeat(counts), batch.u2(offsets), *tags)

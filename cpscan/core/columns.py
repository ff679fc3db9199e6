"""Tables of plain numbers. A classpath has millions of members and references: too many for an object each."""

from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i32, i64, u8

# Numbers that stand beside an i64 in a conditional expression must be typed so, or mypyc makes objects of both.
NONE: Final[i64] = -1  # in place of a row
_MOST_GROWTH: Final = 32.0  # the first few jars say little about the rest


def _capacity_for(length: i64, growth: float) -> i64:
    """Room that is never written takes no memory, so a column gets twice what it is expected to need."""
    return int(float(length) * min(2.0 * growth, _MOST_GROWTH))


@final
class Column:
    """A list of 32-bit numbers."""

    def __init__(self, length: i64 = 0, value: i64 = 0) -> None:
        self._items = vec[i32]([i32(value)] * length)
        self._capacity: i64 = 0

    def __len__(self) -> i64:
        return len(self._items)

    def __getitem__(self, row: i64) -> i64:
        return i64(self._items[row])

    def __setitem__(self, row: i64, value: i64) -> None:
        self._items[row] = i32(value)

    def append(self, value: i64) -> None:
        self._items = append(self._items, i32(value))

    def fill(self, length: i64, value: i64) -> None:
        """Set the first rows."""
        items = self._items
        for row in range(length):
            items[row] = i32(value)

    def resized(self, length: i64, value: i64) -> "Column":
        """A copy, filled up to `length` with `value`."""
        copy = Column()
        copy._items = vec[i32](memoryview(self._items), capacity=length)
        copy.grow(length, value)
        return copy

    def grow(self, length: i64, value: i64 = 0) -> None:
        if length > len(self._items):
            self._items = extend(self._items, vec[i32]([i32(value)] * (length - len(self._items))))

    def to_bytes(self) -> bytes:
        return bytes(memoryview(self._items))

    def extend_from(self, data: memoryview, offset: i64, growth: float) -> None:
        """Append the numbers that `to_bytes` gave, each raised by `offset`."""
        first = len(self._items)
        if first + len(data) // 4 > self._capacity:
            self._capacity = _capacity_for(first + len(data) // 4, growth)
            self._items = vec[i32](memoryview(self._items), capacity=self._capacity)
        items = extend(self._items, data.cast("i"))
        self._items = items
        if offset:
            for row in range(first, len(items)):
                items[row] += i32(offset)


@final
class ByteColumn:
    """A list of numbers below 256."""

    def __init__(self, length: i64 = 0) -> None:
        self._items = vec[u8]([u8(0)] * length)

    def __len__(self) -> i64:
        return len(self._items)

    def __getitem__(self, row: i64) -> i64:
        return i64(self._items[row])

    def __setitem__(self, row: i64, value: i64) -> None:
        self._items[row] = u8(value)

    def append(self, value: i64) -> None:
        self._items = append(self._items, u8(value))

    def resized(self, length: i64) -> "ByteColumn":
        """A copy, filled up to `length` with zeros."""
        copy = ByteColumn()
        copy._items = extend(vec[u8](memoryview(self._items), capacity=length), bytes(length - len(self._items)))
        return copy


@final
class WideColumn:
    """A list of 64-bit numbers, for hashes."""

    def __init__(self, length: i64 = 0) -> None:
        self._items = vec[i64]([0] * length)
        self._capacity: i64 = 0

    def __len__(self) -> i64:
        return len(self._items)

    def __getitem__(self, row: i64) -> i64:
        return self._items[row]

    def __setitem__(self, row: i64, value: i64) -> None:
        self._items[row] = value

    def append(self, value: i64) -> None:
        self._items = append(self._items, value)

    def to_bytes(self) -> bytes:
        return bytes(memoryview(self._items))

    def extend_from(self, data: memoryview, growth: float) -> None:
        length = len(self._items) + len(data) // 8
        if length > self._capacity:
            self._capacity = _capacity_for(length, growth)
            self._items = vec[i64](memoryview(self._items), capacity=self._capacity)
        self._items = extend(self._items, data.cast("q"))


@final
class HashTable:
    """A dictionary from hashes to numbers, with open addressing. A key must be well mixed, and above zero."""

    def __init__(self, expected: i64 = 8) -> None:
        capacity: i64 = 16
        while capacity < 2 * expected:
            capacity *= 2
        self._pairs = vec[i64]([0] * (2 * capacity))  # a key, then its value
        self._size: i64 = 0

    def _position(self, key: i64) -> i64:
        """Where the key is, or where it would go."""
        last = len(self._pairs) - 2
        position = key & last
        while self._pairs[position] != key and self._pairs[position] != 0:
            position = (position + 2) & last
        return position

    def get(self, key: i64, default: i64) -> i64:
        position = self._position(key)
        return self._pairs[position + 1] if self._pairs[position] else default

    def put(self, key: i64, value: i64) -> None:
        position = self._position(key)
        self._pairs[position + 1] = value
        if self._pairs[position] == 0:
            self._pairs[position] = key
            self._size += 1
            if 4 * self._size > len(self._pairs):
                self._double()

    def _double(self) -> None:
        old = self._pairs
        self._pairs = vec[i64]([0] * (2 * len(old)))
        for at in range(0, len(old), 2):
            if old[at]:
                position = self._position(old[at])
                self._pairs[position] = old[at]
                self._pairs[position + 1] = old[at + 1]


@final
class Sieve:
    """Says of most hashes that they were never added. It is small enough to stay in the processor's cache."""

    def __init__(self, expected: i64) -> None:
        size: i64 = 64
        while size < 2 * expected:
            size *= 2
        self._bits: Final = ByteColumn(size)
        self._last: Final[i64] = size - 1

    def add(self, key: i64) -> None:
        self._bits[key >> 32 & self._last] |= 1 << (key >> 8 & 7)

    def may_have(self, key: i64) -> bool:
        return self._bits[key >> 32 & self._last] >> (key >> 8 & 7) & 1 != 0


@final
class Lists:
    """One growing list of numbers for each owner, linked through shared columns. The newest item comes first.

    Walk one with `link = lists.first(owner)`, `lists.value(link)` and `link = lists.next(link)`, until NONE.
    """

    def __init__(self, owners: i64) -> None:
        self._first = Column(owners, NONE)
        self._links = Column()  # a value, then the next link

    def add(self, owner: i64, value: i64) -> None:
        self._links.append(value)
        self._links.append(self._first[owner])
        self._first[owner] = len(self._links) - 2

    def first(self, owner: i64) -> i64:
        return self._first[owner]

    def value(self, link: i64) -> i64:
        return self._links[link]

    def next(self, link: i64) -> i64:
        return self._links[link + 1]

"""Names as 63-bit hashes, which mean the same in every jar's summary with no table of names to share."""

from typing import Final

from librt.strings import read_i64_le
from mypy_extensions import i64

# Every product is masked, so that Python's unbounded numbers give what compiled code gives.
_63_BITS: Final = 0x7FFF_FFFF_FFFF_FFFF
_MULTIPLIER: Final = 0x2545_F491_4F6C_DD1D
_NAME_BITS: Final = 0x7FFF_FFFF_0000_0000
_OVERLOAD_BITS: Final = 0xFFFF_FFFF


def mix(hash_: i64, value: i64) -> i64:
    """A hash of both, above zero."""
    product = ((hash_ ^ value) * _MULTIPLIER) & _63_BITS
    return (product ^ (product >> 31)) | 1


def pair(first: i64, second: i64) -> i64:
    """A hash of two numbers that need not be hashes themselves."""
    return mix(mix(_MULTIPLIER, first), second)


def hash_bytes(data: bytes, start: i64, end: i64) -> i64:
    hash_ = mix(_MULTIPLIER, end - start)
    if end - start < 8:
        word: i64 = 0
        for at in range(start, end):
            word = word << 8 | data[at]
        return mix(hash_, word)
    at = start
    while at < end - 8:
        hash_ = mix(hash_, read_i64_le(data, at))
        at += 8
    return mix(hash_, read_i64_le(data, end - 8))


def hash_text(text: str) -> i64:
    data = text.encode("utf-8", "surrogatepass")
    return hash_bytes(data, 0, len(data))


def combine(name: i64, descriptor: i64) -> i64:
    """A member's signature. Its upper half comes from the name alone, so that a member can be found by name."""
    return (name & _NAME_BITS) | (mix(name * 3 & _63_BITS, descriptor) & _OVERLOAD_BITS)


def signature_of(name: str, descriptor: str) -> i64:
    return combine(hash_text(name), hash_text(descriptor))


def is_named(signature: i64, name: i64) -> bool:
    return (signature ^ name) & _NAME_BITS == 0

"""Class files from which `jlink --compress 1` has moved the strings into the image's own table."""

import io
import re
from collections.abc import Callable

Strings = Callable[[int], bytes]

_UTF8, _LONG, _DOUBLE = 1, 5, 6
_SHARED_STRING, _SHARED_DESCRIPTOR = 23, 25
# JVMS 4.4: the bytes that follow the tag of each other constant.
_INFO_SIZE = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}


def unshare(data: bytes, string: Strings) -> bytes:
    """Raises LookupError or OverflowError if it is damaged."""
    source = io.BytesIO(data)
    parts = [source.read(10)]  # up to and with constant_pool_count
    slots = int.from_bytes(parts[0][8:]) - 1
    while slots > 0:
        tag = source.read(1)[0]
        slots -= 2 if tag in (_LONG, _DOUBLE) else 1
        if tag == _SHARED_STRING:
            text = string(_number(source))
        elif tag == _SHARED_DESCRIPTOR:
            shape = string(_number(source))
            text = _descriptor(shape, io.BytesIO(source.read(_number(source))), string)
        elif tag == _UTF8:
            text = source.read(int.from_bytes(source.read(2)))
        else:
            parts.append(bytes([tag]) + source.read(_INFO_SIZE[tag]))
            continue
        parts.append(bytes([_UTF8]) + len(text).to_bytes(2) + text)
    return b"".join(parts) + source.read()


def _descriptor(shape: bytes, names: io.BytesIO, string: Strings) -> bytes:
    """The shape has a bare `L` for each class, and `names` has its package and simple name."""

    def class_type(_: re.Match[bytes]) -> bytes:
        package, simple = string(_number(names)), string(_number(names))
        return b"L" + (package and package + b"/") + simple

    return re.sub(b"L", class_type, shape)


def _number(source: io.BytesIO) -> int:
    first = source.read(1)[0]
    value, length = (first & 0x1F, first >> 5 & 3) if first & 0x80 else (first, 4)
    return int.from_bytes(bytes([value]) + source.read(max(0, length - 1)))

"""A class file with no code, to stand in for one that cannot be read."""

import struct
from collections.abc import Sequence

from cpscan.core.classfile import MAGIC, OBJECT, PUBLIC


def stub_class(name: str, methods: Sequence[tuple[str, str]] = ()) -> bytes:
    """A public class with public methods of these names and descriptors."""
    texts = [text.encode() for text in (name, OBJECT, *(part for method in methods for part in method))]
    pool = b"\7\0\3\7\0\4" + b"".join(b"\1" + len(text).to_bytes(2) + text for text in texts)
    header = struct.pack(">6H", PUBLIC, 1, 0 if name == OBJECT else 2, 0, 0, len(methods))
    table = b"".join(struct.pack(">4H", PUBLIC, 5 + 2 * n, 6 + 2 * n, 0) for n in range(len(methods)))
    return struct.pack(">IHHH", MAGIC, 0, 45, len(texts) + 3) + pool + header + table + b"\0\0"

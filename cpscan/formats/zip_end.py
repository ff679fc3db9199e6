"""The records at the end of a zip, which say where its central directory is (APPNOTE.TXT 4.3.14 to 4.3.16)."""

import struct
from typing import NamedTuple

from cpscan.formats.source import Source
from cpscan.formats.zip_directory import HEADER_SIZE
from cpscan.formats.zip_flaws import Flaw
from cpscan.model.errors import FormatError

CENTRAL_SIGNATURE = b"PK\1\2"
_LOCAL_SIGNATURE = b"PK\3\4"
_END = struct.Struct("<10xHIIH")  # the directory's count, size and offset; the comment's length
_ZIP64_END = struct.Struct("<4s28xQQQ4s4xQ4x")  # the same three, then the locator with this record's offset
_IN_ZIP64 = (0xFFFF, 0xFFFFFFFF, 0xFFFFFFFF)
_LONGEST_COMMENT = 0xFFFF
_IMPOSTORS = {b"version https://git-lfs": "a Git LFS pointer", b"<": "an HTML or XML page", b"PK": "cut short"}


class End(NamedTuple):
    position: int  # in the file; the directory ends here
    members: int
    directory_size: int
    directory_offset: int
    flaws: tuple[Flaw, ...] = ()

    @property
    def directory_start(self) -> int:
        return self.position - self.directory_size

    @property
    def base(self) -> int:
        """The length of whatever precedes the archive, such as a launch script."""
        return self.directory_start - self.directory_offset


def find_end(source: Source) -> End:
    for reach in (1024, _LONGEST_COMMENT + _END.size):
        start = max(0, source.size - reach)
        tail = source.read(start, reach)
        at = len(tail) - _END.size + 4
        while at >= 4 and (at := tail.rfind(b"PK\5\6", 0, at)) >= 0:
            members, size, offset, comment_length = _END.unpack_from(tail, at)
            end = End(start + at, members, size, offset)
            if b"PK\6\7" in tail[max(0, at - 20) : at] or at < 20:
                end = _with_zip64(end, source)
            is_last = at + _END.size + comment_length == len(tail)
            if end.base >= 0 and (is_last or _points_at_headers(end, source)):
                too_many = end.members > end.directory_size // HEADER_SIZE
                return end._replace(flaws=(*end.flaws, Flaw.COUNT_TOO_LARGE)) if too_many else end
    raise FormatError(_what_it_is(source))


def _with_zip64(end: End, source: Source) -> End:
    position = end.position - _ZIP64_END.size
    data = source.read(position, _ZIP64_END.size) if position >= 0 else b""
    signature, *values, locator_signature, stated_position = _ZIP64_END.unpack(data.ljust(_ZIP64_END.size))
    if (signature, locator_signature) != (b"PK\6\6", b"PK\6\7"):
        return end
    narrow = (end.members, end.directory_size, end.directory_offset)
    flaws = []
    if stated_position != position:
        flaws.append(Flaw.ZIP64_END_MISPLACED)
    if any(short not in (value, marker) for short, value, marker in zip(narrow, values, _IN_ZIP64)):
        flaws.append(Flaw.ZIP64_END_MISMATCHED)
    if not any(short == marker for short, marker in zip(narrow, _IN_ZIP64)):
        flaws.append(Flaw.ZIP64_END_UNANNOUNCED)
    members, size, offset = values
    return End(position, members, size, offset, tuple(flaws))


def _points_at_headers(end: End, source: Source) -> bool:
    """Tells an end record that padding follows from bytes that only look like one."""
    return source.read(end.directory_start, 4) == CENTRAL_SIGNATURE and source.read(end.base, 4) == _LOCAL_SIGNATURE


def _what_it_is(source: Source) -> str:
    head = source.read(0, 256).lstrip(b"\xef\xbb\xbf \r\n\t")
    if not head:
        return "the file is empty"
    return "not a zip archive" + "".join(f": it is {x}" for magic, x in _IMPOSTORS.items() if head.startswith(magic))

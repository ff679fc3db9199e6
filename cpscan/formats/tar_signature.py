"""Tells a tar file by its first bytes, without the modules that it takes to read one."""

from typing import Literal

from cpscan.formats.source import Source

_USTAR, _USTAR_AT = b"ustar", 257


def compression_of(source: Source) -> Literal["gzip", "zstd"] | None:
    head = source.read(0, 4)
    if head.startswith(b"\x1f\x8b"):
        return "gzip"
    return "zstd" if head == b"\x28\xb5\x2f\xfd" else None


def may_be_tar(source: Source) -> bool:
    return compression_of(source) is not None or source.read(_USTAR_AT, len(_USTAR)) == _USTAR

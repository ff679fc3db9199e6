"""The descriptors that a merge must join."""

from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from cpscan.inputs.shading.patterns import matches_any

Format = Literal["services", "lines", "properties", "log4j", "plexus", "groovy"]


class Descriptor(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    names: tuple[str, ...]
    reader: str
    format: Format


def descriptor_of(resource: str) -> Descriptor | None:
    if "/" in resource and not resource.startswith("META-INF/"):
        return None
    return next((x for x in _descriptors() if matches_any(x.names, resource)), None)


def entries_in(data: bytes) -> set[bytes]:
    """The lines that are no comment."""
    lines = (line.strip() for line in data.splitlines())
    return {line for line in lines if line and not line.startswith((b"#", b"//"))}


@cache
def _descriptors() -> list[Descriptor]:
    table = Path(__file__).with_suffix(".toml").read_bytes()
    return msgspec.toml.decode(table, type=dict[str, list[Descriptor]])["descriptor"]

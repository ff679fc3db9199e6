"""The name of a published artifact."""

from msgspec import Struct


class Coordinate(Struct, frozen=True, order=True):
    """`group` is empty where only a file name tells of the artifact."""

    group: str
    artifact: str
    version: str
    classifier: str = ""

    def __str__(self) -> str:
        return f"{self.module}:{self.version}" + (f":{self.classifier}" if self.classifier else "")

    @property
    def module(self) -> str:
        return f"{self.group}:{self.artifact}"

"""What every reader of an input needs at hand."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from cpscan.formats.archive import Archive, Archives
from cpscan.formats.manifest import Attributes, read_manifest
from cpscan.inputs.installed_jdks import home_on_path, homes_beside
from cpscan.inputs.paths import real_path
from cpscan.model.errors import FormatError, InputError
from cpscan.model.request import Request


@dataclass(frozen=True)
class Context:
    request: Request
    archives: Archives
    release_of: Callable[[str], int]

    def archive(self, path: str) -> Archive | None:
        """None for what the JVM would not open. The scanner reports why."""
        try:
            return self.archives.open(path)
        except (OSError, FormatError):
            return None

    def manifest(self, path: str) -> Attributes:
        archive = self.archive(path)
        return main_attributes(archive.manifest_bytes) if archive else {}

    def target(self, preferred: str | None = None, release: int | None = None) -> tuple[str | None, int | None]:
        """The JDK and its release. The arguments are what the input itself names, which the options override."""
        if self.request.java_home:
            return self._named_jdk(real_path(self.request.java_home))
        wanted = release if self.request.release is None else self.request.release
        for home in map(real_path, self._candidates(preferred, wanted)):
            try:
                found = self.release_of(home)
            except InputError:
                continue
            if wanted in (None, found):
                return home, found
        return None, wanted

    def _named_jdk(self, home: str) -> tuple[str, int]:
        found, wanted = self.release_of(home), self.request.release
        if wanted not in (None, found):
            raise InputError(f"--release {wanted} contradicts --java-home: {home} is Java {found}. Give one of the two")
        return home, found

    def _candidates(self, preferred: str | None, wanted: int | None) -> Iterator[str]:
        """A JDK that nothing names counts only if it is of a release that something names."""
        yield from self._named_homes(preferred)
        if wanted is not None:
            for home in self._named_homes(preferred):
                yield from homes_beside(real_path(home))

    def _named_homes(self, preferred: str | None) -> Iterator[str]:
        yield from filter(None, [preferred, os.environ.get("JAVA_HOME")])
        if self._home_on_path:
            yield self._home_on_path

    @cached_property
    def _home_on_path(self) -> str | None:
        return home_on_path()


def main_attributes(read: Callable[[], bytes | None]) -> Attributes:
    """A manifest's main section; empty if it is absent or malformed."""
    try:
        attributes = read_manifest(read() or b"", main_only=True)[0]
    except FormatError:
        return {}
    return {name: value.strip() for name, value in attributes.items()}

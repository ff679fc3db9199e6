"""What every reader of an input needs at hand."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from cpscan.formats.archive import Archive, Archives
from cpscan.formats.manifest import Attributes, read_manifest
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
        wanted = self.request.release or (None if self.request.java_home else release)
        for home in [self.request.java_home] if self.request.java_home else _candidates(preferred):
            try:
                found = self.release_of(real_path(home))
            except InputError:
                if self.request.java_home:
                    raise
                continue
            if wanted in (None, found):
                return real_path(home), found
        return None, wanted


def main_attributes(read: Callable[[], bytes | None]) -> Attributes:
    """A manifest's main section; empty if it is absent or malformed."""
    try:
        attributes = read_manifest(read() or b"", main_only=True)[0]
    except FormatError:
        return {}
    return {name: value.strip() for name, value in attributes.items()}


def home_of(java: str) -> str:
    return os.path.dirname(os.path.dirname(real_path(java)))


def _candidates(preferred: str | None) -> Iterator[str]:
    yield from filter(None, [preferred, os.environ.get("JAVA_HOME")])
    if java := shutil.which("java"):
        yield home_of(java)

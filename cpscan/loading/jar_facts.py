"""What a jar's META-INF means to a class loader: further entries, versions, seals and signers."""

import ntpath
import os
import posixpath
import re
from functools import cached_property
from urllib.parse import unquote

from cpscan.formats import files, signature
from cpscan.formats.archive import Archive
from cpscan.formats.manifest import Attributes, read_manifest
from cpscan.model.errors import FormatError

_INDEX = "META-INF/INDEX.LIST"
_LAST_WITH_INDEX = 17
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*):")
_KNOWN_SCHEMES = ("file", "http", "https", "ftp", "jar", "jrt", "mailto")
_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:)")
_BLOCK = re.compile(r"(?i)(META-INF/[^/]+)\.(RSA|DSA|EC)")


class JarFacts:
    """Raises FormatError if the JVM drops the whole jar for its manifest."""

    def __init__(self, archive: Archive, release: int) -> None:
        self._archive, self._release = archive, release
        self._manifest = archive.manifest_bytes() or b""
        lower = self._manifest.lower()
        self.class_path: list[str] = []
        self.multi_release = False
        try:
            if (b"class-path: " if release > 8 else b"class-path") in lower:
                main, _ = read_manifest(self._manifest, release)
                self.class_path = [url for url in re.split(r"[ \t\n\r\f]", main.get("class-path", "")) if url]
            if release > 8 and b"multi-release: true" in lower:
                main, _ = read_manifest(self._manifest, release, main_only=True)
                self.multi_release = main.get("multi-release", "").lower() == "true"
        except FormatError as error:
            raise FormatError(f"its manifest is malformed ({error})") from error
        for url in self.class_path:
            if (scheme := _SCHEME.match(url)) and scheme[1].lower() not in _KNOWN_SCHEMES:
                raise FormatError(f"its manifest's Class-Path has {url}, which is no URL")
        self.index = self._read_index()

    def _read_index(self) -> dict[str, set[str]] | None:
        """The packages of each jar that INDEX.LIST names, where the JVM obeys it."""
        if self._release > _LAST_WITH_INDEX or _INDEX not in self._archive.meta_names:
            return None
        jars: dict[str, set[str]] = {}
        packages: set[str] = set()
        for line in self._archive.read(_INDEX).decode(errors="replace").splitlines():
            if line.endswith(".jar"):
                packages = jars.setdefault(line, set())
            elif line:
                packages.add(line)
        return jars

    @cached_property
    def _parsed(self) -> tuple[Attributes, dict[str, Attributes]] | FormatError:
        try:
            return read_manifest(self._manifest, self._release)
        except FormatError as error:
            return error

    @property
    def malformed(self) -> str | None:
        """Why the manifest cannot be read, which fails every class in a package."""
        return str(self._parsed) if isinstance(self._parsed, FormatError) else None

    def seals(self, package: str) -> bool:
        if isinstance(self._parsed, FormatError):
            return False
        main, sections = self._parsed
        return sections.get(f"{package}/", {}).get("sealed", main.get("sealed", "")).lower() == "true"

    @cached_property
    def _signatures(self) -> list[tuple[bytes, bytes]]:
        names = {name.upper(): name for name in self._archive.meta_names}
        pairs = [(f"{block[1]}.SF", name) for name in names if (block := _BLOCK.fullmatch(name))]
        try:
            read = [(self._archive.read(names[a]), self._archive.read(names[b])) for a, b in pairs if a in names]
        except FormatError:
            return []
        return [pair for pair in read if not signature.is_disabled(*pair)]

    @property
    def is_signed(self) -> bool:
        return bool(self._signatures)

    def signers(self, member: str) -> frozenset[bytes]:
        if isinstance(self._parsed, FormatError) or member not in self._parsed[1]:
            return frozenset()
        return self._signers

    def is_altered(self, member: str, data: bytes) -> bool:
        """Whether a signed member has changed since it was signed."""
        if not self._signatures or isinstance(self._parsed, FormatError):
            return False
        return not signature.fits(self._parsed[1].get(member, {}), data)

    @cached_property
    def _signers(self) -> frozenset[bytes]:
        return frozenset(signature.signer_of(block) for _, block in self._signatures)

    @cached_property
    def stale_signature(self) -> bool:
        try:
            return not all(signature.fits_manifest(file, self._manifest) for file, _ in self._signatures)
        except FormatError:
            return False


def resolve_url(jar: str, url: str, *, windows: bool = os.name == "nt") -> str | None:
    """The path that a manifest's URL names, ending in a slash if it is a folder; None if it is no local file."""
    if root := files.root_of(jar):
        named = resolve_url(jar[len(root) :].replace(os.sep, "/"), url, windows=False)
        return named and root + named
    url = url.partition("#")[0]
    if scheme := _SCHEME.match(url):
        if scheme[1].lower() != "file":
            return None
        url = url[scheme.end() :]
    if url.startswith("//"):
        host, slash, rest = url[2:].partition("/")
        if host in ("", "localhost"):
            url = slash + rest
        elif not windows:  # there it is a share: \\host\rest
            return None
    if not url:
        return jar
    flavour = ntpath if windows else posixpath
    name = _SLASH_BEFORE_DRIVE.sub("", unquote(url)) if windows else unquote(url)
    path: str = flavour.normpath(flavour.join(flavour.dirname(jar), name))
    return path.rstrip("/") + "/" if url.rpartition("/")[2] in ("", ".", "..") else path

"""Zip archives, read from the central directory as java.util.zip.ZipFile reads them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import repeat

import deflate
from librt.vecs import vec
from mypy_extensions import i64, u8

from cpscan.formats import files, limits
from cpscan.formats.image_files import ImageFiles
from cpscan.formats.manifest import MANIFEST
from cpscan.formats.source import Memory, Slice, Source
from cpscan.formats.zip_directory import DAMAGED, DEFLATED, Directory
from cpscan.formats.zip_end import CENTRAL_SIGNATURE, find_end
from cpscan.formats.zip_members import MemberReader
from cpscan.model.errors import FormatError, LimitError
from cpscan.model.launch import NESTED

_READ_AHEAD = 256 << 10
_WORTH_READING_AHEAD = 32  # members


class Archive:
    """A member's place in the directory is its row. Raises FormatError where no JVM would open the archive."""

    def __init__(self, source: Source, path: str) -> None:
        self.source, self.path = source, path
        end = find_end(source)
        if (size := end.directory_size) > limits.DIRECTORY_SIZE:
            if source.read(end.directory_start, 4) != CENTRAL_SIGNATURE:
                raise FormatError(DAMAGED)
            raise LimitError(f"{path} has a directory of {size:,} bytes; the limit is {limits.DIRECTORY_SIZE:,}")
        data = source.read(end.directory_start, size)
        self.directory = Directory(data, end.base, path)
        self.directory_checksum = deflate.crc32(data)
        self._flaws = dict.fromkeys(end.flaws, "") | self.directory.flaws
        total = self.directory.unpacked_size(source.size)
        if total > max(limits.INFLATED_SIZE, limits.INFLATION * source.size):
            raise LimitError(
                f"{path} unpacks to {total:,} bytes; "
                f"past {limits.INFLATED_SIZE:,} the limit is {limits.INFLATION} times its own size"
            )

    def __reduce__(self) -> tuple[object, ...]:
        """A worker that is spawned reads the directory again, which is quicker than sending it."""
        return Archive, (self.source, self.path)

    def refusal(self, release: int) -> str | None:
        """Why the ZipFile of this Java release does not open it, if it does not."""
        for flaw, member in self._flaws.items():
            if release in flaw.releases:
                return f"Java {release} refuses it, since {flaw.message.format(member[:200])}"
        return None

    @property
    def size(self) -> vec[i64]:
        """Of each member, unpacked; negative where its bytes cannot give what the directory states."""
        return self.directory.uncompressed_size

    @property
    def method(self) -> vec[u8]:
        return self.directory.compression_method

    @cached_property
    def names(self) -> list[str]:
        return self.directory.listing.names()

    @cached_property
    def rows(self) -> dict[str, int]:
        """Of two members with one name, the last wins."""
        return dict(zip(self.names, range(len(self.names))))

    @cached_property
    def meta_names(self) -> list[str]:
        """The members under META-INF, in any letter case."""
        return list(self.directory.meta_rows)

    def manifest_bytes(self) -> bytes | None:
        meta_rows = self.directory.meta_rows
        rows = [row for name, row in meta_rows.items() if len(name) == len(MANIFEST) and name.upper() == MANIFEST]
        return self.reader().read(max(rows), limits.LISTING_SIZE, False) if rows else None

    def read(self, name: str) -> bytes:
        # Most archives are asked for nothing outside META-INF, so `rows` is not built for that.
        meta_rows = self.directory.meta_rows
        return self.read_row(meta_rows[name] if name in meta_rows else self.rows[name])

    def read_row(self, row: int) -> bytes:
        name = self.directory.listing.name(row)
        is_listing = "META-INF/services/" in name or name == "META-INF/INDEX.LIST"
        return self.reader().read(row, limits.LISTING_SIZE if is_listing else limits.MEMBER_SIZE, False)

    def read_rows(
        self, rows: Sequence[int], limit: int = limits.MEMBER_SIZE, *, verify: bool = False
    ) -> Iterator[bytes | FormatError]:
        """Each member's bytes, or what is wrong with it."""
        return map(self.reader(len(rows)).read_or_error, rows, repeat(limit), repeat(verify))

    def reader(self, members: int = 1) -> MemberReader:
        """For reading about so many members."""
        read_ahead = _READ_AHEAD if members >= _WORTH_READING_AHEAD else 0
        return MemberReader(self.source, self.directory, self.path, read_ahead)

    def nested(self, name: str) -> "Archive":
        path, row = f"{self.path}{NESTED}{name}", self.rows[name]
        if files.as_seen(path).count(NESTED) > limits.NESTING:
            raise LimitError(f"{path} is nested more than {limits.NESTING} deep")
        if self.method[row] == DEFLATED:
            data = self.reader().read(row, limits.NESTED_ARCHIVE_SIZE, False)
            return Archive(Memory(data, self.source.stamp), path)
        return Archive(Slice(self.source, self.reader().data_start(row), self.directory.compressed_size[row]), path)


def split_nested(path: str) -> tuple[str, str]:
    """The archive and the member that a path names. The first is empty if the path lies in no archive."""
    outer, _, name = path.rpartition(NESTED)
    return (outer, name) if NESTED in files.as_seen(path) else ("", path)


class Archives:
    """Opens each archive once, nested ones too. Raises OSError for one that is absent or unreadable."""

    def __init__(self) -> None:
        self._open: dict[str, Archive] = {}
        self._images: list[ImageFiles] = []

    def mount(self, root: str, image: ImageFiles) -> None:
        """The image's files can be reached by path for as long as these archives are in use."""
        self._images.append(image)
        files.mount(root, image)

    def open(self, path: str) -> Archive:
        if path not in self._open:
            outer, name = split_nested(path)
            try:
                self._open[path] = Archive(files.open_file(path), path)
            except (FileNotFoundError, NotADirectoryError):
                if not outer or name not in self.open(outer).rows:
                    raise
                self._open[path] = self.open(outer).nested(name)
        return self._open[path]

"""Files by name, whether in a folder or in an archive."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence


class Tree(ABC):
    """Files are named as in a zip: relative to the root, with slashes. A folder's name ends in a slash."""

    path: str

    @property
    @abstractmethod
    def files(self) -> Sequence[str]:
        """Every file at any depth, in the order of the zip or of the file system."""

    @property
    def unreadable(self) -> Mapping[str, str]:
        """What `files` had to leave out, with the reason."""
        return {}

    @abstractmethod
    def under(self, folder: str) -> "Tree":
        """The tree in one of its folders; an empty one if there is no such folder."""

    @abstractmethod
    def has(self, name: str) -> bool: ...

    @abstractmethod
    def read(self, name: str) -> bytes:
        """Raises FormatError if the file is absent or cannot be read."""

    @abstractmethod
    def digest(self) -> str:
        """Two trees with one digest hold the same files."""

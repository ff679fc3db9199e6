"""A folder and an archive of the same files are the same tree."""

import os
import sys

import pytest

from cpscan.formats.archive import Archive
from cpscan.formats.archive_tree import ArchiveTree
from cpscan.formats.folder_tree import FolderTree
from cpscan.formats.source import Memory
from cpscan.model.errors import FormatError
from tests.inputs.making import write, zipped

FILES = {"a.txt": b"a", "lib/B.class": b"b", "lib/deep/c.txt": b"", "library.txt": b"d"}


@pytest.fixture(params=["folder", "archive"])
def tree(request, tmp_path):
    if request.param == "archive":
        return ArchiveTree(Archive(Memory(zipped(FILES)), "a.jar"))
    for name, data in FILES.items():
        write(tmp_path / name, data)
    return FolderTree(str(tmp_path))


def test_listing_and_reading(tree):
    assert {name: tree.read(name) for name in tree.files} == FILES
    assert sorted(tree.under("lib/").files) == ["B.class", "deep/c.txt"]
    assert tree.under("lib/").read("B.class") == b"b"
    assert list(map(tree.has, ["a.txt", "lib/", "lib/deep/", "deep/"])) == [True, True, True, False]


def test_what_is_absent(tree):
    assert (tree.under("absent/").files, tree.under("absent/").unreadable) == ([], {})
    with pytest.raises(FormatError, match=r"absent\.txt"):
        tree.read("absent.txt")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc")
def test_a_folder_is_listed_by_the_path_given(tmp_path):
    """The real path of a link in /proc may name another folder, or none, as for a process in a container."""
    deep = write(tmp_path / "classes/A.class").parent
    (tmp_path / "gone").mkdir()
    descriptor = os.open(tmp_path / "gone", os.O_RDONLY)
    try:
        (tmp_path / "gone").rmdir()
        deep.rename(tmp_path / "gone (deleted)")  # what the link now reads
        assert FolderTree(f"/proc/self/fd/{descriptor}").files == []
    finally:
        os.close(descriptor)

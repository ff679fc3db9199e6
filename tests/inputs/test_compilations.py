"""Whether a module's classes are there, and as new as its sources."""

import os

import pytest

from cpscan.inputs.builds.outputs import Compilation, compilation_gaps
from tests.inputs.making import write


@pytest.mark.parametrize(
    ("files_oldest_first", "kinds"),
    [
        ([], []),
        (["src/notes.txt", "src/p/package-info.java"], []),
        (["src/p/A.java"], ["not-built"]),
        (["src/p/A.kt", "classes/copied.properties"], ["not-built"]),
        (["src/p/A.java", "classes/p/A.class"], []),
        (["src/p/A.java", "app.jar"], []),
        (["classes/p/A.class", "src/p/A.java"], ["stale-classes"]),
        (["classes/p/A.class", "src/notes.txt"], []),
        (["classes/p/A.class", "src/p/B.java", "classes/p/B.class"], []),
    ],
)
def test_gaps_of_a_compilation(files_oldest_first, kinds):
    for time, file in enumerate(files_oldest_first):
        os.utime(write(file), (time, time))
    gaps = compilation_gaps([Compilation(["src"], ["classes", "app.jar"])], "make")
    assert [gap.kind for gap in gaps] == kinds
    assert all(gap.entries == ("classes",) and "run `make`" in gap.message for gap in gaps)


@pytest.mark.parametrize(("edited", "kinds"), [(-60, []), (60, ["stale-classes"])])
def test_classes_unpacked_from_a_reproducible_jar_are_as_new_as_their_unpacking(edited, kinds):
    unpacked = write("classes/p/A.class")
    now, february_1980 = unpacked.stat().st_mtime, 318_211_200
    os.utime(unpacked, (february_1980, february_1980))
    os.utime(write("src/p/A.java"), (now + edited, now + edited))
    assert [gap.kind for gap in compilation_gaps([Compilation(["src"], ["classes"])], "make")] == kinds

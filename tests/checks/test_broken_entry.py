import pytest

from cpscan.checks import broken_entry
from cpscan.model.flaws import DamagedClasses, MalformedManifest, SkippedEntry, UnreadablePaths
from tests.checks.models import jar


@pytest.mark.parametrize(
    ("kind", "fix"),
    [
        ("absent", "correct the path, or take it off the classpath"),
        ("unreadable", "check its permissions and links"),
        ("malformed", "fetch or build it again"),
    ],
)
def test_the_fix_goes_by_the_kind_and_not_by_the_words(kind, fix):
    (finding,) = broken_entry.check([SkippedEntry(path="/a.jar", kind=kind, problem="it cannot be read")], [], [])
    assert (finding.kind, finding.message, finding.fix) == ("broken", "a.jar is skipped: it cannot be read", fix)


def test_an_absent_build_output_is_only_unbuilt():
    skipped = SkippedEntry(path="/m/target/classes", kind="absent", problem="gone", build_output=True)
    (finding,) = broken_entry.check([skipped], [], [])
    assert (finding.kind, finding.message) == ("unbuilt", "m/target/classes is skipped: gone")


def test_a_pom_that_maven_puts_on_the_classpath_is_not_broken():
    skipped = [SkippedEntry(path=x, kind="malformed", problem="XML") for x in ("/r/all-1.pom", "/r/all-1.jar")]
    assert [finding.entries for finding in broken_entry.check(skipped, [], [])] == [("/r/all-1.jar",)]


def test_what_one_manifest_names_in_vain_is_one_finding():
    app = jar("app.jar")
    skipped = [SkippedEntry(path=x, kind="absent", problem="", named_by=app, listed=False) for x in ("/a", "/b")]
    (finding,) = broken_entry.check(skipped, [], [])
    assert (finding.kind, finding.entries) == ("dangling", ("/lib/app.jar", "/a", "/b"))


def test_flaws_within_an_entry_and_changed_files():
    entry = jar("a.jar")
    flaws = [
        MalformedManifest(entry, "line 2"),
        UnreadablePaths(entry, ("p/",)),
        DamagedClasses(entry, ("p/A",), "cut"),
    ]
    assert [(x.kind, x.message, x.classes) for x in broken_entry.check([], flaws, ["/b.jar"])] == [
        ("broken", "a.jar has a malformed manifest: line 2", ()),
        ("broken", "a.jar has paths that cannot be read: p/", ()),
        ("broken", "a.jar has 1 damaged class: cut", ("p.A",)),
        ("changed", "b.jar has changed since the JVM started", ()),
    ]

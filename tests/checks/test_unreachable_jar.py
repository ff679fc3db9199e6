from cpscan.checks import unreachable_jar
from cpscan.model.flaws import MisplacedJar
from cpscan.model.overlaps import Shadowing, Shadows
from tests.checks.models import jar, removals


def hiding(winner, hidden, *redundant):
    return Shadows((Shadowing(winner, (hidden,), ("p/A",)),), {hidden: hidden.class_count}, frozenset(redundant))


def test_a_jar_that_adds_no_class_is_reported_once():
    winner, hidden = jar("a.jar"), jar("b.jar")
    (finding,) = unreachable_jar.check([], hiding(winner, hidden, hidden), [hidden])
    assert (finding.kind, finding.message) == ("shadowed", "b.jar (2 kB) adds no class to those of a.jar")


def test_of_two_jars_that_make_each_other_redundant_the_loser_is_named():
    winner, hidden = jar("a.jar", unordered="lib/*"), jar("b.jar", unordered="lib/*")
    (finding,) = unreachable_jar.check([], hiding(winner, hidden, winner, hidden), [])
    assert (removals(finding), finding.order_guaranteed) == (["b.jar"], False)


def test_another_classifier_is_not_redundant():
    native = jar("a-linux.jar", "g:a:1:linux")
    assert list(unreachable_jar.check([], hiding(jar("a.jar", "g:a:1"), native, native), [])) == []


def test_only_libraries_are_called_unreferenced():
    (finding,) = unreachable_jar.check([], Shadows(), [jar("classes", own=True), jar("b.jar")])
    assert (finding.kind, finding.message) == ("unreferenced", "no entry point reaches b.jar (2 kB)")


def test_a_misplaced_jar_has_its_reason():
    jars = [MisplacedJar("/lib/a.jar", "in-folder", "lib", 3000), MisplacedJar("/x.war!/b.jar", "by-layout", "why")]
    assert [finding.message for finding in unreachable_jar.check(jars, Shadows(), [])] == [
        "no loader looks in a.jar (3 kB): a folder on a path does not serve the jars in it; write lib/*",
        "no loader looks in b.jar: why",
    ]

from cpscan.checks import shadowed_resource
from cpscan.model.overlaps import DifferingResources
from tests.checks.models import jar

NAMES = "log.xml", "notes.txt"


def test_the_message_names_the_resources_that_are_read():
    entries = jar("a.jar", unordered="lib/*"), jar("b.jar", unordered="lib/*")
    (finding,) = shadowed_resource.check([DifferingResources(entries, NAMES, read=("log.xml",))])
    assert (finding.kind, finding.message) == ("read", "a.jar hides 2 differing resources in b.jar: log.xml")
    assert (finding.resources, finding.order_guaranteed) == (NAMES, False)


def test_resources_that_nothing_reads_are_of_another_kind():
    (finding,) = shadowed_resource.check([DifferingResources((jar("a.jar"), jar("b.jar")), NAMES)])
    assert (finding.kind, finding.why) == ("other", "No code is seen to read them by name.")


def kind_of(*entries):
    (finding,) = shadowed_resource.check([DifferingResources(entries, NAMES, read=NAMES)])
    return finding.kind


def test_copies_within_one_release_are_intended():
    assert kind_of(jar("a.jar", "g:a:1"), jar("b.jar", "g:b:1")) == "intended"
    assert kind_of(jar("a.jar", "g:a:1"), jar("b.jar", "g:b:2")) == "read"


def test_own_copy_is_intended_only_where_it_wins_over_libraries():
    assert kind_of(jar("classes", own=True), jar("b.jar")) == "intended"
    assert kind_of(jar("b.jar"), jar("classes", own=True)) == "read"
    assert kind_of(jar("classes", own=True), jar("module", own=True)) == "read"

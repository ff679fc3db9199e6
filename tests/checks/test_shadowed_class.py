import pytest

from cpscan.checks import shadowed_class
from cpscan.model.finding import Difference
from cpscan.model.knowledge import Knowledge, Rivals
from cpscan.model.overlaps import Shadowing, Shadows
from tests.checks.models import jar, removals


def finding_for(winner, hidden, likeness="other API", *, unserved=(), rivals=(), redundant=()):
    shadowing = Shadowing(winner, (hidden,), ("p/A",), unserved)
    shadows = Shadows((shadowing,), {hidden: 1}, frozenset(redundant))
    (finding,) = shadowed_class.check(shadows, {shadowing: [Difference("p.A", likeness)]}, Knowledge(rivals=rivals))
    return finding


def test_a_differing_copy_is_shown_with_the_order():
    finding = finding_for(jar("a.jar"), jar("b.jar", position=12))
    assert (finding.kind, finding.message) == ("differs", "a.jar hides 1 class in b.jar (1 with other API)")
    assert finding.details == (("loads", "a.jar (app, 1st)"), ("hides", "b.jar (app, 12th)"))
    assert (finding.classes, finding.order_guaranteed) == (("p.A",), True)


@pytest.mark.parametrize("likeness", ["identical", "equivalent"])
def test_copies_that_behave_alike_are_the_same(likeness):
    finding = finding_for(jar("a.jar"), jar("b.jar"), likeness)
    assert (finding.kind, finding.differences) == ("same", ())


def test_jars_of_one_wildcard_have_no_guaranteed_order():
    finding = finding_for(jar("a.jar", unordered="lib/*"), jar("b.jar", unordered="lib/*"))
    assert not finding.order_guaranteed
    assert finding.details[0] == ("loads", "a.jar (app)")


def test_own_code_and_module_patches_override_on_purpose():
    own = finding_for(jar("classes", own=True), jar("b.jar"))
    assert (own.kind, own.remedies) == ("overridden", ())
    assert finding_for(jar("patch.jar", module="m"), jar("m.jar", module="m")).kind == "overridden"


def test_a_jdk_module_owns_the_whole_package():
    module, api = jar("jrt:/java.xml", jdk=True, java_release=17), jar("xml-apis.jar")
    finding = finding_for(module, api, "identical", unserved=("p/B",), redundant=[api])
    assert finding.message.endswith("(1 identical), and owns the package of 1 more, which cannot load")
    assert finding.details[0] == ("loads", "jrt:/java.xml (Java 17)")
    assert (finding.kind, finding.fix) == ("overridden", "remove xml-apis.jar: the JDK has taken its place")


def test_the_older_version_goes_by_mavens_order():
    finding = finding_for(jar("rc.jar", "g:a:2.0-rc1"), jar("alpha.jar", "g:a:2.0-alpha7"))
    assert finding.fix == "keep one version: remove alpha.jar"
    assert removals(finding) == ["alpha.jar", "rc.jar"]


def test_the_rule_pack_says_which_rival_goes():
    rivals = (Rivals("g:bridge", "g:orig*", "the bridge replaces it", drop_in=True),)
    finding = finding_for(jar("original.jar", "g:original:1"), jar("bridge.jar", "g:bridge:1"), rivals=rivals)
    assert (finding.kind, finding.fix) == ("stand-in", "remove original.jar: the bridge replaces it")


def test_namesakes_are_told_apart_by_loader_or_folder():
    by_loader = finding_for(jar("a.jar"), jar("a.jar", path="/web/a.jar", loader="web"))
    by_folder = finding_for(jar("a.jar"), jar("a.jar", path="/ext/a.jar"))
    assert by_loader.message.startswith("a.jar (app) hides 1 class in a.jar (web)")
    assert by_folder.message.startswith("lib/a.jar hides 1 class in ext/a.jar")

"""Groups of failures into findings: the rule, the words, and the remedies."""

import pytest

from cpscan.checks import linkage
from cpscan.model.failure import (
    CONTAINER,
    Call,
    Failure,
    FailureGroup,
    FailureKind,
    HiddenCopy,
    LeftTheJdk,
    LostVersion,
    NoService,
    OutOfSight,
    Reason,
    SharedWithParent,
    Stage,
    UnresolvedModule,
)
from cpscan.model.knowledge import Knowledge, Rivals
from tests.checks.models import jar, removals

APP = jar("app.jar", own=True)
OLD = jar("text-1.jar", "org.text:text:1", position=2)
NEW = jar("words-2.jar", "org.text:words:2", position=3)
JDK = jar("java.base", jdk=True, module="java.base", position=None)
NO_CLASS = {"kind": FailureKind.NO_CLASS, "throws": "NoClassDefFoundError", "member": "", "holder": None}


def failure(**fields):
    defaults = {
        "kind": FailureKind.NO_MEMBER,
        "throws": "NoSuchMethodError",
        "message": "'void lib.Text.trim()'",
        "culprit": "lib/Text",
        "member": "void lib.Text.trim()",
        "holder": OLD,
        "referrer": "app/Main",
        "method": "app.Main.main",
        "user": APP,
        "reason": Reason.REACHED,
        "confidence": "certain",
    }
    return Failure(**(defaults | fields))


def findings(*failures, rivals=(), **group):
    return list(linkage.check([FailureGroup(worst=failures, java_release=17, **group)], Knowledge(rivals=rivals)))


def finding(*failures, **group):
    (only,) = findings(*failures, **group)
    return only


def remedies(found):
    return [(remedy.action, remedy.entry.removeprefix("/lib/")) for remedy in found.remedies]


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ({}, "missing-member"),
        (NO_CLASS, "missing-class"),
        ({"kind": FailureKind.INVALID_CLASS, "throws": "NoClassDefFoundError"}, "invalid-class"),
        ({"kind": FailureKind.NOT_ASSIGNABLE, "throws": "VerifyError"}, "incompatible-change"),
        ({"kind": FailureKind.ACCESS, "throws": "IllegalAccessError"}, "illegal-access"),
        ({"kind": FailureKind.TOO_NEW, "throws": "UnsupportedClassVersionError"}, "class-version"),
        ({"service": "api/Codec", "other": NEW}, "service-provider"),
    ],
)
def test_the_rule_follows_from_the_kind_and_the_throwable(fields, rule):
    assert finding(failure(**fields)).rule == rule


def test_a_reached_failure_shows_the_way_to_it():
    found = finding(failure(), path=(Call("app.Main.main"), Call("app.Job.run", "callback")))
    assert (found.kind, found.throws, found.confidence) == ("reached", "NoSuchMethodError", "certain")
    assert found.message == "NoSuchMethodError: 'void lib.Text.trim()'"
    assert found.chain == ("app.Main.main", "app.Job.run (callback)")
    assert (set(found.classes), found.entries) == ({"lib.Text", "app.Main"}, (OLD.path, APP.path))
    assert dict(found.details)["used by"] == "app.Main.main in app.jar"


@pytest.mark.parametrize("reason", Reason)
def test_every_reason_has_words_and_an_excused_failure_predicts_nothing(reason):
    met = failure(reason=reason)
    found = finding(met, cause=HiddenCopy(NEW, 10))
    assert found.why.endswith(".")
    assert bool(found.throws) == bool(found.remedies) == (met.status != "optional")


def test_with_no_entry_point_it_says_so():
    assert finding(failure(reason=Reason.UNREACHED), has_entry_point=False).why.startswith("With no entry point")


def test_failures_of_one_cause_are_one_finding():
    lesser = (failure(member="pad()", reason=Reason.HANDLED), failure(member="other()", user=NEW))
    found = finding(failure(), failure(member="cut()"), failure(member="cut()", referrer="app/Job"), lesser=lesser)
    assert found.message.endswith("(and 1 more)")
    assert (found.members, found.lesser_members) == (("cut()", "void lib.Text.trim()"), ("pad()",))
    assert dict(found.details)["used by"].endswith("and 1 other class")


@pytest.mark.parametrize(
    ("holder", "shared", "expected"),
    [
        (OLD, 10, [("remove", "text-1.jar"), ("move-first", "words-2.jar")]),
        (OLD, 1, [("move-first", "words-2.jar"), ("remove", "text-1.jar")]),
        (APP, 10, [("move-first", "words-2.jar")]),
        (JDK, 10, []),
    ],
    ids=["mostly the same classes", "few in common", "own code is never removed", "nor is the JDK"],
)
def test_a_copy_that_hides_a_sound_one_gives_way(holder, shared, expected):
    assert remedies(finding(failure(holder=holder), cause=HiddenCopy(NEW, shared))) == expected


def test_the_rule_pack_says_which_rival_goes():
    rivals = (Rivals("org.text:text", "org.text:words", "it is a fork"),)
    found = finding(failure(), cause=HiddenCopy(NEW, 10), rivals=rivals)
    assert (found.fix, remedies(found)[0]) == ("remove words-2.jar: it is a fork", ("remove", "words-2.jar"))


def test_copies_under_one_wildcard_have_no_guaranteed_order():
    one, other = jar("a.jar", unordered="lib/*"), jar("b.jar", unordered="lib/*")
    assert not finding(failure(holder=one), cause=HiddenCopy(other, 1)).order_guaranteed
    assert finding(failure(), cause=HiddenCopy(other, 1)).order_guaranteed


def test_a_main_class_that_is_not_there_may_be_mistyped():
    named = failure(**NO_CLASS, user=None, stage=Stage("loading-named", "the launch"))
    assert finding(named).fix.startswith("correct the name lib.Text")


def test_a_version_that_lost_is_offered():
    (remedy,) = finding(failure(), cause=LostVersion("org.app:core:1", "2", would_serve=True)).remedies
    assert (remedy.action, remedy.entry, remedy.other) == ("use-version", OLD.path, "2")


@pytest.mark.parametrize(
    ("fields", "cause", "words"),
    [
        (NO_CLASS, None, "add the library that has lib, which app.jar needs"),
        (NO_CLASS, LeftTheJdk(), "add the library that now has lib"),
        (NO_CLASS, UnresolvedModule("java.sql"), "--add-modules java.sql"),
        (NO_CLASS, OutOfSight(jar("b.jar", loader="web")), "put b.jar in the loader app, or app.jar in web"),
        ({"kind": FailureKind.TOO_NEW, "needed_release": 21}, None, "run on Java 21 or later"),
        ({"kind": FailureKind.PREVIEW, "needed_release": 21}, None, "Java 21 with --enable-preview"),
        ({"kind": FailureKind.MODULE_ACCESS, "holder": JDK}, None, "--add-exports java.base/lib=ALL-UNNAMED"),
        ({"holder": JDK}, None, "--release 17"),
        ({"kind": FailureKind.NO_IMPLEMENTATION, "other": NEW}, None, "upgrade text-1.jar"),
        ({"kind": FailureKind.STALE_SIGNATURE}, None, "META-INF/*.SF"),
        ({"holder": APP}, None, "rebuild app.jar"),
        ({"holder": jar("b.jar", loader="web"), "referrer": "lib/User"}, None, "in one loader"),
    ],
)
def test_each_cause_has_its_fix(fields, cause, words):
    assert words in finding(failure(**fields), cause=cause).fix


@pytest.mark.parametrize(("library", "kind"), [("lib", "optional"), (CONTAINER, "container")])
def test_a_library_that_may_be_absent_predicts_nothing(library, kind):
    found = finding(failure(**NO_CLASS, reason=Reason.OPTIONAL_LIBRARY), library=library)
    assert (found.rule, found.kind, found.throws, found.classes) == ("missing-class", kind, None, ("lib.Text",))


def test_two_definitions_are_a_failure_only_where_they_meet():
    child = jar("b.jar", loader="web")
    fields = {"kind": FailureKind.TWO_DEFINITIONS, "throws": "LinkageError", "other": child}
    assert removals(finding(failure(**fields), cause=SharedWithParent(child))) == ["b.jar"]
    assert findings(failure(**fields, reason=Reason.UNREACHED), cause=SharedWithParent(child)) == []


@pytest.mark.parametrize(
    ("reason", "cause", "kind"),
    [
        (Reason.REACHED, None, "broken"),
        (Reason.UNREACHED, None, "latent"),
        (Reason.UNREACHED, NoService(), "absent-service"),
    ],
)
def test_a_provider_is_as_bad_as_its_service_is_used(reason, cause, kind):
    listed = failure(kind=FailureKind.BAD_PROVIDER, service="api/Codec", via="impl/Plain", other=NEW, reason=reason)
    found = finding(listed, cause=cause)
    assert (found.kind, found.subject) == (kind, "api.Codec")


def test_the_fix_exports_every_package_that_is_needed():
    found = finding(*(failure(kind=FailureKind.MODULE_ACCESS, holder=JDK, culprit=f"sun/{x}/A") for x in "ab"))
    assert found.fix.endswith("--add-exports java.base/sun.a=ALL-UNNAMED --add-exports java.base/sun.b=ALL-UNNAMED")

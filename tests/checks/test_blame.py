"""The cause names the jar that is out of step, not its victim."""

import cpscan
from tests.jvm.kit import Jdk, Workspace, main
from tests.jvm.programs import TEXT, TEXT_WITHOUT_TRIM, java, only
from tests.jvm.repository import publish


def finding_with(tmp_path, *others):
    """kit-client 1 calls a method that kit-common 2 lacks."""
    w = Workspace(tmp_path.resolve(), Jdk.of(17))
    user = java(
        "class mid.User { public static void go() { lib.Text.trim(); } static void idle() { lib.Text.pad(); } }"
    )
    built = w.compile(main("mid.User.go();"), user, TEXT.replace("{} }", "{} public static void pad() {} }"))
    jars = [
        str(w.jar("app.jar", only(built, "app/"))),
        publish(w, "org.kit:kit-client:1", only(built, "mid/"), "org.kit:kit-common:1"),
        publish(w, "org.kit:kit-common:2", w.compile(TEXT_WITHOUT_TRIM)),
        *(publish(w, coordinate, {"a.txt": ""}) for coordinate in others),
    ]
    request = cpscan.Request(class_path=":".join(jars), main=("app.Main",), cache=False)
    (finding,) = (x for x in cpscan.scan(request, cpscan.Settings(no_config=True)).findings if x.throws)
    return finding


def test_the_user_is_blamed_where_the_rest_of_the_family_has_moved_on(tmp_path):
    cause = dict(finding_with(tmp_path, "org.kit:kit-server:2").details)["cause"]
    assert cause == "kit-client-1.jar is out of step: the other jars go with its version 2"


def test_the_holder_is_blamed_where_it_alone_has_moved(tmp_path):
    cause = dict(finding_with(tmp_path, "org.kit:kit-server:1").details)["cause"]
    assert cause == "kit-common-2.jar is out of step: kit-client-1.jar goes with its version 1"


def test_a_reached_failure_does_not_hide_an_unreached_one(tmp_path):
    assert "pad()" in dict(finding_with(tmp_path).details)["unreached"]

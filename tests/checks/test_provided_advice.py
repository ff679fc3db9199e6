"""The application's build cannot remove what `--provided` names."""

import pytest

import cpscan
from cpscan.checks import refusals, service_provider, unreachable_jar
from cpscan.gate.policy import Policy
from cpscan.model.failure import HiddenCopy
from cpscan.model.knowledge import Knowledge, Rivals
from cpscan.model.refusal import Refusal
from cpscan.model.verdict import Settings
from tests.checks import test_service_provider, test_shadowed_class, test_version_conflict
from tests.checks.models import jar, removals
from tests.checks.test_linkage import failure, finding
from tests.checks.test_unreachable_jar import hiding
from tests.inputs import making
from tests.jvm.kit import Stub


@pytest.mark.parametrize("rivals", [(), (Rivals("org.text:text", "org.text:words", "it is a fork"),)])
@pytest.mark.parametrize("loaders", [("provided", "app"), ("app", "provided"), ("provided", "provided")])
def test_the_advice_for_a_hidden_copy_removes_no_provided_entry(loaders, rivals):
    faulty = jar("text-1.jar", "org.text:text:1", loader=loaders[0])
    sound = jar("words-2.jar", "org.text:words:2", loader=loaders[1])
    found = finding(failure(holder=faulty), cause=HiddenCopy(sound, 10), rivals=rivals)
    removed = [remedy.entry for remedy in found.remedies if remedy.action == "remove"]
    assert found.fix
    for entry in (faulty, sound):
        if entry.loader == "provided":
            assert f"remove {entry.name}" not in found.fix
            assert entry.path not in removed


LOADERS = pytest.mark.parametrize("loaders", [("provided", "app"), ("provided", "provided"), ("web", "provided")])


def assert_spares_the_platform(findings, *entries):
    assert findings
    for found in findings:
        assert found.fix.startswith("the platform supplies")
        assert "remove" not in found.fix
        assert removals(found) == [entry.name for entry in entries if entry.loader != "provided"]


@LOADERS
@pytest.mark.parametrize("versions", ["12", "21"])
def test_two_versions_of_a_library(loaders, versions):
    one, other = (jar(f"a-{v}.jar", f"g:a:{v}", loader=loader) for v, loader in zip(versions, loaders))
    found = [test_shadowed_class.finding_for(one, other), *test_version_conflict.findings_for(one, other, overlap=True)]
    assert_spares_the_platform(found, one, other)


@LOADERS
@pytest.mark.parametrize("keep_and_drop", [("g:a", "g:b"), ("g:b", "g:a")])
def test_rivals(loaders, keep_and_drop):
    one, other = jar("a.jar", "g:a:1", loader=loaders[0]), jar("b.jar", "g:b:2", loader=loaders[1])
    knowledge = Knowledge(rivals=(Rivals(*keep_and_drop, "they call each other", clash=True),))
    found = [*service_provider.check([], [one, other], knowledge), *test_service_provider.findings_for(one, other)]
    assert_spares_the_platform(found, one, other)


def test_a_provided_jar_that_the_jdk_has_replaced():
    api = jar("xml-apis.jar", loader="provided")
    assert_spares_the_platform([test_shadowed_class.finding_for(jar("jrt:/java.xml", jdk=True), api, redundant=[api])])


def test_a_provided_jar_that_adds_no_class_is_not_offered():
    hidden = jar("b.jar", loader="provided")
    assert list(unreachable_jar.check([], hiding(jar("a.jar", loader="provided"), hidden, hidden), [])) == []


def test_logging_bridges_that_loop():
    known = next(x for x in Policy(Settings(no_config=True)).knowledge.refusals if x.id == "log4j-2-loop")
    entries = jar("log4j-slf4j2-impl.jar", loader="provided"), jar("log4j-to-slf4j.jar")
    (found,) = refusals.check([Refusal(known=known, entries=entries, classes=(), confidence="certain")])
    assert "remove" not in found.fix
    assert "leave log4j-to-slf4j.jar out" in found.fix


def test_a_banned_jar_of_the_platform(tmp_path):
    for name in ("app", "old"):
        making.jar(tmp_path / f"{name}-1.0.jar", {f"{name}/A.class": Stub(f"{name}.A").assemble("")})
    config = making.write(tmp_path / "cpscan.toml", '[[ban]]\npackage = "old"\nreason = "it is unsafe"')
    request = cpscan.Request(inputs=(str(tmp_path / "app-1.0.jar"),), provided=(str(tmp_path / "old-1.0.jar"),))
    assert_spares_the_platform(cpscan.scan(request, Settings(config=str(config))).findings)

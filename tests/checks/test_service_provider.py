import pytest

from cpscan.checks import service_provider
from cpscan.model.knowledge import Knowledge, Rivals
from cpscan.model.overlaps import ListedProvider
from tests.checks.models import jar, removals


def findings_for(one, other, *, service="log/Binding", second="b/Impl"):
    providers = [ListedProvider(service, "a/Impl", one), ListedProvider(service, second, other)]
    return list(service_provider.check(providers, [one, other], Knowledge(single_services=("log.*",))))


def test_two_providers_of_a_service_that_uses_one():
    (finding,) = findings_for(jar("a.jar"), jar("b.jar"))
    assert finding.message == "a.jar and b.jar each provide log.Binding; one is used"
    assert (finding.classes, removals(finding)) == (("a.Impl", "b.Impl", "log.Binding"), ["b.jar", "a.jar"])


@pytest.mark.parametrize(
    ("one", "other", "options"),
    [
        pytest.param(jar("a.jar"), jar("b.jar"), {"service": "sql/Driver"}, id="every provider is used"),
        pytest.param(jar("a.jar"), jar("b.jar"), {"second": "a/Impl"}, id="both list one provider"),
        pytest.param(jar("a.jar", "g:a:1"), jar("b.jar", "g:b:1"), {}, id="they are released together"),
        pytest.param(jar("classes", own=True), jar("b.jar"), {}, id="the application has chosen"),
    ],
)
def test_providers_that_are_no_rivals(one, other, options):
    assert findings_for(one, other, **options) == []


def test_libraries_that_clash_are_reported_once():
    knowledge = Knowledge(rivals=(Rivals("g:bridge-*", "g:bridge-*", "they call each other", clash=True),))
    entries = [jar("in.jar", "g:bridge-in:1"), jar("out.jar", "g:bridge-out:1"), jar("plain.jar")]
    (finding,) = service_provider.check([], entries, knowledge)
    assert (finding.why, finding.fix) == ("they call each other", "remove out.jar")

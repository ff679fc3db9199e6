from cpscan.checks import version_conflict
from cpscan.model.overlaps import Shadowing, Shadows
from tests.checks.models import jar, removals


def findings_for(one, other, *, overlap=False):
    shadowings = (Shadowing(one, (other,), ("p/A",)),) if overlap else ()
    return list(version_conflict.check([one, other], Shadows(shadowings)))


def test_alpha7_is_older_than_rc1():
    (finding,) = findings_for(jar("rc.jar", "g:a:2.0-rc1"), jar("alpha.jar", "g:a:2.0-alpha7"))
    assert finding.message == "g:a is there in the versions 2.0-rc1 and 2.0-alpha7"
    assert finding.fix == "keep rc.jar and remove alpha.jar"
    assert removals(finding) == ["alpha.jar", "rc.jar"]


def test_another_group_or_classifier_is_another_artifact():
    assert findings_for(jar("a.jar", "g:a:1"), jar("b.jar", "h:a:2"), overlap=True) == []
    assert findings_for(jar("a.jar", "g:a:1"), jar("b.jar", "g:a:2:tests"), overlap=True) == []


def test_without_a_group_or_across_loaders_only_shared_classes_show_a_conflict():
    for other in (jar("b.jar", ":a:2"), jar("b.jar", "g:a:2", loader="web")):
        assert findings_for(jar("a.jar", "g:a:1"), other) == []
        assert len(findings_for(jar("a.jar", "g:a:1"), other, overlap=True)) == 1

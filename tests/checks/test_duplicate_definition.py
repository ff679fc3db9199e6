from cpscan.checks import duplicate_definition
from cpscan.model.overlaps import DuplicateDefinition
from tests.checks.models import jar, removals


def findings_for(**fields):
    duplicate = DuplicateDefinition(jar("api.jar", loader="common"), jar("copy.jar", loader="web"), ("p/A",), **fields)
    return list(duplicate_definition.check([duplicate]))


def test_the_child_gives_up_its_copy():
    (finding,) = findings_for(related=True)
    assert finding.message == "the loaders web and common each define 1 class, from copy.jar and api.jar"
    assert (finding.kind, removals(finding)) == ("parent-child", ["copy.jar"])


def test_siblings_need_no_remedy():
    (finding,) = findings_for(related=False)
    assert (finding.kind, finding.remedies) == ("siblings", ())


def test_definitions_that_cross_are_left_to_the_failure():
    assert findings_for(related=True, crosses=True) == []

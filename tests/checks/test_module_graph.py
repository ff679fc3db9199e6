from typing import get_args

from cpscan.checks import module_graph
from cpscan.model.flaws import ModuleRefusal, RefusalKind


def test_the_rule_goes_by_the_kind_and_not_by_the_words():
    refusals = [ModuleRefusal(kind, "FindException", "not found", ()) for kind in get_args(RefusalKind)]
    assert {refusal.kind: finding.rule for refusal, finding in zip(refusals, module_graph.check(refusals))} == {
        "invalid-module": "broken-entry",
        "module-not-found": "missing-class",
        "two-versions": "version-conflict",
        "split-package": "split-package",
        "service-not-read": "illegal-access",
        "cycle": "incompatible-change",
    }


def test_a_split_between_modules_lists_its_classes():
    refusal = ModuleRefusal("split-package", "ResolutionException", "p in both", ("/a.jar", "/b.jar"), ("p/B", "p/A"))
    (finding,) = module_graph.check([refusal])
    assert (finding.message, finding.classes) == ("ResolutionException: p in both", ("p.A", "p.B"))

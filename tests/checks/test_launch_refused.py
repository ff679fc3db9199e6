from cpscan.checks import launch_refused
from cpscan.model.flaws import NoMainClass, NoManifestHeader, UnfitClass
from tests.checks.models import jar


def test_each_refusal_names_what_is_lacking():
    entry = jar("a.jar")
    refusals = [UnfitClass(entry, "main", "p.A", "is odd"), NoManifestHeader(entry, "premain"), NoMainClass(entry, "m")]
    assert [(finding.subject, finding.message) for finding in launch_refused.check(refusals)] == [
        ("p.A", "p.A in a.jar is odd"),
        ("Premain-Class", "a.jar has no Premain-Class in its manifest"),
        ("m", "the module m names no main class"),
    ]

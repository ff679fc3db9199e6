"""The application's build cannot remove what `--provided` names."""

import pytest

from cpscan.model.failure import HiddenCopy
from cpscan.model.knowledge import Rivals
from tests.checks.models import jar
from tests.checks.test_linkage import failure, finding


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

"""What the script for Gradle's `check` task hands over. tests/cli/test_recipes.py runs the script itself."""

import json
import os
import re

import pytest

from cpscan.inputs.builds.gradle_handover import script
from cpscan.model.errors import InputError
from tests.inputs.making import jar, launch, loader, write


def project(name, *files):
    folder = os.path.abspath(name)
    os.utime(write(f"{name}/classes/A.class"), (0, 0))
    write(f"{name}/src/A.java")
    main = {"name": "main", "target": "", "sources": [f"{folder}/src"], "resources": [], "resourceFolder": None}
    return {
        "path": f":{name}",
        "name": name,
        "folder": folder,
        "buildFolder": f"{folder}/build",
        "file": f"{folder}/build.gradle",
        "coordinate": f"demo:{name}:1",
        "configurations": [],
        "compilesForJvm": True,
        "war": False,
        "javaHome": None,
        "release": None,
        "sourceSets": [main | {"classFolders": [f"{folder}/classes"]}],
        "classpaths": [{"hasSourceSet": True, "files": [{"file": f"{folder}/classes"}, *files]}],
    }


def handover(**changes):
    sibling = {"file": os.path.abspath("core/classes"), "node": "project :core"}
    included = {"file": os.path.abspath(jar("other.jar")), "node": "project :other"}
    fields = {
        "cpscanScript": re.search(r"cpscanScript: '(\w+)'", script())[1],
        "javaHome": "jdk17",
        "project": project("app", sibling, included),
        "suppliers": [project("core")],
    }
    return write("handover.json", json.dumps(fields | changes))


def test_a_sibling_is_own_code_and_an_included_build_is_a_library():
    owned = [(x.node, x.own) for x in loader(launch(handover())).path]
    assert owned == [(None, True), ("project :core", True), ("project :other", False)]


def test_classes_that_gradle_found_up_to_date_are_not_stale():
    assert "stale-classes" not in [gap.kind for gap in launch(handover()).gaps]


@pytest.mark.parametrize(
    ("changes", "cause"), [({"cpscanScript": "0123"}, "another version"), ({"suppliers": "core"}, "suppliers")]
)
def test_what_another_script_wrote_is_refused(changes, cause):
    with pytest.raises(InputError, match=f"{cause}.*cpscan gradle-script"):
        launch(handover(**changes))


def test_a_project_with_no_classpath_is_refused():
    with pytest.raises(InputError, match="has no runtimeClasspath"):
        launch(handover(project=project("app") | {"classpaths": []}))
